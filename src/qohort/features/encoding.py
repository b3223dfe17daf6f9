"""A typed table as numbers: categories one-hot, gaps filled with the median and marked."""

from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

import numpy as np
import pandas as pd

from qohort.outcomes.privacy import PatientOfRow, are_enough, blended_medians, count_patients

LEAST_ROWS = 2  # a category or gap that is seen once tells nothing

Values: TypeAlias = np.ndarray | pd.Categorical


@dataclass(frozen=True)
class Feature:
    """One number for each row, from `column`: its value, whether it is `category`, or whether it is missing."""

    column: str
    fill: float | None = None
    category: str | None = None

    @property
    def name(self) -> str:
        if self.category is not None:
            return f"{self.column} = {self.category}"
        return f"{self.column} is missing" if self.fill is None else self.column

    def __call__(self, values: Values) -> np.ndarray:
        if self.fill is None:
            return pd.isna(values)
        return np.where(pd.isna(values), self.fill, values if self.category is None else values == self.category)


@dataclass(frozen=True)
class Encoding:
    features: tuple[Feature, ...]

    @property
    def names(self) -> list[str]:
        """No two alike, even where a column is named as another's category would be."""
        names: dict[str, None] = {}
        for feature in self.features:
            name = feature.name
            while name in names:
                name += "'"
            names[name] = None
        return list(names)

    def __call__(self, table: pd.DataFrame) -> np.ndarray:
        numbers = np.empty((len(table), len(self.features)))
        columns = _columns(table)
        for place, feature in enumerate(self.features):
            numbers[:, place] = feature(columns[feature.column])
        return numbers

    def frame(self, table: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self(table), columns=self.names, copy=False)


def learn_encoding(table: pd.DataFrame, patients: PatientOfRow = None) -> Encoding:
    numbers = table.select_dtypes(exclude="category")
    middles = blended_medians(numbers.to_numpy(float), patients)
    medians = dict(zip(numbers.columns.tolist(), middles.tolist(), strict=True))
    features = (_features(name, values, medians.get(name), patients) for name, values in _columns(table).items())
    return Encoding(tuple(chain.from_iterable(features)))


def _columns(table: pd.DataFrame) -> dict[str, Values]:
    """The numbers are taken out at once: pandas would spend longer on a wide table's columns than a model does."""
    numbers = table.select_dtypes(exclude="category")
    plain = dict(zip(numbers.columns.tolist(), numbers.to_numpy(float).T, strict=True))
    return {name: plain[name] if name in plain else table[name].array for name in table.columns.tolist()}


def _features(name: str, values: Values, median: float | None, patients: PatientOfRow) -> list[Feature]:
    known = ~pd.isna(values)
    n_known = int(known.sum())
    if n_known < len(values) and not are_enough(count_patients(known, patients)):
        return [Feature(name)]
    if isinstance(values, pd.Categorical):
        counts = values.value_counts()
        kept = counts.index[counts >= LEAST_ROWS].tolist()
        # Of two categories one says it all. A gap or an unseen category counts as the average patient.
        kept = kept[1:] if len(kept) == (counts > 0).sum() == 2 else kept
        features = [Feature(name, float(counts[category] / n_known), category) for category in kept]
    else:
        features = [Feature(name, median)]
    if len(values) - n_known >= LEAST_ROWS or not features:
        features.append(Feature(name))
    return features
