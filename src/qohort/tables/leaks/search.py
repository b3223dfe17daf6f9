"""Every test for a leak, on every column, with the surest reason for each."""

from collections.abc import Mapping

import numpy as np

from qohort.outcomes.continuous import Continuous
from qohort.outcomes.groups import row_weights
from qohort.outcomes.outcome import Outcome
from qohort.outcomes.privacy import are_enough
from qohort.outcomes.survival import EVENT, TimeToEvent
from qohort.tables.cells.tally import Tally
from qohort.tables.finding import LEAKS
from qohort.tables.leaks import naming
from qohort.tables.leaks.copies import copies_of_outcome
from qohort.tables.leaks.evidence import Evidence, Leak
from qohort.tables.leaks.follow_up import follow_up_times
from qohort.tables.leaks.measurements import copies_of_measurement, copies_of_time
from qohort.tables.leaks.pairs import settling_pairs
from qohort.tables.leaks.settling import settles_outcome
from qohort.tables.leaks.siblings import other_end_points
from qohort.tables.outcome.target import Target

ENOUGH_ROWS, ENOUGH_OF_A_CLASS = 50_000, 1000
MOST_SETTLING = 4


def find_leaks(
    tallies: Mapping[str, Tally],
    labels: Mapping[str, str],
    time: str | None,
    target: Target,
    outcome: Outcome,
    audited: np.ndarray,
    patients: np.ndarray | None,
) -> dict[str, Leak]:
    """In the `audited` rows, or on a long table in an even sample of them. The user may name a follow-up `time`."""
    rows = np.flatnonzero(audited)
    classes = _classes(outcome[rows])
    if (step := min(len(rows) // ENOUGH_ROWS, np.bincount(classes).min() // ENOUGH_OF_A_CLASS)) > 1:
        sample = np.sort(np.random.default_rng(0).choice(len(rows), len(rows) // step, replace=False))
        rows, classes = rows[sample], classes[sample]
    worth = float(row_weights(classes, None if patients is None else patients[rows]).mean())
    searched = dict(tallies)
    if isinstance(outcome, TimeToEvent):
        searched[str(time)] = Tally.of_numbers(outcome.times)
    columns = {
        name: Evidence(name, labels.get(name, ""), tally if len(rows) == len(audited) else tally[rows], classes, worth)
        for name, tally in searched.items()
    }
    columns = {name: column for name, column in columns.items() if column.tally.filled}
    if isinstance(outcome, Continuous):
        leaks = copies_of_measurement({name: c.tally for name, c in columns.items()}, outcome.y[rows], "the outcome")
        _add(leaks, _named(columns, target.name))
        times = (
            name for name, c in columns.items() if naming.named_as_follow_up(name, "") and c.is_measured and c.p < 0.01
        )
        _add(leaks, dict.fromkeys(times, Leak("suspect", "named like follow-up time, and it goes with the outcome")))
    else:
        leaks = _against_classes(columns, time, target, classes)
    if isinstance(outcome, TimeToEvent):
        rest = {name: column.tally for name, column in columns.items() if not _is_out(leaks, name)}
        _add(leaks, copies_of_time(rest, outcome.times[rows], outcome.causes[rows]))
    return {name: leaks[name] for name in tallies if name in leaks}


def _classes(outcome: Outcome) -> np.ndarray:
    """Of a time to event, how follow-up ended, unless it nearly always ended in the same way."""
    if isinstance(outcome, TimeToEvent):
        for classes in (np.minimum(outcome.causes, EVENT + 1), (outcome.causes == EVENT).astype(int)):
            if are_enough(np.bincount(classes, minlength=2)).all():
                return classes
    return outcome.strata


def _against_classes(
    columns: Mapping[str, Evidence], time: str | None, target: Target, classes: np.ndarray
) -> dict[str, Leak]:
    events = [1] if target.event_is_positive else list(range(len(target.classes)))
    leaks = follow_up_times(columns, target.name, events)
    if time is not None and time in columns and columns[time].is_ordered:
        _add(leaks, {time: Leak("leak", "follow-up time", is_time=True)})
    _add(leaks, other_end_points(columns, [name for name in leaks if _is_out(leaks, name)]))
    # Among several large classes one is often plainly distinct, and many measurements set it apart.
    has_large_third = np.sort(np.bincount(classes))[-2:].sum() < 0.8 * len(classes)
    _add(leaks, _copies(columns, has_large_third))
    n_markers = sum(leak.kind == "strong" and columns[name].is_measured for name, leak in leaks.items())
    _add(leaks, _settling({name: c for name, c in columns.items() if not _is_out(leaks, name)}, n_markers))
    _add(leaks, _named(columns, target.name))
    rest = [column for name, column in columns.items() if not _is_out(leaks, name)]
    _add(leaks, settling_pairs(rest, fewest_classes=2 if has_large_third else 1))
    return leaks


def _add(leaks: dict[str, Leak], found: Mapping[str, Leak]) -> None:
    for name, leak in found.items():
        if name not in leaks or (not _is_out(leaks, name) and leak.kind in LEAKS):
            leaks[name] = leak


def _is_out(leaks: Mapping[str, Leak], name: str) -> bool:
    return name in leaks and leaks[name].kind in LEAKS


def _copies(columns: Mapping[str, Evidence], has_large_third: bool) -> dict[str, Leak]:
    by_class = {name: leaks for name, column in columns.items() if (leaks := copies_of_outcome(column))}
    found = {name: leaks[0] for name, leaks in by_class.items()}
    of_one_class = [
        name
        for name, leaks in by_class.items()
        if columns[name].is_measured and sum(leak.kind == "leak" for leak in leaks) == 1
    ]
    if has_large_third and len(of_one_class) > 1:
        found |= dict.fromkeys(of_one_class, Leak("strong", "one of several measurements that set a class apart"))
    return found


def _named(columns: Mapping[str, Evidence], target: str) -> dict[str, Leak]:
    found = {}
    for name, column in columns.items():
        if column.p >= 0.01 or _holds_risks(column):
            continue
        if naming.named_after(name, target):
            found[name] = Leak("suspect", "named after the outcome, and it goes with it")
        elif naming.named_as_end_point(name) or naming.named_as_end_point(column.label):
            found[name] = Leak("suspect", "named like another end point, and it goes with the outcome")
        elif naming.named_as_later(name) and column.p < 1e-4:
            found[name] = Leak("suspect", "named like something recorded later, and it goes with the outcome")
    return found


def _holds_risks(column: Evidence) -> bool:
    """A prognosis may be named after what it predicts."""
    numbers = column.tally.numbers
    are_shares = column.is_measured and numbers is not None and numbers[0] >= 0 and numbers[-1] <= 1
    return are_shares or not {"risk", "probability", "prob", "expected"}.isdisjoint(naming.letters(column.name))


def _settling(columns: Mapping[str, Evidence], n_markers: int) -> dict[str, Leak]:
    """Where many signs rule the disease in, and measurements nearly do, the controls were healthy and all is honest.

    Without such measurements, the signs are more likely the parts of a composite outcome.
    """
    level = 1e-4 / max(len(columns), 10)
    found = {name: leak for name, column in columns.items() if (leak := settles_outcome(column, level))}
    signs = [name for name, leak in found.items() if leak.is_sign]
    if len(signs) > MOST_SETTLING and n_markers > 1:
        found |= {name: Leak("strong", f"one of many signs of the outcome: {found[name].reason}") for name in signs}
    return found
