"""Cox's partial likelihood, with Efron's handling of ties. Every Cox fit in the product goes through it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array


class RiskSets:
    """Who is still followed at each event. An event counts as the mean weight of those tied with it."""

    def __init__(self, happened: np.ndarray, times: np.ndarray, weights: np.ndarray | None = None) -> None:
        self.happened = happened
        self.weights = np.ones(len(times)) if weights is None else weights
        self.times, self.ties = np.unique(times[happened], return_counts=True)
        self.reached = self.times.searchsorted(times, "right")
        """How many of the event times each row was followed to."""
        self.of_event = np.repeat(np.arange(len(self.times)), self.ties)
        """The number of each event's time, in order."""
        place_in_tie = np.arange(len(self.of_event)) - (self.ties.cumsum() - self.ties)[self.of_event]
        self.gone = place_in_tie / self.ties[self.of_event]
        """At each event, the share of those tied with it that have left the risk set."""
        self.event_weights = (self.ending(self.weights * happened) / self.ties)[self.of_event]

    def ending(self, values: np.ndarray) -> np.ndarray:
        """For each event time, the sum over the rows that reach it and no later one."""
        if values.ndim == 1:
            return np.bincount(self.reached, values, len(self.times) + 1)[1:]
        return (self._members @ values)[1:]

    @cached_property
    def _members(self) -> csr_array:
        rows = np.arange(len(self.reached))
        return csr_array((np.ones(len(rows)), (self.reached, rows)), shape=(len(self.times) + 1, len(rows)))

    def sums(self, values: np.ndarray) -> np.ndarray:
        """For each event, over its risk set."""
        at_risk = self.ending(values)[::-1].cumsum(axis=0)[::-1]
        tied = self.ending((values.T * self.happened).T)
        return at_risk[self.of_event] - (tied[self.of_event].T * self.gone).T

    def by_time(self, of_events: np.ndarray) -> np.ndarray:
        """Sums of a value for each event, after a zero for the rows that reach none."""
        return np.bincount(self.of_event + 1, of_events, len(self.times) + 1)

    def accumulated(self, of_events: np.ndarray) -> np.ndarray:
        """For each row, the sum over the events at which it was at risk."""
        missed = self.by_time(of_events * self.gone)[self.reached] * self.happened
        return self.by_time(of_events).cumsum()[self.reached] - missed


class PartialLikelihood:
    """At one set of scores, the logs of the rows' relative hazards."""

    def __init__(self, sets: RiskSets, scores: np.ndarray) -> None:
        self.sets = sets
        self.highest = scores.max()  # it cancels, and keeps the exponentials finite
        self.scores = np.maximum(scores - self.highest, -300)
        self.hazards = sets.weights * np.exp(self.scores)
        self.totals = sets.sums(self.hazards)
        self.jumps = sets.event_weights / self.totals
        """Of the baseline hazard at each event, for a row with the highest score."""

    @property
    def loss(self) -> float:
        """Minus its logarithm."""
        sets = self.sets
        return float(sets.event_weights @ np.log(self.totals) - (sets.weights * sets.happened) @ self.scores)

    @cached_property
    def exposures(self) -> np.ndarray:
        """The baseline hazard summed over each row's follow-up."""
        return self.sets.accumulated(self.jumps)

    @property
    def slopes(self) -> np.ndarray:
        """Of the loss, by each score."""
        return self.hazards * self.exposures - self.sets.weights * self.sets.happened

    def means(self, X: np.ndarray) -> np.ndarray:
        """For each event, what the model expects of the row that has it."""
        return self.sets.sums(X * self.hazards[:, None]) / self.totals[:, None]

    def information(self, X: np.ndarray, emphasis: np.ndarray | float = 1.0) -> np.ndarray:
        """The curvature of the loss in the coefficients of X, with a factor on each event's part."""
        means = self.means(X)
        expected = self.hazards * self.sets.accumulated(self.jumps * emphasis)
        return (X.T * expected) @ X - (means.T * self.sets.event_weights * emphasis) @ means


class CoxFit(NamedTuple):
    coefficients: np.ndarray
    information: np.ndarray
    has_converged: bool

    @property
    def standard_errors(self) -> np.ndarray:
        return np.sqrt(np.diag(np.linalg.pinv(self.information, hermitian=True)))


def fit_cox(sets: RiskSets, X: np.ndarray, penalty: float = 0.0, centre: float = 0.0) -> CoxFit:
    """By Newton's method, for a few columns. The penalty is the precision of a prior around `centre`."""
    X = X - X.mean(axis=0)
    coefficients = np.zeros(X.shape[1])

    def penalised(likelihood: PartialLikelihood, coefficients: np.ndarray) -> float:
        return likelihood.loss + penalty * np.sum((coefficients - centre) ** 2) / 2

    now = PartialLikelihood(sets, X @ coefficients)
    for _ in range(25):
        information = now.information(X) + penalty * np.eye(X.shape[1])
        step = -np.linalg.lstsq(information, now.slopes @ X + penalty * (coefficients - centre), rcond=1e-10)[0]
        if np.abs(X @ step).max() < 1e-6:
            return CoxFit(coefficients + step, information, has_converged=bool(np.trace(information) > 1e-6))
        allowed = penalised(now, coefficients) * (1 + 1e-12) + 1e-12
        for _ in range(30):  # a full step can overshoot from afar
            now = PartialLikelihood(sets, X @ (coefficients + step))
            if penalised(now, coefficients + step) <= allowed:
                break
            step /= 2
        coefficients = coefficients + step
    return CoxFit(coefficients, information, has_converged=False)


@dataclass(frozen=True, eq=False)
class CoxLoss:
    """The partial likelihood as a loss of each row alone, once `refreshed` has fitted the baseline hazard.

    y is a structured array of whether the event happened, and the time.
    """

    likelihood: PartialLikelihood | None = None

    def value(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        assert self.likelihood is not None
        log_hazards = scores - self.likelihood.highest + self._log_jumps
        return self.curvature(scores, y) - y["event"] * log_hazards

    @cached_property
    def _log_jumps(self) -> np.ndarray:
        assert self.likelihood is not None
        sets = self.likelihood.sets
        return (sets.by_time(-np.log(self.likelihood.totals)) / np.r_[1, sets.ties])[sets.reached]

    def slope(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.curvature(scores, y) - y["event"]

    def curvature(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        assert self.likelihood is not None
        return self.likelihood.exposures * np.exp(scores - self.likelihood.highest)

    def best_constant(self, y: np.ndarray, weights: np.ndarray) -> float:
        return 0.0

    def refreshed(self, scores: np.ndarray, y: np.ndarray, weights: np.ndarray, determined: float) -> "CoxLoss":
        sets = RiskSets(y["event"], y["time"], weights) if self.likelihood is None else self.likelihood.sets
        return CoxLoss(PartialLikelihood(sets, scores))
