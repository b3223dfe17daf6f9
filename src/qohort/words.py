"""Numbers and lists as a reader sees them, in messages, the report and the terminal alike."""

import math
from collections.abc import Iterable
from typing import Protocol

UNDEFINED = "–"
SIGNIFICANT = -1
"""In place of a number of decimals, for a figure in the user's own unit: three significant digits."""


class Estimate(Protocol):
    @property
    def estimate(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


def is_known(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def number(value: float | None, digits: int = 3, sign: str = "") -> str:
    if value is None or not is_known(value):
        return UNDEFINED
    if digits == SIGNIFICANT:
        digits = max(2 - math.floor(math.log10(abs(value) or 1)), 0)
    return format(value, f"{sign}z.{digits}f" if abs(value) < 100 else f"{sign}.0f").replace("-", "−")


def measured(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def duration(time: float, unit: str) -> str:
    """`unit` is a plural such as "days", or empty where it is not known."""
    if not unit:
        return f"time {time:g}"
    return f"{time:g} {unit.removesuffix('s') if time == 1 else unit}"


def span(low: float | None, high: float | None, digits: int = 3, sign: str = "") -> str:
    if not is_known(low):
        return "no interval"
    return f"{number(low, digits, sign)} to {number(high, digits, sign)}"


def with_span(figure: Estimate, digits: int = 3, sign: str = "") -> str:
    if not is_known(figure.estimate):
        return UNDEFINED
    return f"{number(figure.estimate, digits, sign)} ({span(figure.low, figure.high, digits, sign)})"


def p_value(p: float) -> str:
    if p < 0.001:
        return "< 0.001"
    return f"= {p:.3f}" if p < 0.1 else f"= {p:.2f}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listing(names: Iterable[str], most: int = 12) -> str:
    every = list(names)
    *others, last = every if len(every) <= most else [*every[: most - 1], f"{len(every) - most + 1:,} more"]
    return f"{', '.join(others)} and {last}" if others else last
