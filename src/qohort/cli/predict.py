import warnings
from pathlib import Path
from typing import Annotated

import typer

from qohort.cli import options as o

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A .qohort file from a study's models folder.")]


def predict(
    model: Model,
    file: o.File,
    missing: o.Missing = None,
    sheet: o.Sheet = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Where to write.", show_default="a new file")
    ] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Give each patient's risk by a saved model."""
    import qohort
    from qohort.cli.terminal import say, show_table
    from qohort.outputs import unused
    from qohort.predictors.predictions import headline_table
    from qohort.workflows.predict import as_predictor

    predictor, place = as_predictor(model), out or unused("qohort-predictions.csv")
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as told:
        table = qohort.predict(
            predictor, file, missing=o.missing_values(missing), sheet=sheet, out=place, overwrite=overwrite
        )
    say(predictor)
    show_table(*headline_table(table))
    say(*(warning.message for warning in told), f"Predictions: {place}")
