"""Columns that give the outcome away."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import gammaln

from qohort.tables.names import words
from qohort.tables.outcome import Outcome

# Agreement is the mean, over the classes, of the share of rows that a rule on one column gets right.
# Strong honest markers, such as a tumour's perimeter or haemoglobin in kidney disease, reach about 0.93.
COPY_IF_CODED = 0.95
COPY_IF_MEASURED = 0.98
SUSPECT = 0.90

_FOLLOW_UP = (
    r"follow(?:ed)?(?:up)?|fup?|fol|surv(?:ival|ived)?|os|[pdre]fs|dss|tte|event|death|died|censor(?:ing|ed)?"
    r"|obs(?:ervation|erved)?|lastcontact|relapse|recurrence|progression|outcome|atrisk|alive"
)
_TIME = r"time|duration|length|len|period|days?|weeks?|months?|mos?|years?|yrs?"
_FILLER = r"to|of|in|until|till|the|or|last|total|overall|free|disease|study|n|num|t|d"
_ONLY_THOSE = re.compile(rf"(?:{_FOLLOW_UP}|{_TIME}|{_FILLER})+")
_NAMES_NO_MORE = re.compile(r"follow(?:up)?|fup?|survival|overallsurvival|os|[pdre]fs|tte|t")


@dataclass(frozen=True)
class Leak:
    reason: str
    certain: bool  # if not, the column is only a suspect


def find_leak(name: str, values: pd.Series, outcome: Outcome) -> Leak | None:
    is_category = isinstance(values.dtype, pd.CategoricalDtype)
    numbers = (values.cat.codes.where(values.notna()) if is_category else values).to_numpy(float)
    leaks = [
        _by_being_missing(np.isnan(numbers), outcome.codes),
        _by_value(numbers, is_category, outcome.codes),
        _follow_up(numbers, outcome) if not is_category and named_as_follow_up(name) else None,
    ]
    return max(filter(None, leaks), key=lambda leak: leak.certain, default=None)


def named_as_follow_up(name: str) -> bool:
    """True of "time" and "days_to_death"; not of "prothrombin time" or "years of diabetes"."""
    joined = "".join(word for word in words(name) if not word.isdigit())[:60]
    if _NAMES_NO_MORE.fullmatch(joined) or (
        re.search("followup|survival", joined) and re.search(_TIME, joined)
    ):
        return True
    if re.fullmatch(r"(?:disease)?duration(?:ofdisease)?|.*disease(?!free).*|day|week|month|year", joined):
        return joined == "duration"
    return bool(re.search(_TIME, joined) and _ONLY_THOSE.fullmatch(joined)) or joined.startswith(
        ("timeto", "daysto")
    )


def _follow_up(numbers: np.ndarray, outcome: Outcome) -> Leak | None:
    known = np.isfinite(numbers)
    ranks, codes = pd.Series(numbers[known]).rank().to_numpy(), outcome.codes[known]
    for event in [1] if outcome.event_is_positive else range(len(outcome.classes)):
        cases, others = int((codes == event).sum()), int((codes != event).sum())
        if cases and others:
            shorter = 1 - (ranks[codes == event].mean() - (cases + 1) / 2) / others
            by_chance = np.sqrt((cases + others + 1) / (12 * cases * others))
            if shorter - 0.5 > min(0.1, 1.645 * by_chance):
                reason = f"follow-up time, which the event cuts short (AUROC {shorter:.2f} alone)"
                return Leak(reason, certain=True)
    return Leak("named like follow-up time, though it is not shorter in those with the event", certain=False)


def _by_being_missing(missing: np.ndarray, codes: np.ndarray) -> Leak | None:
    if not missing.any():
        return None
    table = _cross(missing.astype(int), codes)
    leak = _judge(table, COPY_IF_CODED, "whether it is missing")
    filled, sizes = table[0], table.sum(axis=0)
    if (
        not leak
        and np.count_nonzero(filled) == 1
        and (sizes[filled.argmax()] / sizes.sum()) ** filled.sum() < 1e-6
    ):
        return Leak("filled in for one class of the outcome only", certain=False)
    return leak


def _by_value(numbers: np.ndarray, is_category: bool, codes: np.ndarray) -> Leak | None:
    known = np.isfinite(numbers)
    everyone = np.bincount(codes)
    if (np.bincount(codes[known], minlength=len(everyone)) < np.minimum(10, 0.8 * everyone)).any():
        return None
    _, ranks = np.unique(numbers[known], return_inverse=True)
    table = _cross(ranks, codes[known])
    if is_category or len(table) <= 2 * len(everyone):
        seen_again = table.sum(axis=1) > 1  # a category of one row agrees with any outcome
        return (
            _judge(table[seen_again], COPY_IF_CODED, "its value") if seen_again[ranks].mean() > 0.8 else None
        )
    if len(table) <= min(20, len(ranks) / 10) and (leak := _judge(table, COPY_IF_MEASURED, "its value")):
        return leak
    return _judge(_cut(table), COPY_IF_MEASURED, "its value")


def _cross(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Counts of rows, by value and class."""
    classes = codes.max() + 1
    return np.bincount(values * classes + codes, minlength=(values.max() + 1) * classes).reshape(-1, classes)


def _cut(table: np.ndarray) -> np.ndarray:
    """Merge ordered values into one range per class, cutting where neighbouring classes part best."""
    below = table.cumsum(axis=0) / table.sum(axis=0)
    order = np.argsort(-below.sum(axis=0))
    cuts = (below[:-1, order[:-1]] - below[:-1, order[1:]]).argmax(axis=0) + 1
    return np.add.reduceat(table, np.unique([0, *cuts]))


def _judge(table: np.ndarray, copy_from: float, what: str) -> Leak | None:
    """How well the class can be told from the rows of a table of counts."""
    sizes = table.sum(axis=0)
    if len(table) < 2 or not sizes.all():
        return None
    if (
        len(table) == 2 < len(sizes)
        and (np.count_nonzero(table, axis=0) == 1).all()
        and table.sum(axis=1).min() >= 5
    ):
        return Leak(f"a copy of the outcome: {what} parts the classes without fail", certain=True)
    shares = table / sizes
    agreement = shares.max(axis=1).sum() / len(sizes)
    if agreement < SUSPECT:
        return None
    # A test for a rare disease can find every case and still raise more false alarms than a copy would.
    mistakes = table.sum() - table.max(axis=1).sum()
    precise = mistakes <= 0.25 * (sizes.sum() - sizes.max())
    orderings = gammaln(sizes.sum() + 1) - gammaln(sizes + 1).sum()
    beyond_chance = orderings > np.log(1e6 if copy_from == COPY_IF_MEASURED else 100)
    if agreement >= copy_from and precise and beyond_chance:
        return Leak(
            f"a near copy of the outcome: {what} gives the class in {agreement:.0%} of rows", certain=True
        )
    return Leak(
        f"close to the outcome: {what} alone gives the class in {agreement:.0%} of rows", certain=False
    )
