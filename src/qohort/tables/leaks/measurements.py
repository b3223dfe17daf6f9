"""Columns that give a measurement or a time away: in another unit, in bands, or as two that it was worked out from."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations

import numpy as np
from scipy.stats import rankdata

from qohort.outcomes.survival import CENSORED, EVENT
from qohort.tables.cells.tally import Tally
from qohort.tables.leaks import naming
from qohort.tables.leaks.evidence import Leak

# Rank correlations. The same test on an earlier day, which is a fair predictor, seldom passes 0.95.
COPY, STRONG = 0.98, 0.9
GROWS_WITH_TIME = 0.65
FEWEST_ROWS = 30
MOST_BANDS = 12
MOST_PAIRED = 60
LEFT_OVER = 0.001  # the share of the variance that rounding may leave unexplained


def copies_of_measurement(tallies: Mapping[str, Tally], y: np.ndarray, what: str) -> dict[str, Leak]:
    if len(y) < FEWEST_ROWS or not np.ptp(y):
        return {}
    ranks = rankdata(y)
    found = {name: leak for name, tally in tallies.items() if (leak := _alone(name, tally, y, ranks, what))}
    rest = {name: own for name, own in tallies.items() if name not in found or found[name].kind == "strong"}
    return found | _in_pairs(rest, y, _determine, f"gives {what} almost exactly")


def copies_of_time(tallies: Mapping[str, Tally], times: np.ndarray, causes: np.ndarray) -> dict[str, Leak]:
    """The time of censoring follows the date of entry, which is no leak. So the time of the event has to follow too."""
    ended, censored = np.flatnonzero(causes == EVENT), np.flatnonzero(causes == CENSORED)
    found = copies_of_measurement({name: own[ended] for name, own in tallies.items()}, times[ended], "the time")
    found = {name: leak for name, leak in found.items() if leak.kind != "strong"}
    for name, tally in tallies.items():
        if name not in found and tally.numbers is not None and not _is_earlier(name):
            of_ended, of_censored = (_correlation(tally.values[rows], times[rows]) for rows in (ended, censored))
            if of_ended >= STRONG or (of_ended >= GROWS_WITH_TIME and of_censored >= GROWS_WITH_TIME):
                found[name] = Leak("suspect", "it grows with the time of follow-up, as a count of visits does")
    rest = {name: own for name, own in tallies.items() if name not in found}
    return _in_pairs(rest, times, _differ_by, "gives the time, as a start and an end do") | found


def _is_earlier(name: str) -> bool:
    """A score may be of any time here, as the outcome may be one."""
    return naming.named_as_start(re.sub("(?i)score", "", name)) or bool(re.search(r"[_ .](t|v)?0$", name.lower()))


def _correlation(values: np.ndarray, y: np.ndarray) -> float:
    """By rank, and 0 where the rows are too few to tell."""
    known = ~np.isnan(values)
    if known.sum() < FEWEST_ROWS or not (np.ptp(values[known]) and np.ptp(y[known])):
        return 0.0
    return float(np.corrcoef(rankdata(values[known]), rankdata(y[known]))[0, 1])


def _alone(name: str, tally: Tally, y: np.ndarray, ranks: np.ndarray, what: str) -> Leak | None:
    known = tally.codes >= 0
    # By chance, the lowest rows would have held so many values.
    if known.any() and known.mean() * (ranks < np.quantile(ranks[known], 0.01)).sum() > 15 + 0.03 * known.sum():
        return Leak("suspect", f"it is filled in only where {what} is high")
    if _are_bands(known.astype(int), ranks):
        return Leak("leak", f"being filled in tells whether {what} is high")
    if known.sum() < FEWEST_ROWS or tally.different < 2:
        return None
    if tally.different <= MOST_BANDS and _are_bands(tally.codes[known], ranks[known]):
        return Leak("leak", f"its values are bands of {what}")
    if tally.numbers is None:
        return None
    values = tally.values
    if (values == y).mean() > 0.4 + 2 * (np.roll(values, len(y) // 2) == y).mean() and not _is_earlier(name):
        return Leak("suspect", f"it often equals {what}")
    correlation = _correlation(values, y)
    measure = f"a rank correlation of {correlation:.2f}"
    if abs(correlation) >= COPY and not _is_earlier(name):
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


def _in_pairs(
    tallies: Mapping[str, Tally], y: np.ndarray, test: Callable[[np.ndarray], bool], what: str
) -> dict[str, Leak]:
    """Where one of the two is named as coming first, only the other goes."""
    found = {}
    for pair in _pairs({name: own for name, own in tallies.items() if own.numbers is not None}, y, test):
        for own, other in (pair, pair[::-1]):
            if _is_earlier(other) or not _is_earlier(own):
                partner = None if _is_earlier(other) and not _is_earlier(own) else other
                found[own] = Leak("suspect", f"together with {other!r} it {what}", partner=partner)
    return found


def _pairs(
    tallies: Mapping[str, Tally], y: np.ndarray, test: Callable[[np.ndarray], bool]
) -> Iterator[tuple[str, str]]:
    names = list(tallies)[:MOST_PAIRED]
    sample = slice(None, None, 1 + len(y) // 2000)
    table = np.column_stack([*(tallies[name].values[sample] for name in names), y[sample]])
    for first, second in combinations(range(len(names)), 2):
        values = table[:, [first, second, -1]]
        if _are_usable(values := values[np.isfinite(values).all(axis=1)]) and test(values):
            yield names[first], names[second]


def _are_usable(values: np.ndarray) -> bool:
    return len(values) >= FEWEST_ROWS and bool(np.ptp(values, axis=0).all())


def _unexplained(values: np.ndarray) -> tuple[float, float]:
    """The share of the third column's variance that the first two leave, and that the better of them alone does."""
    (_, between, first), (_, _, second), _ = np.corrcoef(values.T)
    together = (first**2 + second**2 - 2 * first * second * between) / max(1 - between**2, 1e-12)
    return 1 - together, 1 - max(first**2, second**2)


def _determine(values: np.ndarray) -> bool:
    """As a sum or difference, as two days do a stay, or as a product or ratio, as in a body mass index."""
    scales = [values, np.log(values)] if values.min() > 0 else [values]
    return any(together < min(LEFT_OVER, alone / 20) for together, alone in map(_unexplained, scales))


def _differ_by(values: np.ndarray) -> bool:
    """Roughly, since a start and an end are often in whole years. No fair predictors tell a time so well."""
    difference = values[:, 1] - values[:, 0]
    if not np.ptp(difference) or min((difference < 0).mean(), (difference > 0).mean()) > 0.01:
        return False
    return bool(1 - np.corrcoef(difference, values[:, 2])[0, 1] ** 2 < min(0.35, _unexplained(values)[1] / 2))
