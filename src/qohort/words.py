"""Numbers and lists as a reader sees them, in messages, the report and the terminal alike."""

from collections.abc import Iterable, Mapping

UNDEFINED = "–"


def number(value: float | None, digits: int = 3, sign: str = "") -> str:
    if value is None:
        return UNDEFINED
    return format(value, f"{sign}z.{digits}f" if abs(value) < 100 else f"{sign}.0f").replace("-", "−")


def measured(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def span(interval: Mapping, digits: int = 3, sign: str = "") -> str:
    if interval["low"] is None:
        return "no interval"
    return f"{number(interval['low'], digits, sign)} to {number(interval['high'], digits, sign)}"


def with_span(interval: Mapping, digits: int = 3, sign: str = "") -> str:
    if interval["estimate"] is None:
        return UNDEFINED
    return f"{number(interval['estimate'], digits, sign)} ({span(interval, digits, sign)})"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}" if p < 0.1 else f"= {p:.2f}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listing(names: Iterable[str], most: int = 12) -> str:
    every = list(names)
    *others, last = every if len(every) <= most else [*every[: most - 1], f"{len(every) - most + 1:,} more"]
    return f"{', '.join(others)} and {last}" if others else last
