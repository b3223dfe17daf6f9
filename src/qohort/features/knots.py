"""Where a column's scale bends or ends. Each place is a blend of several patients, so a model can be shared."""

import numpy as np

from qohort.outcomes.privacy import FEWEST_PATIENTS, PatientOfRow, blended_quantiles, ends_from

N_KNOTS = 17
MOST_AT_THE_MIDDLE = 0.25
MOST_SLIPS = 25


def knots_and_levels(X: np.ndarray, patients: PatientOfRow, share: float) -> tuple[np.ndarray, np.ndarray]:
    """(columns, knots) of each. Levels run from 0 to 1, by `share` of the rank and the rest of the value."""
    blends = blended_quantiles(X, patients)
    ends = ends_from(X, blends)
    blends = _with_a_thin_middle(blends)
    places = np.linspace(0, blends.shape[1] - 1, min(N_KNOTS, blends.shape[1])).round().astype(int)
    knots = blends[:, places]
    ranks = [
        own.searchsorted(at, "left") + own.searchsorted(at, "right") for own, at in zip(blends, knots, strict=True)
    ]
    knots[:, [0, -1]] = ends
    values = with_short_tails(knots, blends)
    return knots, share * _unit_range(np.array(ranks)) + (1 - share) * _unit_range(values)


def _with_a_thin_middle(blends: np.ndarray) -> np.ndarray:
    """Many gaps that were filled with the median would take up the ranks, and crowd the measured values."""
    middle = _quantiles(blends, 0.5).T
    is_middle = (blends == middle) & (middle > blends[:, :1]) & (middle < blends[:, -1:])
    for column in np.flatnonzero(is_middle.mean(axis=1) > MOST_AT_THE_MIDDLE):
        others = blends[column, ~is_middle[column]]
        thinned = np.sort(np.r_[others, middle[column].repeat(1 + len(others) // N_KNOTS)])
        blends[column] = thinned[np.arange(blends.shape[1]) * len(thinned) // blends.shape[1]]
    return blends


def with_short_tails(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Straight over the middle 90% of each `ordered` row and logarithmic far beyond, so outliers crowd no others."""
    low, middle, high = _quantiles(ordered, 0.05, 0.5, 0.95)[..., None]
    width = np.where(high > low, high - low, np.ptp(ordered, axis=1, keepdims=True))
    return np.arcsinh((values - middle) / np.where(width > 0, width, 1))


def _quantiles(ordered: np.ndarray, *shares: float) -> np.ndarray:
    return ordered.T[[round(share * (ordered.shape[1] - 1)) for share in shares]]


def _unit_range(increasing: np.ndarray) -> np.ndarray:
    above = increasing - increasing[:, :1]
    return above / np.where(above[:, -1:] > 0, above[:, -1:], 1)


def edges_of(X: np.ndarray, patients: PatientOfRow, most: int) -> np.ndarray:
    """(columns, edges) between bins, which get narrower towards the ends so that a far-off few have their own."""
    blends = blended_quantiles(X, patients)
    if blends.shape[1] > most:
        shares = (1 - np.cos(np.linspace(0, np.pi, most))) / 2
        blends = blends[:, np.unique(np.rint(shares * (blends.shape[1] - 1)).astype(int))]
    return blends[:, :-1] / 2 + blends[:, 1:] / 2


def fences_of(X: np.ndarray, patients: PatientOfRow) -> np.ndarray:
    """(columns, 2): as far beyond the middle 90% as that is wide.

    Where many patients lie further out, they are no slips. The fence is then beyond all but the outermost few.
    """
    blends = blended_quantiles(X, patients)
    low, high = _quantiles(blends, 0.05, 0.95)
    near = _beyond(low, high, blends)
    far = _beyond(blends[:, 1], blends[:, -2], blends)
    held_back = FEWEST_PATIENTS * np.c_[(blends < near[:, :1]).sum(axis=1), (blends > near[:, 1:]).sum(axis=1)]
    return np.where(held_back > MOST_SLIPS, far, near)


def _beyond(low: np.ndarray, high: np.ndarray, blends: np.ndarray) -> np.ndarray:
    reach = np.where(high > low, high - low, np.ptp(blends, axis=1))
    return np.c_[low - reach, high + reach]
