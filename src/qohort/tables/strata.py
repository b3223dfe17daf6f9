"""Columns that sort the rows rather than predict: subgroups, and the site or year of a final test."""

from itertools import pairwise

import numpy as np
import pandas as pd

from qohort.errors import InputError, suggestion
from qohort.outcomes.privacy import PatientOfRow, are_enough, patients_in, rounded
from qohort.tables.linking.grouping import Sites
from qohort.tables.outcome.target import RARE
from qohort.tables.typed import TypedTable

MOST_SUBGROUPS = 20
GAPS = "(missing)"


def _names(table: TypedTable, name: str) -> pd.Series:
    """Each row's value as a category. A date is named by its year."""
    read = table[name]
    if read.column.kind == "date":
        return pd.to_datetime(read.values, unit="D").dt.strftime("%Y").astype("category")
    levels = table.raw.parsed[name].levels
    return pd.Series(pd.Categorical.from_codes(levels.codes, pd.Index(levels.names, dtype=str)))


def _thirds(values: pd.Series) -> pd.Series:
    thirds = np.unique(rounded(values.quantile([1 / 3, 2 / 3], interpolation="lower").to_numpy()))
    cuts = thirds[thirds < values.max()]
    if not len(cuts):  # two thirds share the highest value
        return pd.cut(values, [-np.inf, values.max(), np.inf], right=False, labels=["lower", f"{values.max():g}"])
    bands = [f"up to {cuts[0]:g}", *(f"over {a:g}, up to {b:g}" for a, b in pairwise(cuts)), f"over {cuts[-1]:g}"]
    return pd.cut(values, [-np.inf, *cuts, np.inf], labels=bands)


def subgroups_by(table: TypedTable, column: str, patients: PatientOfRow) -> dict[str, np.ndarray]:
    """A mask for each subgroup. Every row is in one."""
    read = table[column]
    is_measured = read.column.kind == "number" and read.values.nunique() > 8
    names = _thirds(read.values) if is_measured else _names(table, column)
    if (count := names.nunique()) > min(MOST_SUBGROUPS, len(names) / 5):
        raise InputError(f"{column!r} has {count} different values, too many for --subgroup. Merge them.")
    return _masks(names, patients)


def site_masks(sites: Sites, patients: PatientOfRow) -> dict[str, np.ndarray]:
    return _masks(pd.Series(pd.Categorical.from_codes(sites.codes, pd.Index(sites.names, dtype=str))), patients)


def _masks(names: pd.Series, patients: PatientOfRow) -> dict[str, np.ndarray]:
    every = names.cat.categories
    is_named = are_enough(patients_in(names.cat.codes.to_numpy(), len(every), patients))
    masks = {str(name): names == name for name in every[is_named]}
    masks[RARE] = names.isin(every[~is_named])
    masks.setdefault(GAPS, names.isna())
    return {name: mask.to_numpy() for name, mask in masks.items() if mask.any()}


def held_rows(table: TypedTable, column: str, value: object) -> np.ndarray:
    """The mask of the rows that have this value."""
    read = table[column]
    names = _names(table, column)
    wanted = str(value).strip().casefold()
    held = names.isin([name for name in names.cat.categories if name.casefold() == wanted]).to_numpy()
    if not held.any() and read.column.kind in ("number", "yes/no"):
        held = (read.values == pd.to_numeric(wanted, errors="coerce")).to_numpy()
    if not held.any():
        raise InputError(f"No row has {column} = {value} for --holdout. {suggestion(wanted, names.cat.categories)}")
    return held
