"""`qohort.validate`: a saved model's performance on another cohort, and how that cohort differs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qohort.api.predict import as_predictor, resumable
from qohort.devices.device import Device
from qohort.devices.keeping import keeping_paid_results
from qohort.errors import InputError
from qohort.outcomes.classes import case_control
from qohort.outcomes.continuous import Continuous
from qohort.outcomes.horizons import require_usable_horizon
from qohort.outcomes.outcome import Outcome
from qohort.outcomes.privacy import FEWEST_PATIENTS
from qohort.outcomes.survival import TimeToEvent
from qohort.predictors.predictor import Predictor
from qohort.report.notebook import framed
from qohort.report.page import Report
from qohort.report.validation import validation_report, validation_verdict
from qohort.runtime.folders import ResultFolder
from qohort.runtime.outputs import AnyPath, files_among, write_csv, write_json
from qohort.studies.validation import ValidationResults, summarise_validation
from qohort.tables import load_patients
from qohort.tables.files.source import Source
from qohort.tables.patients import Reading
from qohort.tables.settings import ColumnNames, Missing


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    summary: ValidationResults
    """All that the validation found, as typed values."""
    predictions: pd.DataFrame
    """As from `qohort.predict`, for the rows that have an outcome."""
    inputs: tuple[Path, ...] = ()
    """The files that were read, which `save` leaves as they are."""

    @cached_property
    def results(self) -> dict[str, Any]:
        """The summary as `results.json` holds it."""
        return self.summary.serialised()

    @property
    def verdict(self) -> list[str]:
        """The report's opening sentences."""
        return validation_verdict(self.summary)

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
        return validation_report(self.summary)

    def save(self, out: AnyPath, *, overwrite: bool = False) -> Path:
        """Writes what the command does, and gives the folder.

        Parameters
        ----------
        out : the folder.
        overwrite : whether to replace earlier results there.
        """
        with ResultFolder(out, "validate", overwrite, self.inputs).draft() as folder:
            write_json(self.summary.model_copy(update={"verdict": self.verdict}).serialised(), folder / "results.json")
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
    time: ColumnNames = (),
    horizon: float | None = None,
    patient: str | None = None,
    group: str | None = None,
    prevalence: float | None = None,
    missing: Missing = None,
    encoding: str | None = None,
    sheet: str | None = None,
    device: Device | None = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
) -> Validation:
    """Scores a study's model on a cohort with known outcomes. Nothing is refitted.

    Parameters
    ----------
    model : a study's model, or its file.
    source : a table's path, or a DataFrame.
    target : the column of the outcome, if it has another name than in training.
    time : the same for a time to event: a column of durations, or those of a start and an end date.
    horizon : the time that risks are by. None is that of the study.
    patient : the column that tells patients apart.
    group : rows with the same value in this column are not independent.
    prevalence : of the event in the population, if this cohort is a case-control sample of it.
    missing : further values that mean missing, in every column or as a dict by column.
    encoding : of a text file that is neither Unicode nor Windows-1252, such as "cp1251".
    sheet : of a workbook.
    device : where a quantum model's circuits run. None is the exact simulator.
    out : the folder to write. Without it no file is written.
    overwrite : whether to replace earlier results there.
    """
    inputs = files_among(model, source)
    if out is not None:
        ResultFolder(out, "validate", overwrite, inputs).require_free()
    predictor = as_predictor(model)
    codebook = predictor.codebook if target is None else predictor.codebook.with_target(str(target))
    predictor.require_horizon(horizon)
    reading = Reading(sheet, missing, encoding, patient, group, time)
    patients = load_patients(source, codebook.with_horizon(horizon), reading, with_outcome=True)
    assert patients.outcome is not None
    _require_outcomes(patients.outcome, codebook.target)
    outcome = (
        patients.outcome if prevalence is None else case_control(patients.outcome, prevalence).of(patients.outcome)
    )
    with keeping_paid_results():
        predictions = predictor.assess(patients, resumable(device, out), horizon)
        result = Validation(
            summarise_validation(predictor, codebook.target, outcome, predictions), predictions.table(), inputs
        )
        if out is not None:
            result.save(out, overwrite=overwrite)
    return result


def _require_outcomes(outcome: Outcome, target: str) -> None:
    if isinstance(outcome, TimeToEvent):
        require_usable_horizon(outcome, FEWEST_PATIENTS, 1)
    elif not np.ptp(outcome.y):
        value = "the same value" if isinstance(outcome, Continuous) else outcome.labels[outcome.y[0]]
        raise InputError(
            f"Every row has {target} = {value}, and performance needs at least two outcomes. "
            "For the predictions alone, use qohort predict."
        )
