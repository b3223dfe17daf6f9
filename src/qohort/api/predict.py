"""`qohort.predict`: a saved model's risks for new patients."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from qohort.devices.device import Device
from qohort.devices.keeping import keeping_paid_results
from qohort.errors import InputError
from qohort.predictors.predictor import Predictor
from qohort.predictors.storage.file import load
from qohort.runtime.outputs import UNFINISHED, AnyPath, files_among, new_file, require_free, write_csv
from qohort.tables.files.source import Source
from qohort.tables.finding import Finding, warn_of
from qohort.tables.patients import Reading
from qohort.tables.settings import Missing


def as_predictor(model: Predictor | AnyPath) -> Predictor:
    found = load(model) if isinstance(model, str | PathLike) else model
    if not isinstance(found, Predictor):
        raise InputError(
            f"This is a bare {type(found).__name__}, which takes numbers and cannot read a table. Use a "
            "model from a study's models folder, or in Python call the estimator's own methods."
        )
    return found


def resumable(device: Device | None, out: AnyPath | None) -> Device | None:
    """With a real device's finished jobs kept beside the output."""
    if device is None or out is None or device.checkpoint is not None:
        return device
    place = Path(out).expanduser().resolve()
    return replace(device, checkpoint=place.parent / f"{UNFINISHED}{place.name}-jobs")


def predict(
    model: Predictor | AnyPath,
    source: Source,
    *,
    horizon: float | None = None,
    sheet: str | None = None,
    missing: Missing = None,
    encoding: str | None = None,
    device: Device | None = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
) -> pd.DataFrame:
    """The `risk` and `prediction` for each row of a table. What is amiss in the table is told in warnings.

    Parameters
    ----------
    model : a study's model, or its file.
    source : a table's path, or a DataFrame.
    horizon : of a time to event, any time within follow-up. None is that of the study.
    sheet : of a workbook.
    missing : further values that mean missing, in every column or as a dict by column.
    encoding : of a text file that is neither Unicode nor Windows-1252, such as "cp1251".
    device : where a quantum model's circuits run. None is the exact simulator.
    out : a CSV file to write them to as well.
    overwrite : whether to replace that file.
    """
    table, findings = predict_with_findings(
        model, source, Reading(sheet, missing, encoding), horizon, device, out, overwrite
    )
    warn_of(findings)
    return table


def predict_with_findings(
    model: Predictor | AnyPath,
    source: Source,
    reading: Reading,
    horizon: float | None,
    device: Device | None,
    out: AnyPath | None,
    overwrite: bool,
) -> tuple[pd.DataFrame, list[Finding]]:
    if out is not None:
        _require_place(out, files_among(model, source), overwrite)
    with keeping_paid_results():
        predictions = as_predictor(model).read(source, reading, resumable(device, out), horizon)
        table = predictions.table_for(source)
        if out is not None:
            with new_file(out, overwrite=overwrite) as draft:
                write_csv(table, draft)
    return table, predictions.findings


def _require_place(out: AnyPath, inputs: tuple[Path, ...], overwrite: bool) -> None:
    place = Path(out).expanduser()
    if place.suffix.lower() != ".csv":
        raise InputError(f"Predictions are written as CSV. Give --out a name that ends in .csv, not {place.name!r}.")
    require_free(place, overwrite=overwrite, inputs=inputs)
