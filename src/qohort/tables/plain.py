"""A typed table with no outcome and no audit."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from qohort.tables.cohort import declared_missing
from qohort.tables.files.source import Source, open_table
from qohort.tables.typed import infer, typed


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    expected: Sequence[str] = (),
    categorical: Sequence[str] = (),
    missing: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Every column, as float64 (yes and no are 1 and 0), `category` or datetime64.

    Columns in `expected` must be there, in any case or spacing, and come back spelled as asked for.
    """
    table = open_table(source, sheet, expected)
    table = table.blanked(declared_missing(table, missing))
    asked = {table.names.require(name, "this command"): name for name in expected}
    coded = {table.names.require(name, "--categorical") for name in categorical}
    columns = {}
    for name in table.columns:
        read = typed(table, infer(table, name, name in coded))
        is_date = read.column.kind == "date"
        columns[asked.get(name, name)] = pd.to_datetime(read.values, unit="D") if is_date else read.values
    return pd.DataFrame(columns)
