"""What every qohort classifier shares: checking its input, labels, seeds, and scores to probabilities."""

from abc import ABCMeta, abstractmethod
from collections.abc import Callable
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from qohort.errors import InputError
from qohort.slicing import slices
from qohort.threads import one_blas_thread

RandomState = int | np.random.RandomState | None

COUNT = Interval(Integral, 1, None, closed="left")
_CELLS_AT_ONCE = 1 << 20


def generator(random_state: RandomState) -> np.random.Generator:
    """Never NumPy's global generator, not even for None."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    return np.random.default_rng(random_state)


def checked_training_rows(
    estimator: BaseEstimator, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows as floats, the classes, and each row's label from 0 up. The parameters are checked too."""
    estimator._validate_params()
    rows, outcomes = validate_data(estimator, X, y, dtype=np.float64)
    check_classification_targets(outcomes)
    classes, labels = np.unique(outcomes, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"{type(estimator).__name__} needs at least two classes, and y holds only one class.")
    if groups is not None and np.shape(groups) != labels.shape:
        raise InputError(f"groups needs one entry for each of the {len(labels)} rows.")
    if groups is not None and pd.isna(np.asarray(groups)).any():
        raise InputError("groups has gaps. Give each row that belongs with no other a group of its own.")
    return rows, classes, labels


class Classifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """A subclass declares `_parameter_constraints` and works on checked floats and labels from 0 up."""

    random_state: RandomState

    @abstractmethod
    def _fit(self, X: np.ndarray, labels: np.ndarray, groups: Any, rng: np.random.Generator) -> None: ...

    @abstractmethod
    def _scores(self, X: np.ndarray) -> np.ndarray:
        """Log-probabilities up to a constant, (rows, classes)."""

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows with the same entry in `groups`, such as one patient's visits, are never split apart."""
        return self._fit_checked(
            *checked_training_rows(self, X, y, groups), None if groups is None else np.asarray(groups)
        )

    def _fit_checked(self, rows: np.ndarray, classes: np.ndarray, labels: np.ndarray, groups: Any) -> Self:
        """`fit`, from what `checked_training_rows` gives."""
        self.classes_, self.n_features_in_ = classes, rows.shape[1]
        with one_blas_thread():
            self._fit(rows, labels, groups, generator(self.random_state))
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
