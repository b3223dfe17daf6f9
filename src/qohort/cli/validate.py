from typing import Annotated

import typer

from qohort.cli import options as o
from qohort.cli.predict import Model


def validate(
    model: Model,
    file: o.File,
    target: Annotated[
        str | None,
        typer.Option(metavar="COL", help="The column that holds the outcome.", show_default="as in training"),
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COL", help="Rows with the same value here are one patient's.")
    ] = None,
    missing: o.Missing = None,
    sheet: o.Sheet = None,
    out: o.OutFolder = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Test a saved model on another cohort, and write a report."""
    import qohort
    from qohort.cli.terminal import say, show_table
    from qohort.outputs import unused
    from qohort.report.validation import headline_table, introduction

    folder = out or unused("qohort-validation")
    result = qohort.validate(
        model,
        file,
        target=target,
        group=group,
        missing=o.missing_values(missing),
        sheet=sheet,
        out=folder,
        overwrite=overwrite,
    )
    say(*introduction(result.results))
    show_table(*headline_table(result.results))
    say(*result.verdict, "", f"Report: {folder / 'report.html'}")
