"""Columns that sort the rows rather than predict: subgroups, and the site or year of a final test."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from qohort.errors import InputError, suggestion
from qohort.tables import read_table
from qohort.tables.files.source import Source

MOST_SUBGROUPS = 20


def _read(source: Source, sheet: str | None, column: str, rows: np.ndarray) -> tuple[pd.Series, pd.Series]:
    """The column's typed values and their names, where a date is named by its year."""
    values = read_table(source, sheet=sheet, expected=[column])[column].iloc[rows - 1]
    if pd.api.types.is_datetime64_any_dtype(values):
        return values, values.dt.strftime("%Y").astype("category")
    return values, read_table(source, sheet=sheet, expected=[column], categorical=[column])[column].iloc[rows - 1]


def subgroups(source: Source, sheet: str | None, columns: Sequence[str], rows: np.ndarray) -> dict[str, pd.Categorical]:
    """For the file's data rows numbered `rows`. A measurement is cut into thirds."""
    found = {}
    for column in columns:
        values, names = _read(source, sheet, column, rows)
        if pd.api.types.is_float_dtype(values) and values.nunique() > 8:
            cuts = np.unique(values.quantile([1 / 3, 2 / 3], interpolation="lower"))
            bands = [
                f"up to {cuts[0]:g}",
                *(f"over {a:g}, up to {b:g}" for a, b in pairwise(cuts)),
            ]
            names = pd.cut(values, [-np.inf, *cuts, np.inf], labels=[*bands, f"over {cuts[-1]:g}"])
        if (count := names.nunique()) > min(MOST_SUBGROUPS, len(names) / 5):
            raise InputError(f"{column!r} has {count} different values, too many for --subgroup. Merge them.")
        found[column] = pd.Categorical(names).remove_unused_categories()
    return found


def held_rows(source: Source, sheet: str | None, column: str, value: object, rows: np.ndarray) -> np.ndarray:
    values, names = _read(source, sheet, column, rows)
    wanted = str(value).strip().casefold()
    held = names.isin([name for name in names.cat.categories if name.casefold() == wanted]).to_numpy()
    if not held.any() and pd.api.types.is_float_dtype(values):
        held = (values == pd.to_numeric(wanted, errors="coerce")).to_numpy()
    if not held.any():
        raise InputError(f"No row has {column} = {value} for --holdout. {suggestion(wanted, names.cat.categories)}")
    return held
