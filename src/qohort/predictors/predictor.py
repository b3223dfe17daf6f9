"""Everything between a table of patients and their risks."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from qohort.devices.device import Device
from qohort.errors import InputError
from qohort.features.encoding import Encoding
from qohort.outcomes.outcome import Outcome
from qohort.outcomes.survival import NO_EVENT
from qohort.predictors.predictions import Predictions
from qohort.predictors.profile import Profile
from qohort.runtime.slicing import slices
from qohort.statistics.continuous.prediction_intervals import ends
from qohort.statistics.intervals import Interval
from qohort.tables import Codebook, Patients, load_patients
from qohort.tables.files.source import Source
from qohort.tables.finding import warn_of
from qohort.tables.patients import Reading
from qohort.tables.settings import Missing
from qohort.words import duration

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
    """One for each class; see `decide`. Of a continuous outcome, the numbers of its prediction interval."""
    training: Profile
    main_figure: Interval
    """From the study's cross-validation: the AUROC, or of a continuous outcome R²."""

    @property
    def auroc(self) -> Interval:
        if not self.codebook.classes:
            raise AttributeError("A continuous outcome has no AUROC. Its R² is main_figure.")
        return self.main_figure

    @property
    def horizon(self) -> float | None:
        """Of a time to event: the time that its study's risks are by."""
        return None if self.codebook.follow_up is None else self.codebook.follow_up.horizon

    @property
    def labels(self) -> tuple[str, ...]:
        """The classes, in the order of the probabilities. Of two, the second is the positive one."""
        return (NO_EVENT, self.codebook.labels[1]) if self.codebook.follow_up else self.codebook.labels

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
        horizon: float | None = None,
        sheet: str | None = None,
        missing: Missing = None,
        encoding: str | None = None,
        device: Device | None = None,
    ) -> pd.DataFrame:
        """The table of `qohort predict`: a row for each patient, with `risk` and `prediction`.

        Parameters
        ----------
        source : a table's path, or a DataFrame. What is amiss in it is told in warnings.
        horizon : of a time to event, any time within follow-up. None is that of the study.
        sheet : of a workbook.
        missing : further values that mean missing, in every column or as a dict by column.
        encoding : of a text file that is neither Unicode nor Windows-1252, such as "cp1251".
        device : where a quantum model's circuits run. None is the exact simulator.
        """
        predictions = self.read(source, Reading(sheet, missing, encoding), device, horizon)
        warn_of(predictions.findings)
        return predictions.table_for(source)

    def predict_proba(
        self,
        source: Source,
        *,
        horizon: float | None = None,
        sheet: str | None = None,
        missing: Missing = None,
        encoding: str | None = None,
        device: Device | None = None,
    ) -> np.ndarray:
        """The probability of each of `labels`, (rows, classes). It takes what `predict` does."""
        if not self.labels:
            raise InputError("A continuous outcome has no probabilities. Call predict.")
        predictions = self.read(source, Reading(sheet, missing, encoding), device, horizon)
        warn_of(predictions.findings)
        return predictions.values

    def read(
        self, source: Source, reading: Reading, device: Device | None, horizon: float | None = None
    ) -> Predictions:
        self.require_horizon(horizon)
        return self.assess(load_patients(source, self.codebook, reading), device, horizon)

    def require_horizon(self, horizon: float | None) -> None:
        if horizon is not None:
            self.probabilities(self._nobody, horizon)

    def assess(self, patients: Patients, device: Device | None = None, horizon: float | None = None) -> Predictions:
        kind, features, measured = self._kind(horizon), patients.features, None
        if device and not device.is_exact:  # all rows at once, so that a real device is asked for only once
            measured = device.run(
                self.estimator, self.encoding.frame(features), partial(kind.from_scores, self.estimator)
            )
        values = measured.probabilities if measured else self.probabilities(features, horizon)
        thresholds = self.thresholds if horizon in (None, self.horizon) else None
        outside, rescaled = self.training.outside(features), self.training.rescaled(features)
        return Predictions(patients, kind, self.labels, values, thresholds, outside, rescaled, measured)

    def _kind(self, horizon: float | None = None) -> Outcome:
        """The outcome of no rows."""
        return self.codebook.with_horizon(horizon).outcome_of(np.empty(0, int))

    def probabilities(self, features: pd.DataFrame, horizon: float | None = None) -> np.ndarray:
        """For a table that was read by the codebook, (rows, classes). Of a continuous outcome, its one prediction."""
        kind = self._kind(horizon)
        step = _CELLS_AT_ONCE // len(self.encoding.features) + 1
        parts = (features.iloc[part] for part in slices(len(features), step))
        return np.concatenate([kind.predict(self.estimator, self.encoding.frame(part)) for part in parts])

    @property
    def _nobody(self) -> pd.DataFrame:
        """A patient of whom nothing is known."""
        return pd.DataFrame(np.nan, [0], self.columns)

    def try_out(self) -> None:
        """Raises unless the parts fit together well enough to score a patient."""
        (values,) = self.probabilities(self._nobody)
        if not self.labels:
            values = np.r_[values, *ends(values, self.thresholds)]
        elif not values.shape == self.thresholds.shape == (len(self.labels),):
            raise ValueError("the classes, thresholds and probabilities differ in number")
        if not np.isfinite(np.r_[values, self.thresholds[: len(self.labels)]]).all():
            raise ValueError("the predictions or thresholds are not finite")

    def __str__(self) -> str:
        target, trained = self.codebook.target, f"trained on {self.training.rows:,} rows"
        if not self.labels:
            return f"{self.name}, {trained}, predicts {target}, with a 95% prediction interval."
        if len(self.labels) > 2:
            return f"{self.name}, {trained}, predicts which of {len(self.labels)} classes {target} is."
        by = f" by {duration(own.horizon, own.unit)}" if (own := self.codebook.follow_up) else ""
        return (
            f"{self.name}, {trained}, gives the risk of {target} = {self.labels[1]}{by}, "
            f"and predicts it from a risk of {self.thresholds[1]:.3g} up."
        )

    def __repr__(self) -> str:
        return f"<Predictor: {self}>"
