"""The command line. Each command imports its work only when it runs, which keeps `--help` instant."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from qohort.cli import biomarkers, check, cluster, demo, export, predict, reproduce, select, study, validate
from qohort.errors import InputError
from qohort.runtime.own_process import collect_garbage_seldom, when_told_to_stop

app = typer.Typer(
    help="Quantum machine learning on clinical tables, compared honestly with classical models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks could show patient data held in variables
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    check.check,
    study.study,
    predict.predict,
    validate.validate,
    export.export,
    select.select,
    biomarkers.biomarkers,
    reproduce.reproduce,
):
    app.command()(command)
app.add_typer(cluster.app, name="cluster")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"qohort {version('qohort')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None: ...


def main() -> None:
    collect_garbage_seldom()
    if isinstance(sys.stdout, TextIOWrapper):  # a terminal that lacks a letter must not cost the results
        sys.stdout.reconfigure(errors="replace")
    try:
        with when_told_to_stop(lambda signal: sys.exit(128 + signal)):
            app(prog_name="qohort")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except OSError as error:  # such as a full disk, where a traceback would tell no more
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
