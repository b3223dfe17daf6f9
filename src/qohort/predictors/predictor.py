"""Everything between a table of patients and their risks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from qohort.devices.device import Device
from qohort.features.encoding import Encoding
from qohort.predictors.predictions import Predictions
from qohort.predictors.profile import Profile
from qohort.runtime.slicing import slices
from qohort.statistics.classes.metrics import decide
from qohort.statistics.intervals import Interval
from qohort.tables import Codebook, Patients, load_patients
from qohort.tables.files.source import Source
from qohort.tables.finding import warn_of
from qohort.tables.patients import Reading
from qohort.tables.settings import Missing

_CELLS_AT_ONCE = 1 << 21


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """A study's model. It reads a raw file or DataFrame as it did its training table."""

    name: str
    codebook: Codebook
    encoding: Encoding
    estimator: Any
    """Fitted to the encoded table, with labels from 0 up."""
    thresholds: np.ndarray
    """One for each class; see `decide`."""
    training: Profile
    auroc: Interval
    """From the study's cross-validation."""

    @property
    def labels(self) -> tuple[str, ...]:
        """The classes, in the order of the probabilities. Of two, the second is the positive one."""
        return self.codebook.labels

    @property
    def columns(self) -> list[str]:
        """The predictors, by the names that the study gave them."""
        return [column.name for column in self.codebook.columns]

    @property
    def holds_patient_rows(self) -> bool:
        """Whether the codebook does. The estimator speaks for itself."""
        return any(column.personal and column.categories for column in self.codebook.columns)

    def predict(
        self,
        source: Source,
        *,
        sheet: str | None = None,
        missing: Missing = None,
        encoding: str | None = None,
        device: Device | None = None,
    ) -> pd.DataFrame:
        """The table of `qohort predict`: a row for each patient, with `risk` and `prediction`.

        Parameters
        ----------
        source : a table's path, or a DataFrame. What is amiss in it is told in warnings.
        sheet : of a workbook.
        missing : further values that mean missing, in every column or as a dict by column.
        encoding : of a text file that is neither Unicode nor Windows-1252, such as "cp1251".
        device : where a quantum model's circuits run. None is the exact simulator.
        """
        predictions = self.read(source, Reading(sheet, missing, encoding), device)
        warn_of(predictions.findings)
        return predictions.table_for(source)

    def predict_proba(
        self,
        source: Source,
        *,
        sheet: str | None = None,
        missing: Missing = None,
        encoding: str | None = None,
        device: Device | None = None,
    ) -> np.ndarray:
        """The probability of each of `labels`, (rows, classes). It takes what `predict` does."""
        predictions = self.read(source, Reading(sheet, missing, encoding), device)
        warn_of(predictions.findings)
        return predictions.probabilities

    def read(self, source: Source, reading: Reading, device: Device | None) -> Predictions:
        return self.assess(load_patients(source, self.codebook, reading), device)

    def assess(self, patients: Patients, device: Device | None = None) -> Predictions:
        measured = None
        if device and not device.is_exact:  # all rows at once, so that a real device is asked for only once
            measured = device.run(self.estimator, self.encoding.frame(patients.features))
        probabilities = measured.probabilities if measured else self.probabilities(patients.features)
        called = decide(probabilities, self.thresholds)
        outside, rescaled = self.training.outside(patients.features), self.training.rescaled(patients.features)
        return Predictions(patients, self.labels, probabilities, called, outside, rescaled, measured)

    def probabilities(self, features: pd.DataFrame) -> np.ndarray:
        """For a table that was read by the codebook, (rows, classes)."""
        step = _CELLS_AT_ONCE // len(self.encoding.features) + 1
        parts = (features.iloc[part] for part in slices(len(features), step))
        return np.concatenate([self.estimator.predict_proba(self.encoding.frame(part)) for part in parts])

    def try_out(self) -> None:
        """Raises unless the parts fit together well enough to score a patient of whom nothing is known."""
        probabilities = self.probabilities(pd.DataFrame(np.nan, [0], self.columns))
        if not probabilities[0].shape == self.thresholds.shape == (len(self.labels),):
            raise ValueError("the classes, thresholds and probabilities differ in number")
        if not np.isfinite([probabilities[0], self.thresholds]).all():
            raise ValueError("the probabilities or thresholds are not finite")

    def __str__(self) -> str:
        target, trained = self.codebook.target, f"trained on {self.training.rows:,} rows"
        if len(self.labels) > 2:
            return f"{self.name}, {trained}, predicts which of {len(self.labels)} classes {target} is."
        return (
            f"{self.name}, {trained}, gives the risk of {target} = {self.labels[1]}, "
            f"and predicts it from a risk of {self.thresholds[1]:.3g} up."
        )

    def __repr__(self) -> str:
        return f"<Predictor: {self}>"
