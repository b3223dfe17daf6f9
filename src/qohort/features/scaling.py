"""Fitted steps between raw numbers and a circuit's angles. Each is a few arrays, and is called on rows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA

ENOUGH_TO_RANK = 30_000


@dataclass(frozen=True, eq=False)
class Warp:
    """For each column, a piecewise-linear map from `knots` to `levels` that is flat past the ends."""

    knots: np.ndarray
    levels: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        warped = np.empty(X.shape)
        for column, (knots, levels) in enumerate(zip(self.knots, self.levels, strict=True)):
            warped[:, column] = np.interp(X[:, column], knots, levels)
        return warped

    def onto(self, low: float | np.ndarray, high: float | np.ndarray) -> "Warp":
        """With levels 0 and 1 moved to `low` and `high`, which may be given for each column."""
        return Warp(self.knots, (low + self.levels.T * (high - low)).T)

    def standardised(self, X: np.ndarray) -> "Warp":
        """With levels that give these rows mean 0 and variance 1."""
        warped = self(_sample(X))
        mean, spread = warped.mean(axis=0), warped.std(axis=0)
        return Warp(self.knots, ((self.levels.T - mean) / np.where(spread > 1e-12, spread, 1)).T)


@dataclass(frozen=True, eq=False)
class Projection:
    """`X @ matrix + offset`."""

    matrix: np.ndarray
    offset: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return X @ self.matrix + self.offset


@dataclass(frozen=True, eq=False)
class Columns:
    """The columns with these numbers, in this order."""

    numbers: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return X[:, self.numbers]


@dataclass(frozen=True)
class PairProducts:
    """The columns, and then (centre − a)(centre − b) for each pair of them in turn."""

    centre: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        first, second = np.triu_indices(X.shape[1], 1)
        return np.hstack([X, (self.centre - X[:, first]) * (self.centre - X[:, second])])


Step = Warp | Projection | Columns | PairProducts


def apply(steps: Iterable[Step], X: np.ndarray) -> np.ndarray:
    for step in steps:
        X = step(X)
    return X


def min_max(X: np.ndarray) -> Warp:
    """Each column's range onto 0..1. A constant column is 0 whatever it later holds."""
    knots = np.stack([X.min(axis=0), X.max(axis=0)], axis=1)
    return Warp(knots, (knots > knots[:, :1]).astype(float))


def ranks(X: np.ndarray, share: float = 0.5, n_knots: int = 17) -> Warp:
    """Onto 0..1 by `share` of the rank and the rest of min-max, so that outliers do not crowd the others.

    Ranks are kept at a few quantiles of each column only, from which no patient's row can be rebuilt.
    """
    X = _sample(X)
    ordered = np.sort(X.T, axis=1)
    knots = ordered[:, np.linspace(0, len(X) - 1, min(n_knots, 2 + len(X) // 5)).round().astype(int)]
    middles = np.array(
        [
            column.searchsorted(at, "left") + column.searchsorted(at, "right")
            for column, at in zip(ordered, knots, strict=True)
        ]
    )
    return Warp(knots, share * _unit_range(middles) + (1 - share) * _unit_range(knots))


def _sample(X: np.ndarray) -> np.ndarray:
    """Of a long table, enough rows to tell each column's shape, and its two ends."""
    if len(X) <= ENOUGH_TO_RANK:
        return X
    return np.vstack([X[np.random.default_rng(0).integers(len(X), size=ENOUGH_TO_RANK)], X.min(axis=0), X.max(axis=0)])


def fenced(X: np.ndarray) -> Warp:
    """Values as they are, but no further beyond the middle 90% than that is wide. One slip could ruin a fit."""
    low, high = np.quantile(X, [0.05, 0.95], axis=0)
    reach = np.where(high > low, high - low, np.ptp(X, axis=0))
    fences = np.stack([low - reach, high + reach], axis=1)
    return Warp(fences, fences)


def _unit_range(increasing: np.ndarray) -> np.ndarray:
    above = increasing - increasing[:, :1]
    return above / np.where(above[:, -1:] > 0, above[:, -1:], 1)


def one_for_each_qubit(X: np.ndarray, n_qubits: int, low: float, high: float, pca: bool) -> tuple[Step, ...]:
    """Features, or principal components of their min-max values, from `low` to `high`. Too few are repeated."""
    steps: tuple[Step, ...] = ()
    if pca:
        unit = min_max(X)
        steps = unit, principal_components(unit(X), n_qubits)
    X = apply(steps, X)
    return *steps, min_max(X).onto(low, high), Columns(np.arange(n_qubits) % X.shape[1])


def principal_components(X: np.ndarray, n_components: int) -> Projection:
    with np.errstate(invalid="ignore"):  # constant rows have no variance to share out
        pca = PCA(min(n_components, *X.shape), svd_solver="full").fit(X)
    return Projection(pca.components_.T, -pca.mean_ @ pca.components_.T)
