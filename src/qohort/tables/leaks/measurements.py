"""Columns that give a measurement away: in another unit, in bands, or as the two that it was worked out from."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
from scipy.stats import rankdata

from qohort.tables.cells.tally import Tally
from qohort.tables.leaks.evidence import Leak

# Rank correlations. The same test on an earlier day, which is a fair predictor, seldom passes 0.95.
COPY, STRONG = 0.98, 0.9
FEWEST_ROWS = 30
MOST_BANDS = 12
MOST_PAIRED = 60
LEFT_OVER = 0.005  # the share of the variance that rounding may leave unexplained


def copies_of_measurement(tallies: Mapping[str, Tally], y: np.ndarray, what: str) -> dict[str, Leak]:
    if len(y) < FEWEST_ROWS or not np.ptp(y):
        return {}
    ranks = rankdata(y)
    found = {name: leak for name, tally in tallies.items() if (leak := _alone(tally, ranks, what))}
    is_out = {name for name, leak in found.items() if leak.kind == "leak"}
    rest = {name: own for name, own in tallies.items() if own.numbers is not None and name not in is_out}
    return found | _in_pairs(dict(list(rest.items())[:MOST_PAIRED]), y, what)


def _alone(tally: Tally, ranks: np.ndarray, what: str) -> Leak | None:
    known = tally.codes >= 0
    if _are_bands(known.astype(int), ranks):
        return Leak("leak", f"being filled in tells whether {what} is high")
    if known.sum() < FEWEST_ROWS or tally.different < 2 or not np.ptp(ranks[known]):
        return None
    if tally.different <= MOST_BANDS and _are_bands(tally.codes[known], ranks[known]):
        return Leak("leak", f"its values are bands of {what}")
    if tally.numbers is None:
        return None
    correlation = np.corrcoef(tally.ranks[known], rankdata(ranks[known]))[0, 1]
    measure = f"a rank correlation of {correlation:.2f}"
    if abs(correlation) >= COPY:
        return Leak("leak", f"a near copy of {what} ({measure})")
    return Leak("strong", f"close to {what} ({measure})") if abs(correlation) >= STRONG else None


def _are_bands(codes: np.ndarray, ranks: np.ndarray) -> bool:
    """Whether the groups take turns along the ranks, but for a few slips."""
    sizes = np.bincount(codes)
    outside_the_largest = len(codes) - sizes.max()
    if outside_the_largest < 8:
        return False
    means = np.bincount(codes, ranks) / np.maximum(sizes, 1)
    in_turn = codes[np.argsort(means[codes], kind="stable")]
    found = codes[np.lexsort((np.random.default_rng(0).random(len(codes)), ranks))]  # ties in no telling order
    return bool((in_turn != found).sum() <= 0.02 * outside_the_largest)


def _in_pairs(tallies: Mapping[str, Tally], y: np.ndarray, what: str) -> dict[str, Leak]:
    """A sum or difference, as a stay is of two days, or on a log scale a product or ratio, as a body mass index is."""
    if len(tallies) < 2:
        return {}
    names, found = list(tallies), {}
    table = np.column_stack([*(tally.values for tally in tallies.values()), y])[:: 1 + len(y) // 2000]
    with np.errstate(divide="ignore", invalid="ignore"):
        scales = table, np.log(np.where(table > 0, table, np.nan))
    for values in scales:
        is_usable = np.isfinite(values).mean(axis=0) > 0.5
        for first, second in combinations(np.flatnonzero(is_usable[:-1] & is_usable[-1]).tolist(), 2):
            if _determine(values[:, [first, second, -1]]):
                for own, other in ((first, second), (second, first)):
                    reason = f"together with {names[other]!r} it gives {what} almost exactly"
                    found[names[own]] = Leak("suspect", reason, partner=names[other])
    return found


def _determine(values: np.ndarray) -> bool:
    """Whether the first two columns give the third, as neither does alone."""
    values = values[np.isfinite(values).all(axis=1)]
    if len(values) < FEWEST_ROWS or not np.ptp(values, axis=0).all():
        return False
    (_, between, first), (_, _, second), _ = np.corrcoef(values.T)
    together = (first**2 + second**2 - 2 * first * second * between) / max(1 - between**2, 1e-12)
    return bool(1 - together < min(LEFT_OVER, (1 - max(first**2, second**2)) / 20))
