"""Where a column's scale bends. The knots are blends of several patients, so a model can be shared with them."""

import numpy as np

from qohort.outcomes.privacy import FEWEST_PATIENTS, PatientOfRow, blended_quantiles

MOST_SLIPS = 25


def knots_and_levels(
    X: np.ndarray, patients: PatientOfRow, share: float, n_knots: int
) -> tuple[np.ndarray, np.ndarray]:
    """(columns, knots) of each. Levels run from 0 to 1, by `share` of the rank and the rest of the value.

    Knots are evenly spaced in level. So they follow the patients by rank, and by value a group that lies far off.
    """
    blends = blended_quantiles(X, patients)
    ranks = np.array([own.searchsorted(own, "left") + own.searchsorted(own, "right") for own in blends])
    levels = share * _unit_range(ranks) + (1 - share) * _unit_range(_with_short_tails(blends))
    chosen = _nearest(levels, np.linspace(0, 1, n_knots if n_knots <= blends.shape[1] else 2 * blends.shape[1]))
    return np.take_along_axis(blends, chosen, axis=1), np.take_along_axis(levels, chosen, axis=1)


def _quantiles(blends: np.ndarray, *shares: float) -> np.ndarray:
    return blends.T[[round(share * (blends.shape[1] - 1)) for share in shares]]


def _with_short_tails(blends: np.ndarray) -> np.ndarray:
    """Straight over the middle 90% and logarithmic far beyond, so that outliers do not crowd the others."""
    low, middle, high = _quantiles(blends, 0.05, 0.5, 0.95)[..., None]
    width = np.where(high > low, high - low, np.ptp(blends, axis=1, keepdims=True))
    return np.arcsinh((blends - middle) / np.where(width > 0, width, 1))


def _unit_range(increasing: np.ndarray) -> np.ndarray:
    above = increasing - increasing[:, :1]
    return above / np.where(above[:, -1:] > 0, above[:, -1:], 1)


def _nearest(levels: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """In each row of `levels`, the place of the one that is nearest to each wanted level."""
    borders = (levels[:, 1:] + levels[:, :-1]) / 2
    return np.array([of_column.searchsorted(wanted + 1e-9) for of_column in borders])  # rounding breaks no tie


def fences_of(X: np.ndarray, patients: PatientOfRow) -> np.ndarray:
    """(columns, 2): as far beyond the middle 90% as that is wide.

    Where many patients lie further out, they are no slips. The fence is then beyond all but the outermost few.
    """
    blends = blended_quantiles(X, patients)
    near = _beyond(*_quantiles(blends, 0.05, 0.95), blends)
    far = _beyond(blends[:, 1], blends[:, -2], blends)
    held_back = FEWEST_PATIENTS * np.c_[(blends < near[:, :1]).sum(axis=1), (blends > near[:, 1:]).sum(axis=1)]
    return np.where(held_back > MOST_SLIPS, far, near)


def _beyond(low: np.ndarray, high: np.ndarray, blends: np.ndarray) -> np.ndarray:
    reach = np.where(high > low, high - low, np.ptp(blends, axis=1))
    return np.c_[low - reach, high + reach]
