"""What looks wrong but is left as it is."""

import re
from collections.abc import Iterator

import numpy as np

from qohort.outcomes.outcome import Outcome
from qohort.tables.cells.column import FEW_VALUES
from qohort.tables.cells.tally import Tally
from qohort.tables.finding import Finding, option
from qohort.tables.names import words
from qohort.words import count

_NEVER_ZERO = re.compile(
    r"glucose|insulin|cholesterol|bmi|pressure|[sd]?bp|thickness|weight|height|creatinine|sodium|ha?emoglobin"
)


def oddities_of(name: str, tally: Tally) -> Iterator[Finding]:
    if (gaps := 1 - tally.filled / len(tally.codes)) > 0.5:
        message = f"{name!r} is missing in {gaps:.0%} of rows. {option('drop', name)} leaves it out."
        yield Finding("mostly missing", name, message)
    if tally.numbers is None or tally.different <= FEW_VALUES:
        return
    numbers = tally.numbers.repeat(tally.sizes)
    if numbers[0] == 0 and _zero_is_apart(name, rest := numbers[tally.sizes[0] :]):
        message = (
            f"{name!r} is 0 in {count(tally.sizes[0], 'row')}, apart from its other values. "
            f"If that means missing, add {option('missing', f'{name}=0')}."
        )
        yield Finding("zeros", name, message)
        numbers = rest
    if 0 < (outliers := _outliers(numbers)) <= max(3, 0.02 * len(numbers)):  # more are a group of their own
        message = f"{name!r} has {count(outliers, 'value')} far from the rest. Check for slips and units."
        yield Finding("outliers", name, message)
    scaled = numbers / np.abs(numbers).max()
    centred = scaled - scaled.mean()
    if abs(skew := np.mean(centred**2 * centred) / np.mean(centred**2) ** 1.5) > 2:
        yield Finding("skew", name, f"{name!r} is strongly skewed (skewness {skew:.1f}).")


def _zero_is_apart(name: str, rest: np.ndarray) -> bool:
    low, middle = rest[len(rest) // 100], rest[len(rest) // 2]
    return (low > 0.3 * middle and low > 2) or any(map(_NEVER_ZERO.fullmatch, words(name)))


def _outliers(numbers: np.ndarray) -> int:
    """Values far beyond the quartiles, on a log scale too, where long tails are at home."""

    def far(values: np.ndarray, spreads: float) -> np.ndarray:
        low = values[len(values) // 4]
        high = values[3 * len(values) // 4]
        reach = spreads * (high - low) if high > low else np.inf
        return (values < low - reach) | (values > high + reach)

    beyond = far(numbers, 5)
    if numbers[0] >= 0:
        positive = numbers > 0
        beyond[positive] &= far(np.log(numbers[positive]), 4)
    return int(beyond.sum())


def too_few_events(outcome: Outcome, features: int) -> Iterator[Finding]:
    if outcome.events is None:  # Riley's criteria speak for a measurement
        return
    sizes, labels = outcome.sizes, outcome.labels
    if (fewest := int(sizes.min())) < max(30, 10 * features):
        message = (
            f"The smallest class, {labels[int(sizes.argmin())]!r}, has {count(fewest, 'row')} for "
            f"{count(features, 'feature')}. With fewer than 30, or than 10 per feature, results are unstable."
        )
        yield Finding("few events", None, message)
