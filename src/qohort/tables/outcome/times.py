"""The time from the start of follow-up to the event or to censoring, and the horizon."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qohort.errors import InputError
from qohort.outcomes.horizons import LEAST_AT_RISK, LEAST_EVENTS, require_usable_horizon, round_horizon
from qohort.outcomes.survival import TimeToEvent
from qohort.tables.cells.column import Column, infer_column, infer_kind, read_column
from qohort.tables.codebook import FollowUp
from qohort.tables.files.raw import RawTable
from qohort.tables.finding import Finding
from qohort.tables.names import words
from qohort.words import count, duration

DAYS_IN = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
MAYBE_ANOTHER_UNIT, ANOTHER_UNIT = 3.0, 6.0  # times as long

_UNITS = {word: unit for unit in DAYS_IN for word in (unit, unit[:-1])}
_UNITS |= {"hrs": "hours", "wks": "weeks", "mos": "months", "yr": "years", "yrs": "years"}
_LEAST_SERIAL = 10_000  # a spreadsheet's number for a day in 1927


class Times(NamedTuple):
    values: np.ndarray
    unit: str


def read_times(table: RawTable, names: Sequence[str], rows: np.ndarray, unit: str = "") -> Times:
    """From a column of durations, or a start and an end date. `rows` are their numbers in the file."""
    if len(names) == 1:
        times = _durations(table, names[0], unit)
    else:
        start, end = (_dates(table, name) for name in names)
        times = Times(end - start, "days")
    what = f"time in {names[0]!r}" if len(names) == 1 else f"date in {names[0]!r} or {names[1]!r}"
    if (missing := ~np.isfinite(times.values)).any():
        raise InputError(
            f"There is no {what} for {count(missing.sum(), 'row')}, such as row {rows[missing][0]:,}: it is missing, "
            "unreadable or a code such as 999. Someone without the event needs the time when they were last seen. "
            "Fill it in, or remove those rows."
        )
    if (negative := times.values < 0).any():
        problem = f"{names[0]!r} is negative" if len(names) == 1 else f"{names[1]!r} is before {names[0]!r}"
        raise InputError(
            f"{problem} in {count(negative.sum(), 'row')}, such as row {rows[negative][0]:,}. Follow-up cannot have a "
            f"negative length. Correct it{'' if len(names) == 1 else ', or give --time the start first'}."
        )
    return times


def _durations(table: RawTable, name: str, unit: str) -> Times:
    parsed = table.parsed[name]
    if infer_kind(parsed) == "date":
        raise InputError(f"{name!r} holds dates. Give --time a start and an end, as in --time START,END.")
    column = infer_column(parsed, "number")
    values = read_column(column, parsed)[0].to_numpy(float)
    if "age" in words(name) and np.fmin.reduce(values) > np.fmax.reduce(values) / 8:
        raise InputError(
            f"{name!r} looks like an age, but nobody was followed from birth. Give --time the time since entry."
        )
    return Times(values, _unit_in(column.unit, unit, name, table.labels.get(name, "")))


def _unit_in(*texts: str) -> str:
    """From the first text that names just one. In "os_5yr_months" the years belong to the number."""
    for text in texts:
        pairs = pairwise(["", *re.findall(r"\d+|[^\W\d]+", " ".join(words(text)))])
        if len(units := {_UNITS[word] for before, word in pairs if word in _UNITS and not before.isdigit()}) == 1:
            return units.pop()
    return ""


def _dates(table: RawTable, name: str) -> np.ndarray:
    parsed = table.parsed[name]
    if infer_kind(parsed) != "date":
        numbers = parsed.numbers().values
        if not np.fmin.reduce(numbers, initial=np.inf) >= _LEAST_SERIAL or np.isnan(numbers).all():
            raise InputError(
                f"{name!r} holds no dates. Give --time two columns of dates, or one of durations from entry."
            )
    return read_column(Column(name, "date"), parsed)[0].to_numpy(float)


def follow_up_of(outcome: TimeToEvent, horizon: float | None) -> tuple[FollowUp, list[Finding]]:
    """From the rows that models learn from."""
    outcome = outcome.at(round_horizon(outcome) if horizon is None else float(horizon))
    require_usable_horizon(outcome, LEAST_AT_RISK, LEAST_EVENTS)
    follow_up = FollowUp(outcome.horizon, outcome.unit, _long_time(outcome.times))
    message = (
        f"Risks are by {duration(outcome.horizon, outcome.unit)}. This horizon was chosen as a round time at which "
        f"{count(outcome.is_at_risk.sum(), 'row')} were still at risk. --horizon sets another."
    )
    return follow_up, [Finding("horizon", None, message)] if horizon is None else []


def _long_time(times: np.ndarray) -> float:
    return float(f"{np.quantile(times, 0.9):.2g}")


def in_unit_of(follow_up: FollowUp, times: Times) -> tuple[np.ndarray, list[Finding]]:
    """Another cohort's times, as the model has them."""
    if times.unit and follow_up.unit and times.unit != follow_up.unit:
        message = f"Times were converted from {times.unit} to the model's {follow_up.unit}."
        return times.values * DAYS_IN[times.unit] / DAYS_IN[follow_up.unit], [Finding("horizon", None, message)]
    if times.unit and follow_up.unit:
        return times.values, []
    factor = np.quantile(times.values, 0.9) / max(follow_up.long_time, follow_up.horizon)
    if factor >= ANOTHER_UNIT:
        raise InputError(
            f"Follow-up here is about {factor:,.0f} times as long as in training, so it seems to be in another unit. "
            f"Convert it to that of the training table, in which the horizon is {follow_up.horizon:g}. If the unit is "
            "the same, censor follow-up at the horizon."
        )
    message = f"Check the unit of time first: follow-up is {factor:.2g} times as long as in training."
    is_unlike = max(factor, 1 / max(factor, 1e-9)) >= MAYBE_ANOTHER_UNIT
    return times.values, [Finding("horizon", None, message)] if is_unlike else []
