"""What every qohort classifier shares: checking its input, labels, seeds, and scores to probabilities."""

from abc import ABCMeta, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from qohort.errors import InputError

RandomState = int | np.random.RandomState | None

_CELLS_AT_ONCE = 1 << 20


def generator(random_state: RandomState) -> np.random.Generator:
    """Never NumPy's global generator, not even for None."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    return np.random.default_rng(random_state)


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
        self._validate_params()
        rows, outcomes = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(outcomes)
        self.classes_, labels = np.unique(outcomes, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("A classifier needs at least two classes, and y holds only one class.")
        self._fit(rows, labels, groups, generator(self.random_state))
        return self

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each class in `classes_`, (rows, classes)."""
        rows = self._checked(X)
        step = max(_CELLS_AT_ONCE // (rows.shape[1] + 32), 1)  # so that working memory stays bounded
        parts = (self._scores(rows[start : start + step]) for start in range(0, len(rows), step))
        return np.concatenate([softmax(scores, axis=1) for scores in parts])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
