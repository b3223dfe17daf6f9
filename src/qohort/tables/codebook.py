"""What each column of a table means. Other files are read by it, so that nothing is guessed twice."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from qohort.errors import InputError
from qohort.outcomes.classes import Classes
from qohort.outcomes.continuous import Continuous
from qohort.outcomes.horizons import checked_horizon
from qohort.outcomes.outcome import Outcome
from qohort.outcomes.survival import TimeToEvent, events_and_times
from qohort.tables.cells.column import Column, ColumnKind
from qohort.tables.cells.edits import Edits

Role = Literal["outcome", "predictor", "time", "start", "patient", "site", "group", "identifier", "left out"]
NAMING_ROLES: tuple[Role, ...] = ("patient", "site", "group", "identifier")
"""Such columns say whose a row is. They are copied beside its prediction."""

TIME_ROLES: tuple[Role, ...] = ("start", "time")
"""Follow-up is a duration in "time", or runs from the date in "start" to the one in "time"."""


def time_roles(names: Sequence[str]) -> dict[str, Role]:
    if len(names) > len(TIME_ROLES) or len(set(names)) < len(names):
        raise InputError("--time takes a column of durations, or a start and an end date, as in --time START,END.")
    return dict(zip(names, TIME_ROLES[-len(names) :], strict=True))


@dataclass(frozen=True)
class FollowUp:
    """Of a time to event."""

    horizon: float
    unit: str  # such as "days", where the table tells it
    long_time: float  # roughly the one that a tenth of the patients pass


@dataclass(frozen=True)
class Entry:
    name: str
    role: Role
    heading: str  # its name in the file
    column: Column | None = None  # of the outcome and the predictors
    edits: Edits = field(default_factory=Edits)
    label: str = ""
    unit: str = ""  # as it is shown
    why: str = ""  # it is no predictor
    stated: ColumnKind | None = None  # the type that the user gave it


@dataclass(frozen=True)
class Codebook:
    """It goes into study files and saved models, so it names columns and categories but holds no patient's data."""

    entries: tuple[Entry, ...]
    classes: tuple[tuple[str, ...], ...]  # for each class or cause, the file's values that stand for it
    follow_up: FollowUp | None = None

    def with_role(self, *roles: Role) -> list[Entry]:
        return [entry for entry in self.entries if entry.role in roles]

    @property
    def outcome(self) -> Entry:
        return self.with_role("outcome")[0]

    @property
    def target(self) -> str:
        return self.outcome.name

    @property
    def columns(self) -> list[Column]:
        """The predictors."""
        return [entry.column for entry in self.with_role("predictor") if entry.column]

    @property
    def personal(self) -> set[str]:
        """The names of the predictors that identify patients."""
        return {column.name for column in self.columns if column.personal}

    @property
    def labels(self) -> tuple[str, ...]:
        return labels_of(self.classes)

    @property
    def times(self) -> list[Entry]:
        """The columns that give a time to event, the start first."""
        return [entry for role in TIME_ROLES for entry in self.with_role(role) if self.follow_up]

    def outcome_of(self, values: np.ndarray, times: np.ndarray | None = None) -> Outcome:
        """From each row's code or measurement, and for a time to event its time."""
        if self.follow_up is not None:
            y = events_and_times(values, np.empty(0) if times is None else times)
            return TimeToEvent(y, self.follow_up.horizon, self.labels, self.follow_up.unit)
        if self.classes:
            return Classes(values, self.labels)
        return Continuous.of(values, self.outcome.unit) if len(values) else Continuous(values, np.nan)

    def for_model(self) -> Self:
        """Without the columns that new patients need not have."""
        return replace(self, entries=(*self.with_role("outcome", "predictor", *NAMING_ROLES), *self.times))

    def with_horizon(self, horizon: float | None) -> Self:
        if horizon is None:
            return self
        if self.follow_up is None:
            raise InputError("This model has no follow-up, so it takes no --horizon. Run its study with --time.")
        return replace(self, follow_up=replace(self.follow_up, horizon=checked_horizon(horizon)))

    def with_times(self, names: Sequence[str]) -> Self:
        """For a file that has other columns for the time."""
        if self.follow_up is None:
            raise InputError("This model has no follow-up, so it takes no --time. Run its study with --time.")
        others = (entry for entry in self.entries if entry.role not in TIME_ROLES)
        return replace(self, entries=(*others, *(Entry(name, role, name) for name, role in time_roles(names).items())))

    def with_target(self, name: str) -> Self:
        """For a file that has another name for the outcome."""
        outcome = replace(self.outcome, name=name, heading=name)
        return replace(self, entries=tuple(outcome if e.role == "outcome" else e for e in self.entries))


def labels_of(classes: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    return tuple(" or ".join(values) or "censored" for values in classes)
