"""Where 95% of the patients with one prediction lie, from the errors on rows that the model was not fitted to."""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from qohort.statistics.intervals import LEVEL

_LEAST_SPREAD = 0.2  # of the mean error


@dataclass(frozen=True)
class PredictionInterval:
    """From `below` to `above` times the spread around the prediction. The spread is a straight line in it."""

    below: float
    above: float
    spread_at_zero: float
    spread_slope: float
    least_spread: float
    floor: float
    """Zero for an outcome that was never negative. No prediction or end goes below it."""

    @classmethod
    def of(cls, y: np.ndarray, held_out: np.ndarray) -> Self:
        """Errors that grow with the prediction, or lie mostly on one side as those of a stay do, are followed."""
        floor = 0.0 if y.min() >= 0 else -np.inf
        predictions = np.maximum(held_out, floor)
        errors = y - predictions
        sizes, centred = np.abs(errors), predictions - predictions.mean()
        slope = _shrunk_slope(centred, sizes - sizes.mean())
        at_zero = sizes.mean() - slope * predictions.mean()
        least = max(_LEAST_SPREAD * sizes.mean(), 1e-300)
        scaled = errors / np.maximum(at_zero + slope * predictions, least)
        # A new error falls below the j-th of n earlier ones with probability j / (n + 1).
        below, above = np.quantile(scaled, [LEVEL / 2, 1 - LEVEL / 2], method="weibull")
        return cls(float(min(below, 0)), float(max(above, 0)), float(at_zero), float(slope), float(least), floor)

    @property
    def numbers(self) -> np.ndarray:
        return np.array(astuple(self))


def _shrunk_slope(x: np.ndarray, y: np.ndarray) -> float:
    """Towards zero as far as it may be luck. Both are centred."""
    pull, noise = x @ y, np.sum((x * y) ** 2)
    return float(pull / (x @ x) * (1 - 2 * noise / pull**2)) if pull**2 > 2 * noise else 0.0


def ends(predictions: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The low and high ones, by the `numbers` of one interval, or of one for each row."""
    below, above, at_zero, slope, least, floor = numbers.T
    spread = np.maximum(at_zero + slope * predictions, least)
    return np.maximum(predictions + below * spread, floor), predictions + above * spread
