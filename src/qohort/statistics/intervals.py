"""95% intervals and tests that allow for the overlap between folds."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from qohort.runtime.records import Number

LEVEL = 0.05


@dataclass(frozen=True)
class Interval:
    estimate: Number
    low: Number
    high: Number

    def within(self, least: float, most: float) -> "Interval":
        return Interval(*np.clip([self.estimate, self.low, self.high], least, most).tolist())

    def side_of(self, ideal: float, below: str, above: str) -> str:
        """The words for an interval that lies wholly on one side of the ideal."""
        if self.high < ideal:
            return below
        return above if self.low > ideal else ""

    def covering(self, other: "Interval") -> "Interval":
        return Interval(self.estimate, np.fmin(self.low, other.low), np.fmax(self.high, other.high))


def standard_error(values: np.ndarray, overlapping: bool = True) -> float:
    """Of the mean of `values`, (repeats, folds).

    Models of different folds share training rows, so the usual 1/n becomes 1/n + test rows / training rows
    (Nadeau and Bengio, 2003).
    """
    share = 1 / values.size
    if overlapping:
        share += 1 / (values.shape[1] - 1)
    return float(np.sqrt(share * values.var(ddof=1)))


def around(estimate: float, error: float, degrees: float, level: float = LEVEL) -> Interval:
    half = stats.t.isf(level / 2, degrees) * error
    return Interval(estimate, estimate - half, estimate + half)


def t_interval(values: np.ndarray, level: float = LEVEL) -> Interval:
    """Nadeau and Bengio's interval for the mean of `values`, (repeats, folds)."""
    return around(float(values.mean()), standard_error(values), values.size - 1, level)


def cautious_degrees(values: np.ndarray) -> int:
    """Of freedom, where a repeat adds one rather than a fold's worth each: it has no new patients."""
    return sum(values.shape) - 2


def p_value(differences: np.ndarray) -> float:
    """The corrected resampled t-test that the mean of `differences`, (repeats, folds), is zero."""
    mean = abs(differences.mean())
    error = standard_error(differences)
    if error < 1e-12:  # equal differences show no spread, so only their signs are evidence
        return 1.0 if mean < 1e-12 else 0.5 ** (differences.size - 1)
    return float(2 * stats.t.sf(mean / error, differences.size - 1))


def holm_factors(p_values: list[float]) -> list[float]:
    """What Holm's method (1979) multiplies each by, so that the chance of any false finding is at most the level."""
    order = np.argsort(p_values)
    ordered = np.maximum(np.array(p_values)[order], 1e-300)
    factors = np.empty(len(p_values))
    factors[order] = np.maximum.accumulate(ordered * np.arange(len(order), 0, -1)) / ordered
    return factors.tolist()


def wilson(share: float, trials: float) -> Interval:
    """For a share of so many independent trials. It keeps a width at 0 and at 1."""
    pull = stats.norm.isf(LEVEL / 2) ** 2 / trials
    centre = share + pull / 2
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return Interval(share, (centre - half) / (1 + pull), (centre + half) / (1 + pull))
