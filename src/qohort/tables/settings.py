"""The user's word on how to read a table."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import pandas as pd

from qohort.errors import InputError
from qohort.outcomes.horizons import checked_horizon
from qohort.tables.rules import ColumnRule, Join

ColumnNames = str | Sequence[str] | None
Missing = Any
"""The value or values that mean missing: in every column, or as a dict by column."""
EVERY_COLUMN = "*"


@dataclass(frozen=True)
class TableSettings:
    """The fields are those of `qohort.study`. Names are as typed, and one value may stand for a list of one."""

    target: str
    _: KW_ONLY
    positive: Any = ()
    time: ColumnNames = ()
    horizon: float | None = None
    competing: Any = ()
    predictors: ColumnNames = ()
    drop: ColumnNames = ()
    keep: ColumnNames = ()
    patient: str | None = None
    site: str | None = None
    group: str | None = None
    categorical: ColumnNames = ()
    missing: Missing = None
    sheet: str | None = None
    encoding: str | None = None
    subgroup: ColumnNames = ()
    baseline: str | None = None
    holdout: tuple[str, object] | None = None
    columns: Mapping[str, ColumnRule] = field(default_factory=dict)
    """From a study file, by their headings. The other fields overrule them."""
    join: Sequence[Join] = ()

    def __post_init__(self) -> None:
        if self.holdout is not None and (isinstance(self.holdout, str) or len(self.holdout) != 2):
            raise InputError(f"holdout takes a pair such as ('site', 'north'), not {self.holdout!r}.")
        if not listed(self.time) and (self.horizon is not None or listed(self.competing)):
            raise InputError("--horizon and --competing are for a time to event. Name its column with --time.")
        if self.horizon is not None:
            checked_horizon(self.horizon)

    @property
    def holdout_rule(self) -> str | None:
        """Which rows are the final test, in words."""
        return None if self.holdout is None else "{} = {}".format(*self.holdout)


def listed(values: Any) -> list[Any]:
    """One value may stand for a list of one."""
    if pd.api.types.is_list_like(values):
        return list(values)
    return [] if values is None else [values]


def missing_by_column(missing: Missing) -> dict[str, tuple[str, ...]]:
    by_column = missing if isinstance(missing, Mapping) else {EVERY_COLUMN: missing}
    return {name: tuple(map(str, listed(values))) for name, values in by_column.items() if listed(values)}
