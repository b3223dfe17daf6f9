from pathlib import Path
from typing import Annotated

import typer

from qohort.cli import options as o


def reproduce(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help="multi-vqc, qhf-cs or inverse-vqe.")],
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder of the tables.", show_default="QOHORT_DATA, or else a download"),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="A reduced run, to see that everything works.")] = False,
    seeds: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Reruns of the published protocol.", show_default="10")
    ] = None,
    jobs: o.Jobs = None,
    cluster: o.Cluster = None,
    allow_unencrypted: o.AllowUnencrypted = False,
    out: o.OutFolder = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Rerun a paper's experiments, as published and without leaks."""
    import qohort
    from qohort.cli.terminal import progress_bar, say, show_table
    from qohort.runtime.outputs import unused

    folder = out or unused(f"qohort-{paper}")
    with progress_bar("Experiments") as progress:
        result = qohort.reproduce(
            paper,
            data=data,
            quick=quick,
            seeds=seeds,
            jobs=jobs,
            cluster=cluster,
            allow_unencrypted=allow_unencrypted,
            out=folder,
            overwrite=overwrite,
            progress=progress,
        )
    for section, claims in result.claims.set_index("Section").groupby("Section", sort=False):
        say("", section)
        show_table(list(claims), claims.to_numpy())
    say(*result.verdict, *result.missing.values(), f"Report: {folder / 'report.html'}")
