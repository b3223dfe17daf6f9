"""Values at which the outcome changes at a stroke, as it does between normal and very high troponin.

A smooth curve would spread such a change over the patients on both sides, so a column's scale is stretched there.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from qohort.features.knots import with_short_tails
from qohort.outcomes.classes import sought
from qohort.outcomes.groups import row_weights
from qohort.outcomes.privacy import PatientOfRow, blended_quantiles
from qohort.runtime.slicing import slices

WINDOWS = (25, 50, 100, 200)  # patients on either side
WIDEST_SHARE = 0.1  # of the rows. Over more of them, a steady rise would pass for a jump.
MOST_IN_A_COLUMN = 2
FALSE_JUMPS = 0.01  # at most so many are expected in a table of noise
_LUCK_OF_A_CUT = 3.0  # the log-likelihood that a step gains from being placed where it fits best
_CELLS_AT_ONCE = 1 << 16
_SAMPLE, _TAIL = 30_000, 5000


class Jump(NamedTuple):
    column: int
    below: float
    above: float


def find_jumps(X: np.ndarray, strata: np.ndarray, patients: PatientOfRow) -> list[Jump]:
    """Where the patients just below a value and those just above differ in outcome far beyond chance."""
    worth = row_weights(strata, patients).mean()
    windows = [round(size / worth) for size in WINDOWS if size / worth <= WIDEST_SHARE * len(X)]
    if not windows:
        return []
    # Among equal values, the file's order may follow the outcome.
    shuffle = np.random.default_rng(0).permutation(len(X))
    needed = 2 * np.log(X.shape[1] / FALSE_JUMPS)
    jumps = []
    for part in slices(X.shape[1], 1 + _CELLS_AT_ONCE // len(X)):
        searched = shuffle if len(X) <= _CELLS_AT_ONCE else _sample_and_tails(X[:, part.start], shuffle)
        order = searched[X[searched, part].T.argsort(axis=1, kind="stable")]
        values = np.take_along_axis(X[:, part].T, order, axis=1)
        # With its prior, so that a cut in a wide gap needs less evidence than one among many.
        evidence = worth * _contrasts(strata[order], windows) + 2 * _log_prior(values) - needed
        has_three_values = np.isfinite(evidence).sum(axis=1) > 1
        for column in np.flatnonzero((evidence.max(axis=1) > 0) & has_three_values).tolist():
            for rows in _around_peaks(evidence[column], windows[-1]):
                nearby, outcomes = values[column, rows], np.eye(strata.max() + 1)[strata[order[column, rows]]]
                cut = _likeliest_cut(nearby, outcomes, worth)
                if _is_sudden(outcomes, cut, worth):
                    jumps.append(_jump_after(nearby[cut], X, part.start + column, patients))
    return list(dict.fromkeys(jumps))


def _sample_and_tails(values: np.ndarray, shuffle: np.ndarray) -> np.ndarray:
    """The rows to search in one long column. A sample shows a jump among the many, and a far-off few are all there."""
    low, high = np.partition(values, (_TAIL, -_TAIL))[[_TAIL, -_TAIL]]
    is_searched = (values < low) | (values > high)
    is_searched[shuffle[:_SAMPLE]] = True
    return shuffle[is_searched[shuffle]]


def _log_prior(values: np.ndarray) -> np.ndarray:
    """Of a jump after each but the last of the ordered values: half by rank, and half by the width of the gap."""
    gaps = np.diff(with_short_tails(values, values), axis=1)
    shares = gaps / np.maximum(gaps.sum(axis=1, keepdims=True), 1e-300)
    return np.where(gaps > 0, np.log((shares + 1 / gaps.shape[1]) / 2), -np.inf)


def _contrasts(strata: np.ndarray, windows: list[int]) -> np.ndarray:
    """After each but the last of the ordered rows, the highest chi-square between the windows on its two sides."""
    highest = np.zeros((len(strata), strata.shape[1] - 1))
    for stratum in sought(strata.max() + 1):
        so_far = np.pad(np.cumsum(strata == stratum, axis=1), ((0, 0), (1, 0)))
        for size in windows:
            inside = so_far[:, size:] - so_far[:, :-size]
            before, after = inside[:, :-size], inside[:, size:]
            both = before + after
            chi_square = (after - before) ** 2 / np.maximum(both * (1 - both / (2 * size)), 1)
            cuts = highest[:, size - 1 : 1 - size]
            np.maximum(cuts, chi_square, out=cuts)
    return highest


def _around_peaks(evidence: np.ndarray, reach: int) -> list[slice]:
    evidence = evidence.copy()
    stretches: list[slice] = []
    while evidence.max() > 0 and len(stretches) < MOST_IN_A_COLUMN:
        peak = int(evidence.argmax())
        stretches.append(rows := slice(max(peak - reach, 0), peak + reach))
        evidence[rows] = 0
    return stretches


def _likeliest_cut(values: np.ndarray, members: np.ndarray, worth: float) -> int:
    """The last of the ordered rows before the jump. It is likelier to lie in a wide gap than in a narrow one."""
    below = members.cumsum(axis=0)[:-1]
    sides = (below, members.sum(axis=0) - below)
    log_likelihood = sum(xlogy(side, side / side.sum(axis=1, keepdims=True)).sum(axis=1) for side in sides)
    with np.errstate(divide="ignore"):
        log_prior = np.log(np.diff(values))
    return int(np.argmax(worth * log_likelihood + log_prior))


def _is_sudden(members: np.ndarray, cut: int, worth: float) -> bool:
    """Whether a step fits the ordered rows better than a ramp does. A curve can follow a steep rise unaided."""
    places = np.arange(len(members)) - cut - 0.5

    def log_likelihood(half_width: float) -> float:
        rise = np.clip(places / half_width, -1, 1)
        design = np.c_[np.ones(len(rise)), rise]
        shares = design @ np.linalg.lstsq(design, members)[0]
        return xlogy(members, shares.clip(0.01, 0.99)).sum()

    best_ramp = max(log_likelihood(size / worth) for size in WINDOWS[1:])
    return worth * (log_likelihood(0.5) - best_ramp) > _LUCK_OF_A_CUT


def _jump_after(value: float, X: np.ndarray, column: int, patients: PatientOfRow) -> Jump:
    values = X[:, column]
    sides = np.c_[np.where(values <= value, values, np.nan), np.where(values > value, values, np.nan)]
    (_, below), (above, _) = blended_quantiles(sides, patients, np.array([0, 1]))
    return Jump(column, below, above)
