"""The steps that classical models are made of. Each is a few arrays, and is called on rows."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np
from scipy.interpolate import BSpline
from scipy.special import softmax
from sklearn.metrics.pairwise import pairwise_kernels

from qohort.features.scaling import apply


@dataclass(frozen=True, eq=False)
class Standardise:
    means: np.ndarray
    spreads: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return (X - self.means) / self.spreads


@dataclass(frozen=True, eq=False)
class Splines:
    """The columns, and then `weight` times the B-splines of each, which are flat past its ends."""

    knots: np.ndarray
    degree: int
    weight: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.hstack([X, *(self._basis(x, knots) for x, knots in zip(X.T, self.knots, strict=True))])

    def _basis(self, x: np.ndarray, knots: np.ndarray) -> np.ndarray:
        size = len(knots) - self.degree - 1
        if knots[self.degree] == knots[size]:  # a constant column
            return np.zeros((len(x), size))
        return self.weight * BSpline(knots, np.eye(size), self.degree)(x.clip(knots[self.degree], knots[size]))


@dataclass(frozen=True)
class Softmax:
    """A single column is the log-odds of the second class."""

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return softmax(X if X.shape[1] > 1 else np.c_[np.zeros(len(X)), X], axis=1)


@dataclass(frozen=True, eq=False)
class Similarities:
    """The kernel between each row and each of `rows`, which are training rows."""

    rows: np.ndarray
    kernel: Literal["linear", "rbf", "poly", "sigmoid"]
    gamma: float
    degree: float
    coef0: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        shape = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        return pairwise_kernels(X, self.rows, self.kernel, filter_params=True, **shape)


@dataclass(frozen=True)
class Duels:
    """From a margin for each pair of classes to each class's wins. The summed margins only break ties."""

    n_classes: int

    def __call__(self, X: np.ndarray) -> np.ndarray:
        first, second = np.eye(self.n_classes)[np.transpose([*combinations(range(self.n_classes), 2)])]
        margins = X @ (first - second)
        return (X >= 0) @ first + (X < 0) @ second + margins / (3 * (np.abs(margins) + 1))


@dataclass(frozen=True, eq=False)
class LogRatio:
    """The log of the ratio of the two columns of `X @ matrix`, each with `least` added."""

    matrix: np.ndarray
    least: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        above, below = np.maximum(X @ self.matrix, 0).T + self.least
        return np.log(above / below)[:, None]


@dataclass(frozen=True, eq=False)
class Branches:
    """The results of several series of steps on the same rows, side by side."""

    branches: tuple

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.hstack([apply(steps, X) for steps in self.branches])


def has_margins(model: Any) -> bool:
    """A scikit-learn model says so by having the method."""
    return hasattr(model, "decision_function")


@dataclass(frozen=True, eq=False)
class Margins:
    """Stands in for a scikit-learn model that has a `decision_function`."""

    steps: tuple

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        scores = apply(self.steps, X)
        return scores[:, 0] if scores.shape[1] == 1 else scores


@dataclass(frozen=True, eq=False)
class Shares:
    """Stands in for a scikit-learn model that has only `predict_proba`."""

    steps: tuple

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return apply(self.steps, X)


@dataclass(frozen=True, eq=False)
class Values:
    """Stands in for a model whose `predict` gives its scores."""

    steps: tuple

    def predict(self, X: np.ndarray) -> np.ndarray:
        return apply(self.steps, X)


Portable = Margins | Shares | Values
