"""A cohort in a few figures for each column: enough to tell when new patients are unlike it."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.stats import binom

from qohort.outcomes.outcome import Outcome
from qohort.outcomes.privacy import (
    PatientOfRow,
    are_enough,
    are_few,
    blended_ends,
    blended_quantiles,
    can_describe,
    count_patients,
    patients_in,
    withheld,
)

MARGIN = 0.1  # of the range. Over so short a way, a risk that stays flat is still about right.
LOG_MARGIN = 0.5
LEAST_FACTOR = 2.0  # between two units, such as the pound and the kilogram
_BY_CHANCE = 1e-4


@dataclass(frozen=True)
class Summary:
    """Of a column of numbers, or of whether a column is `category`. NaN where too few patients show it."""

    column: str
    category: str | None
    known: int
    mean: float
    spread: float


@dataclass(frozen=True)
class Profile:
    class_sizes: tuple[int, ...]
    summaries: tuple[Summary, ...]
    limits: dict[str, tuple[float, float]]
    """For each column of numbers, where values start to be outside its range."""
    quartiles: dict[str, tuple[float, float, float]] = field(default_factory=dict)
    """For each measurement, those of its sizes other than zero, which is the same in any unit."""
    level: float = math.nan
    """The incidence of a time to event, or the mean of a continuous outcome."""

    @property
    def rows(self) -> int:
        return sum(self.class_sizes)

    def outside(self, table: pd.DataFrame) -> pd.DataFrame:
        beyond = {name: (table[name] < low) | (table[name] > high) for name, (low, high) in self.limits.items()}
        return pd.DataFrame(beyond, table.index, dtype=bool)

    def rescaled(self, table: pd.DataFrame) -> dict[str, float]:
        """The columns that seem to be in another unit as a whole, each with its values' size against training."""
        factors = {}
        for name, (low, median, high) in self.quartiles.items():
            sizes = _sizes(table[name].to_numpy())
            sizes = sizes[~np.isnan(sizes)]
            beyond = max((sizes < low).sum(), (sizes > high).sum())
            if 2 * beyond > len(sizes) and binom.sf(beyond - 1, len(sizes), 0.25) < _BY_CHANCE:
                factors[name] = float(np.median(sizes) / median)
        return {name: factor for name, factor in factors.items() if max(factor, 1 / factor) >= LEAST_FACTOR}


def profile_of(table: pd.DataFrame, outcome: Outcome, patients: PatientOfRow) -> Profile:
    summaries: list[Summary] = []
    for name in table:
        values = table[name].array
        if isinstance(values, pd.Categorical):
            sizes = patients_in(values.codes, len(values.categories), patients)
            for code, hide in enumerate(withheld(sizes[:, None])[:, 0]):
                is_it = np.where(values.codes < 0, np.nan, values.codes == code)
                summary = _summary(name, values.categories[code], is_it, patients)
                summaries.append(replace(summary, mean=np.nan, spread=np.nan) if hide else summary)
        else:
            summaries.append(_summary(name, None, values.to_numpy(float), patients))
    numbers = table.select_dtypes(exclude="category")
    shown = numbers.loc[
        :, [bool(are_enough(count_patients(known, patients))) for known in numbers.notna().to_numpy().T]
    ]
    return Profile(
        tuple(outcome.sizes.tolist()),
        tuple(summaries),
        _limits(shown, patients),
        _quartiles(shown, patients),
        outcome.describe("").level,
    )


def _summary(name: str, category: str | None, values: np.ndarray, patients: PatientOfRow) -> Summary:
    """A column in which very few patients differ from all the others would tell their values."""
    is_known = ~np.isnan(values)
    known = values[is_known]
    if are_enough(count_patients(is_known, patients)):
        unusual = (is_known & (values != end) for end in (known.min(), known.max()))
        if not any(are_few(count_patients(rows, patients)) for rows in unusual):
            return Summary(name, category, len(known), float(known.mean()), float(known.std()))
    return Summary(name, category, len(known), np.nan, np.nan)


def _limits(table: pd.DataFrame, patients: PatientOfRow) -> dict[str, tuple[float, float]]:
    """Below a positive column there is one on a log scale too: a cholesterol of 5 is near 100 only by subtraction."""
    X = table.to_numpy(float)
    low, high = _with_margin(blended_ends(X, patients), MARGIN)
    is_positive = ~(X <= 0).any(axis=0)
    by_ratio, _ = _with_margin(blended_ends(np.log(X[:, is_positive]), patients), LOG_MARGIN)
    low[is_positive] = np.maximum(low[is_positive], np.exp(by_ratio) * (1 - 1e-12))
    return dict(zip(table, zip(low.tolist(), high.tolist(), strict=True), strict=True))


def _with_margin(ends: np.ndarray, margin: float) -> np.ndarray:
    return (ends + margin * np.diff(ends) * [-1, 1]).T


def _quartiles(table: pd.DataFrame, patients: PatientOfRow) -> dict[str, tuple[float, float, float]]:
    sizes = _sizes(table.to_numpy(float))
    quartiles = blended_quantiles(sizes, patients, np.array([0.25, 0.5, 0.75])).tolist()
    counts = (count_patients(~np.isnan(column), patients) for column in sizes.T)
    return {
        name: (low, median, high)
        for name, (low, median, high), count in zip(table, quartiles, counts, strict=True)
        if can_describe(count) and low < high
    }


def _sizes(values: np.ndarray) -> np.ndarray:
    return np.where(values == 0, np.nan, np.abs(values))
