"""Which kind of outcome a table has, and that outcome for the rows of a study."""

from typing import NamedTuple

import numpy as np

from qohort.errors import InputError
from qohort.outcomes.classes import Classes
from qohort.outcomes.continuous import Continuous
from qohort.outcomes.outcome import Outcome
from qohort.outcomes.survival import TimeToEvent, events_and_times
from qohort.tables.codebook import FollowUp, labels_of
from qohort.tables.files.raw import RawTable
from qohort.tables.finding import Finding
from qohort.tables.outcome.measurement import read_measurement
from qohort.tables.outcome.status import read_status, require_statuses
from qohort.tables.outcome.target import Target, read_target
from qohort.tables.outcome.times import follow_up_of, read_times
from qohort.tables.settings import TableSettings, listed
from qohort.tables.typed import TypedTable
from qohort.tables.wishes import Wishes


def target_of(table: RawTable, wishes: Wishes, settings: TableSettings) -> Target:
    parsed, codes = table.parsed[wishes.target], table.codes.get(wishes.target, {})
    positive = listed(settings.positive)
    if wishes.times:
        target = read_status(parsed, positive, listed(settings.competing), codes)
        require_statuses(target.name, target.codes, table.parsed[wishes.times[-1]])
        return target
    measurement = None if positive else read_measurement(TypedTable(table, wishes), wishes)
    return measurement or read_target(parsed, positive, codes)


class Outcomes(NamedTuple):
    outcome: Outcome
    follow_up: FollowUp | None = None
    findings: tuple[Finding, ...] = ()


def outcomes_of(
    target: Target, table: RawTable, wishes: Wishes, horizon: float | None, rows: np.ndarray, audited: np.ndarray
) -> Outcomes:
    """For rows that all have one, with their numbers in the file. Only the `audited` ones decide anything."""
    if not audited.any():
        raise InputError("Every row is in the final test. Choose another --holdout.")
    if target.measured:
        y = target.measured.values.to_numpy(float)
        unit = wishes.rule(target.name).unit or target.measured.column.unit
        return Outcomes(Continuous(y, Continuous.of(y[audited]).middle, unit))
    if not wishes.times:
        return Outcomes(Classes(target.codes, labels_of(target.classes)))
    times = read_times(table, wishes.times, rows, wishes.rule(wishes.times[-1]).unit)
    outcome = TimeToEvent(events_and_times(target.codes, times.values), np.inf, labels_of(target.classes), times.unit)
    follow_up, findings = follow_up_of(outcome[audited], horizon)
    return Outcomes(outcome.at(follow_up.horizon), follow_up, tuple(findings))
