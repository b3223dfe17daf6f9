from pathlib import Path
from typing import Annotated

import typer

from qohort.cli import options as o


def predict(
    model: o.Model,
    file: o.File,
    horizon: o.Horizon = None,
    missing: o.Missing = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    shots: o.Shots = None,
    backend: o.Backend = None,
    mitigation: o.Mitigation = None,
    noise: o.Noise = None,
    max_shots: o.MaxShots = None,
    max_seconds: o.MaxSeconds = None,
    yes: o.Yes = False,
    seed: o.Seed = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Where to write.", show_default="a new file")
    ] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Give each patient's risk or prediction by a saved model."""
    from qohort.api.predict import as_predictor, predict_with_findings
    from qohort.cli.terminal import device_with_progress, say, show_table
    from qohort.predictors.predictions import headline_table
    from qohort.runtime.outputs import unused
    from qohort.tables.patients import Reading

    predictor = as_predictor(model)
    place = out or unused("qohort-predictions.csv")
    with device_with_progress(
        backend,
        shots=shots,
        mitigation=mitigation,
        noise=noise,
        max_shots=max_shots,
        max_seconds=max_seconds,
        yes=yes,
        seed=seed,
    ) as device:
        table, findings = predict_with_findings(
            predictor, file, Reading(sheet, o.missing_values(missing), encoding), horizon, device, place, overwrite
        )
    say(predictor)
    if horizon not in (None, predictor.horizon):
        say(f"These risks are by {horizon:g}. The threshold does not hold there, so nothing is predicted from them.")
    if not device.is_exact:
        say(f"Ran on {device}: {device.cost(predictor.estimator, len(table))}.")
    show_table(*headline_table(table))
    say(*(finding.message for finding in findings), f"Predictions: {place}")
