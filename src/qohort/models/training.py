"""The rows that a model learns from, checked."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, validate_data

from qohort.errors import InputError
from qohort.estimators.base import Estimator
from qohort.features.jumps import Jump, find_jumps
from qohort.models.fitting.objectives import OBJECTIVES, Objective
from qohort.outcomes.classes import Classes
from qohort.outcomes.continuous import Continuous
from qohort.outcomes.groups import row_weights
from qohort.outcomes.outcome import Outcome
from qohort.outcomes.survival import EVENT, TimeToEvent, events_and_times


@dataclass(frozen=True, eq=False)
class Training:
    """Checked rows to learn from."""

    X: np.ndarray
    outcome: Outcome
    weights: np.ndarray
    """How many rows each one counts as."""
    groups: np.ndarray | None = None
    validation: np.ndarray | None = None
    """The numbers of the rows to validate on, where the caller has chosen them."""
    classes: np.ndarray | None = None
    """What each label of a classifier stands for."""

    def __getitem__(self, rows: np.ndarray) -> "Training":
        groups = None if self.groups is None else self.groups[rows]
        return Training(self.X[rows], self.outcome[rows], self.weights[rows], groups, classes=self.classes)

    def with_columns(self, columns: ArrayLike) -> "Training":
        return replace(self, X=self.X[:, np.asarray(columns)])

    @cached_property
    def objective(self) -> Objective:
        return OBJECTIVES[self.outcome.kind](self.outcome, self.weights, self.groups)

    @cached_property
    def jumps(self) -> list[Jump]:
        return find_jumps(self.X, self.outcome.strata, self.groups)

    @property
    def sample_weight(self) -> np.ndarray | None:
        """For another estimator, which need not take weights unless they say something."""
        return None if (self.weights == 1).all() else self.weights

    @cached_property
    def evidence(self) -> np.ndarray:
        """The weights, lowered as far as the rows of a group tell the same.

        All are lowered alike. Thresholds and figures count rows, so risks must be those of rows too.
        """
        return self.weights * row_weights(self.outcome.strata, self.groups).mean()


def checked_training(
    estimator: Estimator,
    kind: str,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None,
    sample_weight: ArrayLike | None,
) -> Training:
    """The rows as floats, with an outcome of this kind. The parameters are checked too."""
    estimator._check_parameters()
    if kind == TimeToEvent.kind:
        rows, outcomes = validate_data(estimator, X, dtype=np.float64), checked_follow_up(y)
        check_consistent_length(rows, outcomes)
    else:
        rows, outcomes = validate_data(estimator, X, y, dtype=np.float64, y_numeric=kind == Continuous.kind)
    members = _checked_groups(groups, len(rows))
    weights = _checked_weights(sample_weight, len(rows))
    counted = slice(None) if weights.all() else weights > 0
    outcome, classes = _outcome(outcomes[counted], kind, type(estimator).__name__)
    return Training(
        rows[counted], outcome, weights[counted], None if members is None else members[counted], classes=classes
    )


def _outcome(y: np.ndarray, kind: str, model: str) -> tuple[Outcome, np.ndarray | None]:
    if kind == Continuous.kind:
        return Continuous.for_fitting(y.astype(float)), None
    if kind == TimeToEvent.kind:
        if not (y["event"] == EVENT).any():
            raise InputError(f"{model} needs at least one event, and y holds none.")
        return TimeToEvent.for_fitting(y), None
    check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"{model} needs at least two classes, and y holds only one class.")
    return Classes.numbered(labels), classes


def checked_follow_up(y: ArrayLike) -> np.ndarray:
    """From a structured array whose first field is the event and whose second is the time, whatever their names."""
    given = np.asarray(y)
    fields = given.dtype.names or ()
    if given.ndim != 1 or len(fields) != 2 or any(given.dtype[name].kind not in "biuf" for name in fields):
        raise InputError("y must be a structured array of (event, time). qohort.events_and_times makes one.")
    causes, times = (given[name] for name in fields)
    return events_and_times(causes, times)


def _checked_groups(groups: ArrayLike | None, n_rows: int) -> np.ndarray | None:
    if groups is None:
        return None
    members = np.asarray(groups)
    if members.shape != (n_rows,):
        raise InputError(f"groups needs one entry for each of the {n_rows} rows.")
    if pd.isna(members).any():
        raise InputError("groups has gaps. Give each row that belongs with no other a group of its own.")
    return members


def _checked_weights(sample_weight: ArrayLike | None, n_rows: int) -> np.ndarray:
    weights = np.ones(n_rows) if sample_weight is None else np.array(np.asarray(sample_weight), float)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight needs one number for each of the {n_rows} rows.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("sample_weight must be finite and not negative.")
    if not weights.any():
        raise InputError("Every sample_weight is zero, so there is no row to learn from.")
    return weights
