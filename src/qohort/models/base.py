"""What every qohort classifier shares: checking its input, labels, seeds, and scores to probabilities."""

from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from qohort.circuits import Circuit
from qohort.engine.training import Trained
from qohort.errors import InputError
from qohort.estimators.base import Estimator
from qohort.estimators.parameters import RandomState, generator
from qohort.features.jumps import Jump, find_jumps
from qohort.outcomes.classes import Classes
from qohort.outcomes.groups import row_weights
from qohort.runtime.slicing import slices
from qohort.runtime.threads import one_blas_thread

_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Training:
    """Checked rows to learn from."""

    X: np.ndarray
    outcome: Classes
    weights: np.ndarray
    """How many rows each one counts as."""
    groups: np.ndarray | None = None
    validation: np.ndarray | None = None
    """The numbers of the rows to validate on, where the caller has chosen them."""

    def __getitem__(self, rows: np.ndarray) -> "Training":
        groups = None if self.groups is None else self.groups[rows]
        return Training(self.X[rows], self.outcome[rows], self.weights[rows], groups)

    def with_columns(self, columns: ArrayLike) -> "Training":
        return replace(self, X=self.X[:, np.asarray(columns)])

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


@dataclass(frozen=True)
class Account:
    """What a fitted model tells a study about itself."""

    chosen: Sequence[int] = ()
    """The numbers of the features that it uses, if it chooses among them."""
    note: str | None = None
    circuits: tuple[Circuit, ...] = ()
    caption: str = ""
    """Of the circuits."""
    members: Sequence[Trained] = ()

    @property
    def is_entangled(self) -> bool | None:
        if not any(circuit.operations for circuit in self.circuits):
            return None
        return any(circuit.coupled_pairs for circuit in self.circuits)


def account_of(estimator: Any) -> Account:
    return estimator._account() if hasattr(estimator, "_account") else Account()


def checked_training(
    estimator: Estimator, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, sample_weight: ArrayLike | None
) -> tuple[Training, np.ndarray]:
    """The rows as floats with labels from 0 up, and the class of each label. The parameters are checked too."""
    estimator._check_parameters()
    rows, outcomes = validate_data(estimator, X, y, dtype=np.float64)
    check_classification_targets(outcomes)
    members = _checked_groups(groups, len(rows))
    weights = _checked_weights(sample_weight, len(rows))
    counted = slice(None) if weights.all() else weights > 0
    classes, labels = np.unique(outcomes[counted], return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"{type(estimator).__name__} needs at least two classes, and y holds only one class.")
    members = None if members is None else members[counted]
    return Training(rows[counted], Classes.numbered(labels), weights[counted], members), classes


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


class Classifier(ClassifierMixin, Estimator, metaclass=ABCMeta):
    """A subclass works on checked floats and labels from 0 up."""

    random_state: RandomState

    _stored: ClassVar = {"classes": "classes_"}
    __metadata_request__fit: ClassVar = {"groups": True}

    @abstractmethod
    def _fit(self, training: Training, rng: np.random.Generator) -> None: ...

    @abstractmethod
    def _scores(self, X: np.ndarray) -> np.ndarray:
        """Log-probabilities up to a constant, (rows, classes)."""

    def _account(self) -> Account:
        return Account()

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Rows with the same entry in `groups`, such as one patient's visits, are never split apart.

        A row counts as `sample_weight` rows.
        """
        return self._fit_checked(*checked_training(self, X, y, groups, sample_weight))

    def _fit_checked(self, training: Training, classes: np.ndarray) -> Self:
        """`fit`, from what `checked_training` gives."""
        self.classes_ = classes
        self.n_features_in_ = training.X.shape[1]
        with one_blas_thread():
            self._fit(training, generator(self.random_state))
        return self

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _in_parts(self, function: Callable[[np.ndarray], np.ndarray], X: ArrayLike) -> np.ndarray:
        """So that working memory does not grow with the rows."""
        rows = self._checked(X)
        step = 1 + _CELLS_AT_ONCE // (rows.shape[1] + 64)
        return np.concatenate([function(rows[part]) for part in slices(len(rows), step)])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each class in `classes_`, (rows, classes)."""
        return self._in_parts(lambda rows: softmax(self._scores(rows), axis=1), X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
