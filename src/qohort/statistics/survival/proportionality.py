"""Whether predictors multiply the hazard by the same factor at all times (Grambsch and Therneau, 1994)."""

import numpy as np
from scipy.stats import chi2

from qohort.outcomes.incidence import LifeTable
from qohort.runtime.records import Number, Record
from qohort.statistics.intervals import LEVEL, holm_factors
from qohort.statistics.survival.cox import PartialLikelihood, RiskSets, fit_cox


class Proportionality(Record):
    """Score tests that a Cox model's coefficients do not drift over time."""

    p: Number
    """Of all its columns together."""
    by_column: dict[str, Number]
    """With Holm's adjustment."""

    @property
    def drifting(self) -> list[str]:
        return [column for column, p in self.by_column.items() if p < LEVEL]

    @property
    def is_doubtful(self) -> bool:
        return self.p < LEVEL or bool(self.drifting)


def drift_tests(
    X: np.ndarray, happened: np.ndarray, times: np.ndarray, sets_of_features: list[np.ndarray]
) -> list[tuple[float, int]]:
    """A chi-square and its degrees of freedom for each mask of features. Time is on the scale of the incidence."""
    X = (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    sets = RiskSets(happened, times)
    fitted = PartialLikelihood(sets, X @ fit_cox(sets, X).coefficients)
    table = LifeTable.of(happened.astype(int), times)
    lateness = 1 - table.free_before[0, table.times.searchsorted(sets.times)][sets.of_event]
    lateness -= lateness.mean()

    in_order = np.flatnonzero(happened)[np.argsort(times[happened], kind="stable")]
    drift = lateness @ (X[in_order] - fitted.means(X))
    plain, mixed, timed = (fitted.information(X, lateness**power) for power in range(3))
    variance = timed - mixed @ np.linalg.pinv(plain, 1e-9, hermitian=True) @ mixed

    def test(features: np.ndarray) -> tuple[float, int]:
        solution, _, rank, _ = np.linalg.lstsq(variance[features][:, features], drift[features], rcond=1e-7)
        return float(drift[features] @ solution), int(rank)

    return [test(features) for features in sets_of_features]


def proportionality(
    X: np.ndarray, columns: np.ndarray, happened: np.ndarray, times: np.ndarray, worth: float
) -> Proportionality:
    """`columns` names the column that each feature is from. A row is `worth` so much of an independent patient."""
    names = list(dict.fromkeys(columns.tolist()))
    tests = drift_tests(X, happened, times, [np.ones(len(columns), bool), *(columns == name for name in names)])
    of_all, *raw = (float(chi2.sf(worth * value, degrees)) if degrees else 1.0 for value, degrees in tests)
    adjusted = np.minimum(np.multiply(raw, holm_factors(raw)), 1).tolist()
    return Proportionality(p=of_all, by_column=dict(zip(names, adjusted, strict=True)))
