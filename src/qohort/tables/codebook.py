"""What each column of a table means. Other files are read by it, so that nothing is guessed twice."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from qohort.tables.cells.column import Column, ColumnKind
from qohort.tables.cells.edits import Edits

Role = Literal["outcome", "predictor", "time", "patient", "site", "group", "identifier", "left out"]
NAMING_ROLES: tuple[Role, ...] = ("patient", "site", "group", "identifier")
"""Such columns say whose a row is. They are copied beside its prediction."""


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
    classes: tuple[tuple[str, ...], ...]  # for each outcome code, the file's values that it stands for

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

    def for_model(self) -> Self:
        """Without the columns that new patients need not have."""
        return replace(self, entries=tuple(self.with_role("outcome", "predictor", *NAMING_ROLES)))

    def with_target(self, name: str) -> Self:
        """For a file that has another name for the outcome."""
        outcome = replace(self.outcome, name=name, heading=name)
        return replace(self, entries=tuple(outcome if e.role == "outcome" else e for e in self.entries))


def labels_of(classes: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    return tuple(" or ".join(values) for values in classes)
