"""`qohort.predict`: a saved model's risks for new patients."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from qohort.devices.device import Device
from qohort.errors import InputError
from qohort.outputs import UNFINISHED, AnyPath, new_file, require_free, write_csv
from qohort.predictors.predictor import Predictor
from qohort.predictors.storage.file import load
from qohort.tables.files.source import Source


def as_predictor(model: Predictor | AnyPath) -> Predictor:
    found = load(model) if isinstance(model, str | PathLike) else model
    if not isinstance(found, Predictor):
        raise InputError(
            f"This is a bare {type(found).__name__}, which takes numbers and cannot read a table. Use a "
            "model from a study's models folder, or in Python call the estimator's own predict_proba."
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
    sheet: str | None = None,
    missing: Mapping[str, Any] | None = None,
    device: Device | None = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
) -> pd.DataFrame:
    """The `risk` and `prediction` for each row of a file or DataFrame, also written to `out` if given.

    `model` is a study's model or its file, and `device` is where its circuits run. What is amiss in the table is
    told in warnings.
    """
    if out is not None:
        _require_place(out, source, overwrite)
    table = as_predictor(model).predict(source, sheet=sheet, missing=missing, device=resumable(device, out))
    if out is not None:
        with new_file(out, overwrite=overwrite) as draft:
            write_csv(table, draft)
    return table


def _require_place(out: AnyPath, source: Source, overwrite: bool) -> None:
    place = Path(out).expanduser()
    if place.suffix.lower() != ".csv":
        raise InputError(f"Predictions are written as CSV. Give --out a name that ends in .csv, not {place.name!r}.")
    if isinstance(source, str | PathLike) and place.resolve() == Path(source).expanduser().resolve():
        raise InputError(f"{place} is the table of patients itself. Choose another --out.")
    require_free(place, overwrite=overwrite)
