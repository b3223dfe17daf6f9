from pathlib import Path
from typing import Annotated

import typer

from qohort.cli import options as o

app = typer.Typer(help="Start an encrypted Dask cluster, for --cluster.", no_args_is_help=True, rich_markup_mode=None)

SchedulerFile = Annotated[Path, typer.Argument(metavar="FILE", help="The scheduler file, with its address and key.")]


@app.command()
def scheduler(
    file: SchedulerFile,
    host: Annotated[str, o.option("NAME", "This machine's name or address, as the workers reach it.")] = "127.0.0.1",
) -> None:
    """Run a scheduler, and write its file."""
    from qohort.runtime.cluster.serving import run_scheduler

    run_scheduler(file, host)


@app.command()
def workers(file: SchedulerFile, jobs: o.Jobs = None) -> None:
    """Run a worker on each core, for the scheduler of that file."""
    from qohort.runtime.cluster.serving import run_workers
    from qohort.runtime.threads import core_count

    run_workers(file, jobs or core_count())
