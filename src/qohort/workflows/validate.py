"""`qohort.validate`: a saved model's performance on another cohort, and how that cohort differs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qohort.devices.device import Device
from qohort.errors import InputError
from qohort.outputs import AnyPath, new_folder, plain, require_free, write_csv, write_json
from qohort.predictors import shift
from qohort.predictors.predictions import Predictions
from qohort.predictors.predictor import Predictor
from qohort.predictors.profile import profile_of
from qohort.report.notebook import framed
from qohort.report.page import Report
from qohort.report.validation import validation_report, validation_verdict
from qohort.studies.hardware import risk_error
from qohort.studies.statistics.estimates import single_sample
from qohort.studies.statistics.metrics import Scored
from qohort.tables import load_patients
from qohort.tables.describing import outcome_summary
from qohort.tables.files.source import Source
from qohort.workflows.predict import as_predictor, resumable


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    results: dict[str, Any]
    """What `results.json` holds."""
    predictions: pd.DataFrame
    """As from `qohort.predict`, for the rows that have an outcome."""
    scored: Scored

    @property
    def verdict(self) -> list[str]:
        """The report's opening sentences."""
        return validation_verdict(self.results)

    @property
    def performance(self) -> pd.DataFrame:
        """A row for each figure, with its `estimate` and the `low` and `high` ends of its 95% interval."""
        return pd.DataFrame.from_dict(self.results["performance"], orient="index", dtype=float)

    @property
    def differences(self) -> pd.DataFrame:
        """Each column in training and in this cohort, the most different first."""
        return pd.json_normalize(self.results["differences"], sep="_")

    @cached_property
    def report(self) -> Report:
        return validation_report(self.results, self.scored)

    def save(self, out: AnyPath, *, overwrite: bool = False) -> Path:
        with new_folder(out, overwrite=overwrite) as folder:
            write_json(self.results | {"verdict": self.verdict}, folder / "results.json")
            write_csv(self.predictions, folder / "predictions.csv")
            (folder / "report.html").write_text(self.report.html, "utf-8")
        return Path(out)

    def __repr__(self) -> str:
        return "\n".join([*self.verdict, "", self.performance.round(3).to_string()])

    def _repr_html_(self) -> str:
        return framed(self.report.html, "qohort validation")


def validate(
    model: Predictor | AnyPath,
    source: Source,
    *,
    target: str | None = None,
    group: str | None = None,
    missing: Mapping[str, Any] | None = None,
    sheet: str | None = None,
    device: Device | None = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
) -> Validation:
    """Scores a study's model, or its file, on a cohort with known outcomes. Nothing is refitted.

    `target` is for an outcome column under another name, and `device` is where a quantum model's circuits run.
    Files are written only if `out` is given.
    """
    if out is not None:
        require_free(out, overwrite=overwrite, folder=True)
    predictor = as_predictor(model)
    schema = predictor.schema if target is None else replace(predictor.schema, target=str(target))
    patients = load_patients(source, schema, sheet=sheet, missing=missing, with_outcome=True, group=group)
    assert patients.outcome is not None
    if len(present := np.unique(patients.outcome)) < 2:
        raise InputError(
            f"Every row has {schema.target} = {schema.labels[present[0]]}, and performance needs at least "
            "two outcomes. For the risks alone, use qohort predict."
        )
    predictions = predictor.assess(patients, resumable(device, out))
    thresholds = np.broadcast_to(predictor.thresholds, predictions.probabilities.shape)
    scored = Scored(patients.outcome, predictions.probabilities, thresholds)
    result = Validation(_summarise(predictor, schema.target, predictions, scored), predictions.table(), scored)
    if out is not None:
        result.save(out, overwrite=overwrite)
    return result


def _summarise(predictor: Predictor, target: str, predictions: Predictions, scored: Scored) -> dict[str, Any]:
    patients, labels, training = predictions.patients, predictor.labels, predictor.training
    profile = profile_of(patients.features, scored.labels, len(labels))
    return plain(
        {
            "model": {
                "name": predictor.name,
                "thresholds": predictor.thresholds,
                "rows": training.rows,
                "classes": dict(zip(labels, training.class_sizes, strict=True)),
                "auroc": predictor.auroc,
            },
            "data": {
                **outcome_summary(target, labels, scored.labels),
                "features": predictor.columns,
                "rows_without_outcome": patients.unlabelled,
                "rows_out_of_range": predictions.far.any(axis=1).sum(),
                "groups": None if patients.groups is None else len(np.unique(patients.groups)),
                "is_training_table": shift.same_rows(training, profile),
                "findings": predictions.findings,
            },
            "performance": single_sample(scored, patients.groups),
            "mean_risks": dict(zip(labels, scored.probabilities.mean(axis=0), strict=True)),
            "differences": shift.differences(training, profile),
            "device": _against_exact(predictions, scored),
        }
    )


def _against_exact(predictions: Predictions, scored: Scored) -> dict[str, Any] | None:
    if (measured := predictions.measured) is None:
        return None
    return {
        "where": measured.where,
        "cost": measured.cost,
        "risk_error": risk_error(measured.probabilities, measured.exact),
        "exact_performance": single_sample(replace(scored, probabilities=measured.exact), predictions.patients.groups),
    }
