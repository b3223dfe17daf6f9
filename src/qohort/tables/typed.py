"""Giving the columns of a raw table their types."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qohort.tables.cells.categories import find_levels
from qohort.tables.cells.column import Column, infer_column, read_column
from qohort.tables.cells.dates import day_comes_first
from qohort.tables.cells.numbers import parse_number
from qohort.tables.files.raw import RawTable
from qohort.tables.finding import Finding
from qohort.words import count


@dataclass(frozen=True)
class TypedColumn:
    column: Column
    values: pd.Series
    findings: list[Finding]


def infer(table: RawTable, name: str, categorical: bool = False) -> Column:
    column = infer_column(name, table.columns[name], table.decimal, categorical or name in table.categorical)
    labelled = column.kind in ("category", "yes/no")
    return replace(column, codes=table.codes.get(name, {})) if labelled else column


def typed(table: RawTable, column: Column) -> TypedColumn:
    name, cells = column.name, table.columns[column.name]
    if column.kind == "date":
        column = replace(column, day_first=day_comes_first(name, cells, None))
    values, findings = read_column(column, cells, table.decimal)
    if column.kind == "category":
        levels = find_levels(cells)
        if levels.respelled:
            message = f"In {name!r}, other spellings were merged ({count(levels.respelled, 'cell')})."
            findings.append(Finding("spelling", name, message))
        numeric = np.array([bool((n := parse_number(level)) and not n.suffix) for level in levels.names])
        if not numeric.all() and 2 * levels.sizes[numeric].sum() > levels.sizes.sum():
            message = (
                f"{name!r} mixes numbers and words, and was read as categories. "
                "If a word stands for no value, say so with --missing COLUMN=WORD."
            )
            findings.append(Finding("mixed", name, message))
    return TypedColumn(column, values, findings)
