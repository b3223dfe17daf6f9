"""Learners of relative hazards under censoring, with scikit-learn's interface. Their y is from `events_and_times`."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, clone

from qohort.errors import InputError
from qohort.models.classical.portable.steps import LogRatio
from qohort.statistics.survival.cox import PartialLikelihood, RiskSets, fit_cox

MOST_UNPENALISED = 500  # features
ASIDE = 1e-6  # a factor that makes an output too small to sway any split


class EachCause(BaseEstimator):
    """A copy of the learner for each cause. One that never happens here gets none, and a score of 0."""

    def __init__(self, learner: Any, n_causes: int) -> None:
        self.learner = learner
        self.n_causes = n_causes

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        causes = (RiskSets(y["event"] == cause + 1, y["time"], sample_weight) for cause in range(self.n_causes))
        self.learners_ = [clone(self.learner).fit(X, sets) if sets.happened.any() else None for sets in causes]
        self.n_features_in_ = X.shape[1]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([np.zeros(len(X)) if own is None else own.predict(X) for own in self.learners_])


class Cox(BaseEstimator):
    """With a ridge penalty of `alpha`."""

    def __init__(self, alpha: float) -> None:
        self.alpha = alpha

    def fit(self, X: np.ndarray, sets: RiskSets) -> Self:
        means = X.mean(axis=0)
        self.coef_ = self._penalised(X - means, sets) if self.alpha else _unpenalised(X, sets)
        self.intercept_ = -means @ self.coef_
        return self

    def _penalised(self, X: np.ndarray, sets: RiskSets) -> np.ndarray:
        """Without the curvature, which would take too long on a wide table."""
        n_events = sets.event_weights.sum()

        def objective(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
            likelihood = PartialLikelihood(sets, X @ coefficients)
            loss = likelihood.loss + self.alpha * coefficients @ coefficients / 2
            return loss / n_events, (likelihood.slopes @ X + self.alpha * coefficients) / n_events

        return minimize(objective, np.zeros(X.shape[1]), jac=True, method="L-BFGS-B", options={"gtol": 1e-4}).x

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_


def _unpenalised(X: np.ndarray, sets: RiskSets) -> np.ndarray:
    if X.shape[1] > min(sets.happened.sum(), MOST_UNPENALISED):
        raise InputError(
            f"An unpenalised Cox model takes fewer features than events, and at most {MOST_UNPENALISED}. Use cox."
        )
    return fit_cox(sets, X).coefficients


def _expected(sets: RiskSets) -> np.ndarray:
    """The events that each row would have had at the hazard of the whole cohort."""
    return PartialLikelihood(sets, np.zeros(len(sets.happened))).exposures


class RiskForest(BaseEstimator):
    """Splits by the log-rank scores, and gives the log of observed over expected events in a row's leaves.

    Its trees are thus those of LeBlanc and Crowley (1992), with the splits of Hothorn and Lausen (2003).
    """

    def __init__(self, forest: Any) -> None:
        self.forest = forest

    def fit(self, X: np.ndarray, sets: RiskSets) -> Self:
        outputs = np.c_[sets.happened - _expected(sets), ASIDE * sets.happened]
        weights = None if np.ptp(sets.weights) == 0 else sets.weights / sets.weights.mean()
        self.forest_ = clone(self.forest).fit(X, outputs, sample_weight=weights)
        # A leaf without events has not proved them impossible.
        self.ratio_ = LogRatio(np.array([[0, -1], [1 / ASIDE, 1 / ASIDE]]), 0.05 * float(sets.happened.mean()))
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.ratio_(self.forest_.predict(X))[:, 0]


class PoissonBoosting(BaseEstimator):
    """Boosts each row's rate of events against that of the cohort, which is the loss that the circuits train on."""

    def __init__(self, boosting: Any) -> None:
        self.boosting = boosting

    def fit(self, X: np.ndarray, sets: RiskSets) -> Self:
        expected = _expected(sets)
        at_risk = expected > 0
        rates = sets.happened[at_risk] / expected[at_risk]
        self.boosting_ = clone(self.boosting).fit(X[at_risk], rates, sample_weight=(sets.weights * expected)[at_risk])
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.log(self.boosting_.predict(X))
