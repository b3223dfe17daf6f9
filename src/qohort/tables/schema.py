"""How a cohort's file was read, so that another file can be read in the same way."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, get_args

from qohort.errors import InputError
from qohort.tables.cells.column import Column, Kind


@dataclass(frozen=True)
class Schema:
    """It is stored in saved models, so it holds names of columns and categories but no patient's data."""

    columns: tuple[Column, ...]
    missing: Mapping[str, tuple[str, ...]]  # column -> values that the user declared missing
    identifiers: tuple[str, ...]
    group: str | None  # the column that the user named to group rows by
    target: str
    classes: tuple[tuple[str, ...], ...]  # for each outcome code, the file's values that it stands for
    target_codes: Mapping[str, str]  # stored code -> value label

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(" or ".join(values) for values in self.classes)

    def to_json(self) -> dict[str, Any]:
        return json.loads(json.dumps(asdict(self)))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Schema":
        try:
            columns = (Column(**{**c, "categories": tuple(c["categories"])}) for c in stored["columns"])
            schema = cls(
                tuple(columns),
                {name: tuple(values) for name, values in stored["missing"].items()},
                tuple(stored["identifiers"]),
                stored["group"],
                stored["target"],
                tuple(map(tuple, stored["classes"])),
                dict(stored["target_codes"]),
            )
            if unknown := {column.kind for column in schema.columns} - set(get_args(Kind)):
                raise ValueError(f"unknown kind of column: {unknown.pop()}")
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"The saved description of the table is damaged ({error}).") from error
        return schema
