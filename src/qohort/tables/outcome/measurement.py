"""The outcome column as a measurement."""

import numpy as np

from qohort.errors import InputError
from qohort.tables.audit.identifiers import identity_by_name
from qohort.tables.cells.column import FEW_VALUES
from qohort.tables.finding import option
from qohort.tables.leaks import naming
from qohort.tables.outcome.target import Target
from qohort.tables.typed import TypedTable
from qohort.tables.wishes import Wishes

FEWEST_VALUES = 6  # of a column with fractions, or of a very short table


def read_measurement(table: TypedTable, wishes: Wishes) -> Target | None:
    """None unless it holds many different numbers, or the user says that it is one."""
    name = wishes.target
    if not table.raw.parsed[name].may_be_numbers or table.column(name).kind != "number":
        return None
    tally = table.tally(name)
    most_classes = FEW_VALUES if tally.is_whole and tally.different <= tally.filled / 3 else FEWEST_VALUES - 1
    if tally.different <= (2 if table.is_stated(name) else most_classes):
        return None
    if not table.is_stated(name):
        _require_outcome(table, wishes)
    read = table[name]
    return Target(name, np.where(read.values.isna(), -1, 0), (), measured=read)


def _require_outcome(table: TypedTable, wishes: Wishes) -> None:
    name = wishes.target
    if identity_by_name(name, table.raw.columns[name]) is not None:
        raise InputError(f"Column {name!r} looks like an identifier. Give --target the column of the outcome.")
    is_time = naming.named_as_follow_up(name, "") or naming.is_only_a_unit(name) or naming.may_be_follow_up(name, set())
    if not is_time or naming.named_as_later(name):  # a stay has ended for everyone
        return
    others = (other for other in table.raw.columns if other != name and wishes.wants(other))
    named = (other for other in others if naming.named_as_end_point(other))
    if statuses := [other for other in named if 2 <= len(table.raw.parsed[other].levels.names) <= 4]:
        raise InputError(
            f"{name!r} looks like follow-up time, with {' or '.join(map(repr, statuses[:4]))} saying how it ended. A "
            f"regression would take censored patients for events. Give that column as --target, with "
            f"{option('time', name)}. If nobody was censored, add {' '.join(option('drop', own) for own in statuses)}."
        )
