"""Fitted steps between raw numbers and a circuit's angles. Each is a few arrays, and is called on rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA

from qohort.features.jumps import Jump
from qohort.features.knots import knots_and_levels
from qohort.outcomes.privacy import PatientOfRow

STRETCH = 1.0  # of a jump, where all the rest of a column's scale is 1
ENOUGH_TO_STANDARDISE = 30_000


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

    def stretched(self, jumps: Sequence[Jump]) -> "Warp":
        """With more of the levels, which stay from 0 to 1, given to each jump."""
        if not jumps:
            return self
        n_new = 2 * np.bincount([jump.column for jump in jumps]).max()
        knots, levels = (np.pad(part, ((0, 0), (0, n_new)), "edge") for part in (self.knots, self.levels))
        for column in {jump.column for jump in jumps}:
            edges = [(jump.below, jump.above) for jump in jumps if jump.column == column]
            knots[column, -2 * len(edges) :] = np.ravel(edges)
            knots[column].sort()
            steady = np.interp(knots[column], self.knots[column], self.levels[column])
            sudden = sum(np.interp(knots[column], pair, [0, STRETCH]) for pair in edges)
            levels[column] = (steady + sudden) / (1 + STRETCH * len(edges))
        return Warp(knots, levels)

    def standardised(self, X: np.ndarray) -> "Warp":
        """With levels that give these rows mean 0 and variance 1."""
        warped = self(_sample(X))
        mean, spread = warped.mean(axis=0), warped.std(axis=0)
        return Warp(self.knots, ((self.levels.T - mean) / np.where(spread > 1e-12, spread, 1)).T)


@dataclass(frozen=True, eq=False)
class Bins:
    """For each column, how many of its `edges` lie below the value."""

    edges: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        numbers = np.empty(X.shape)
        for column, edges in enumerate(self.edges):
            numbers[:, column] = edges.searchsorted(X[:, column])
        return numbers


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


Step = Warp | Bins | Projection | Columns | PairProducts


def apply(steps: Iterable[Step], X: np.ndarray) -> np.ndarray:
    for step in steps:
        X = step(X)
    return X


def straight(ends: np.ndarray) -> Warp:
    """From each column's two `ends` onto 0..1. A constant column is 0 whatever it later holds."""
    return Warp(ends, (ends > ends[:, :1]).astype(float))


def min_max(X: np.ndarray) -> Warp:
    """As the papers have it, between the exact extremes."""
    return straight(np.c_[X.min(axis=0), X.max(axis=0)])


def ranks(X: np.ndarray, patients: PatientOfRow = None, share: float = 0.5) -> Warp:
    """Onto 0..1, by `share` of the rank and the rest of the value."""
    return Warp(*knots_and_levels(X, patients, share))


def _sample(X: np.ndarray) -> np.ndarray:
    """Of a long table, enough rows to tell each column's mean and spread, and its two ends."""
    if len(X) <= ENOUGH_TO_STANDARDISE:
        return X
    rows = np.random.default_rng(0).integers(len(X), size=ENOUGH_TO_STANDARDISE)
    return np.vstack([X[rows], X.min(axis=0), X.max(axis=0)])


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
