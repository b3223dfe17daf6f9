"""What fitting minimises. A loss has a value for each row, with its slope and curvature in that row's scores."""

import math
from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy.special import expit, log_expit, log_softmax, logit

from qohort.errors import InputError


class Loss(Protocol):
    def value(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """One for each row."""

    def slope(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The derivative by each score."""

    def curvature(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The second derivative by each score."""


class NetworkLoss(Loss, Protocol):
    """A loss that a network can be trained on. It is a NamedTuple, so that the compiled loop can take it."""

    def require_fit(self, y: np.ndarray, n_scores: int) -> None:
        """Raises unless `on_block` would stay within its arrays."""

    def first_scores(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """About the best scores that are the same for all rows."""

    def hits(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Whether each row is predicted rightly. Only a class can be."""

    def on_block(
        self, scores: np.ndarray, slopes: np.ndarray, y: np.ndarray, weights: np.ndarray, rows: np.ndarray
    ) -> tuple[float, int]:
        """The weighted `value` and the `hits` of `y[rows]`, summed. It fills in their `slopes`, and is compiled.

        `scores` and `slopes` have a column for each of those rows.
        """


class ScoreLoss(Loss, Protocol):
    """A loss of one score for each row."""

    def best_constant(self, y: np.ndarray, weights: np.ndarray) -> float: ...

    def refreshed(self, scores: np.ndarray, y: np.ndarray, weights: np.ndarray, determined: float) -> "ScoreLoss":
        """With whatever else it depends on fitted to these scores, which used up `determined` degrees of freedom."""


class BinomialLoss:
    """The log loss where a row's score is the log-odds of an event, and y says whether it happened."""

    def value(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return -log_expit(np.where(y, scores, -scores))

    def slope(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return expit(scores) - y

    def curvature(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        risk = expit(scores)
        return risk * (1 - risk)

    def best_constant(self, y: np.ndarray, weights: np.ndarray) -> float:
        return float(logit(np.average(y, weights=weights)))

    def refreshed(self, scores: np.ndarray, y: np.ndarray, weights: np.ndarray, determined: float) -> Self:
        return self


class MultinomialLoss(NamedTuple):
    """The log loss where the softmax of a row's scores gives the probability of each class.

    y is each row's label from 0 up. Outside the compiled loop it may also be (rows, classes), each row's weight on
    each class, and the value then has a term for each.
    """

    n_classes: int

    def _targets(self, y: np.ndarray) -> np.ndarray:
        return y if y.ndim == 2 else np.eye(self.n_classes).take(y, axis=0)

    def _of_logs(self, log_probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
        if y.ndim == 2:
            return -y * log_probabilities
        return -log_probabilities[np.arange(len(y)), y]

    def value(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self._of_logs(log_softmax(scores, axis=1), y)

    def of_probabilities(self, probabilities: np.ndarray, y: np.ndarray, floor: float) -> np.ndarray:
        """The value, where no probability counts as less than `floor`."""
        return self._of_logs(np.log(np.maximum(probabilities, floor)), y)

    def slope(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        targets = self._targets(y)
        return targets.sum(axis=1, keepdims=True) * np.exp(log_softmax(scores, axis=1)) - targets

    def curvature(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        probabilities = np.exp(log_softmax(scores, axis=1))
        return self._targets(y).sum(axis=1, keepdims=True) * probabilities * (1 - probabilities)

    def require_fit(self, y: np.ndarray, n_scores: int) -> None:
        if self.n_classes != n_scores:
            raise InputError(f"This network tells {n_scores} classes apart, not {self.n_classes}.")
        if y.dtype != np.int64 or y.ndim != 1 or y.min(initial=0) < 0 or y.max(initial=0) >= n_scores:
            raise InputError(f"Each row needs one label from 0 to {n_scores - 1}.")

    def first_scores(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        scores = np.log(np.bincount(y, weights, self.n_classes) + 0.5)
        return scores - scores.mean()

    def hits(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return scores.argmax(axis=1) == y

    def on_block(
        self, scores: np.ndarray, slopes: np.ndarray, y: np.ndarray, weights: np.ndarray, rows: np.ndarray
    ) -> tuple[float, int]:
        loss, hits = 0.0, 0
        norms = 1.0  # of rows with weight 1, which can share one logarithm
        for lane in range(len(rows)):
            label, top, norm = y[rows[lane]], 0, 0.0
            for k in range(1, len(scores)):
                top = k if scores[k, lane] > scores[top, lane] else top
            for k in range(len(scores)):
                slopes[k, lane] = 1.0 if k == top else math.exp(scores[k, lane] - scores[top, lane])
                norm += slopes[k, lane]
            weight = weights[rows[lane]]
            loss += weight * (scores[top, lane] - scores[label, lane])
            if weight == 1:
                norms *= norm
            else:
                loss += weight * math.log(norm)
            hits += top == label
            for k in range(len(scores)):
                slopes[k, lane] = slopes[k, lane] * (weight / norm)
            slopes[label, lane] -= weight
        return loss + math.log(norms), hits


class SquaredLoss(NamedTuple):
    """The log loss where y is normal around a row's score, less a constant. Both have one shape."""

    variance: float = 1.0

    def value(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return ((scores - y) ** 2 / self.variance + math.log(self.variance)).reshape(len(y)) / 2

    def slope(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (scores - y) / self.variance

    def curvature(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.full(scores.shape, 1 / self.variance)

    def best_constant(self, y: np.ndarray, weights: np.ndarray) -> float:
        return float(np.average(y, weights=weights))

    def refreshed(self, scores: np.ndarray, y: np.ndarray, weights: np.ndarray, determined: float) -> "SquaredLoss":
        """For a y whose variance is about 1. The floor keeps an exact fit solvable."""
        return SquaredLoss(max(weights @ (scores - y) ** 2 / max(weights.sum() - determined, 1), 1e-6))

    def require_fit(self, y: np.ndarray, n_scores: int) -> None:
        if n_scores != 1 or y.dtype != np.float64 or y.shape[1:] != (1,):
            raise InputError("A squared loss takes one score and one number for each row.")

    def first_scores(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.average(y, axis=0, weights=weights)

    def hits(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.zeros(len(y), bool)

    def on_block(
        self, scores: np.ndarray, slopes: np.ndarray, y: np.ndarray, weights: np.ndarray, rows: np.ndarray
    ) -> tuple[float, int]:
        loss = 0.0
        for lane in range(len(rows)):
            error, weight = scores[0, lane] - y[rows[lane], 0], weights[rows[lane]]
            loss += weight * (error * error / self.variance + math.log(self.variance)) / 2
            slopes[0, lane] = weight * error / self.variance
        return loss, 0


class HazardLoss(NamedTuple):
    """The log loss, less a constant, where a row's score for each cause is the log of a factor on that hazard.

    A row of y says for each cause whether it happened, and then gives each one's hazard summed over the row's
    follow-up. So no row depends on another, as it would through Cox's risk sets.
    """

    n_causes: int

    def value(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (self.curvature(scores, y) - y[:, : self.n_causes] * scores).sum(axis=1)

    def slope(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.curvature(scores, y) - y[:, : self.n_causes]

    def curvature(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return y[:, self.n_causes :] * np.exp(scores)

    def require_fit(self, y: np.ndarray, n_scores: int) -> None:
        if self.n_causes != n_scores or y.dtype != np.float64 or y.shape[1:] != (2 * n_scores,):
            raise InputError(f"Each row needs an event and a hazard for each of this network's {n_scores} scores.")

    def first_scores(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        observed, expected = np.split(weights @ y + 0.5, 2)
        return np.log(observed / expected)

    def hits(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.zeros(len(y), bool)

    def on_block(
        self, scores: np.ndarray, slopes: np.ndarray, y: np.ndarray, weights: np.ndarray, rows: np.ndarray
    ) -> tuple[float, int]:
        loss = 0.0
        for lane in range(len(rows)):
            row = rows[lane]
            for cause in range(self.n_causes):
                expected = y[row, self.n_causes + cause] * math.exp(scores[cause, lane])
                loss += weights[row] * (expected - y[row, cause] * scores[cause, lane])
                slopes[cause, lane] = weights[row] * (expected - y[row, cause])
        return loss, 0
