"""The risks of a model that learned from a case-control sample, for the population that was sampled."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from qohort.estimators.base import Estimator
from qohort.models.base import Account, account_of
from qohort.models.fitting.any_estimator import fit_estimator
from qohort.models.fitting.calibration import Calibration
from qohort.outcomes.classes import Classes, reweighted


class ForPopulation(Estimator):
    """Fits `estimator` to the sample as it is, and multiplies the odds of each class by its weight."""

    _stored: ClassVar = {"estimator": "estimator_"}

    def __init__(self, estimator: Any, weights: tuple[float, ...], *, random_state: Any = None) -> None:
        self.estimator = estimator
        self.weights = weights
        self.random_state = random_state

    def fit(self, X: Any, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        """For labels from 0 up."""
        self.estimator_ = fit_estimator(self.estimator, X, Classes.numbered(y), groups, self.random_state)
        self.n_features_in_ = X.shape[1]
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return reweighted(self.estimator_.predict_proba(X), self.weights)

    def _predicted(self, scores: np.ndarray) -> np.ndarray:
        return scores.argmax(axis=1)

    @property
    def correction(self) -> Calibration:
        """The same on scores."""
        return Calibration(1.0, np.log(self.weights))

    def _checked(self, X: ArrayLike) -> np.ndarray:
        return self.estimator_._checked(X)

    def _account(self) -> Account:
        return account_of(self.estimator_)
