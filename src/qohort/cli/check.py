import shlex
from pathlib import Path
from typing import Annotated

import typer

from qohort.cli import options as o

MOST_OF_A_KIND = 200


def check(
    file: o.FileOrStudy,
    target: o.Target = None,
    positive: o.Positive = None,
    time: o.Time = None,
    horizon: o.Horizon = None,
    competing: o.Competing = None,
    predictors: o.Predictors = None,
    drop: o.Drop = None,
    keep: o.Keep = None,
    patient: o.Patient = None,
    site: o.Site = None,
    group: o.Group = None,
    categorical: o.Categorical = None,
    missing: o.Missing = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    table: o.Table = None,
    write: Annotated[Path | None, o.option("study.toml", "Save the codebook and settings, to edit and run.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
) -> None:
    """Show what a study would read, and what looks wrong."""
    import qohort
    from qohort.cli.terminal import say, show_table

    result = qohort.check(
        file,
        target,
        positive=positive,
        time=time,
        horizon=horizon,
        competing=competing,
        predictors=predictors,
        drop=drop,
        keep=keep,
        patient=patient,
        site=site,
        group=group,
        categorical=categorical,
        missing=o.missing_values(missing),
        sheet=sheet,
        encoding=encoding,
        table=table,
        write=write,
        overwrite=overwrite,
    )
    say(*result.introduction)
    columns = result.columns
    shown = columns.groupby("read as").head(MOST_OF_A_KIND)
    show_table([name.capitalize() for name in columns], shown.itertuples(index=False))
    if len(shown) < len(columns):
        say(f"{len(columns) - len(shown):,} more columns are not shown. --write lists them all.", "")
    say(*result.conclusion)
    if write is not None:
        say("", f"Read and edit {write}, and then run: qohort study {shlex.quote(str(write))}")
