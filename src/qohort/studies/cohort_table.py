"""The cohort described by outcome, as in a paper's first table."""

from functools import partial

import numpy as np
import pandas as pd

from qohort.outcomes.privacy import are_enough, can_describe, count_patients, patients_in, rounded, withheld
from qohort.studies.design import Rows
from qohort.studies.results import CohortCell, CohortLine
from qohort.tables.codebook import Entry

MOST_CATEGORIES = 8


def describe_cohort(rows: Rows, predictors: list[Entry]) -> list[CohortLine]:
    """A line for each number or category, with a cell for all rows and then one for each stratum."""
    lines = []
    for entry in predictors:
        if entry.column is None or entry.column.personal:
            continue
        values = rows.features[entry.name].array
        line = partial(
            CohortLine, column=entry.name, label=entry.label, unit=entry.unit, missing=int(values.isna().sum())
        )
        if isinstance(values, pd.Categorical):
            counted = _counted(values.codes, len(values.categories), rows)
            lines += [
                line(category=str(values.categories[code]), cells=counted[code]) for code in _commonest(values, rows)
            ]
        elif np.isin(numbers := values.to_numpy(float), (0, 1)).sum() == np.isfinite(numbers).sum():
            lines.append(line(category="1", cells=_counted(np.nan_to_num(numbers, nan=-1).astype(int), 2, rows)[1]))
        else:
            lines.append(line(category=None, cells=_measured(numbers, rows)))
    return lines


def _measured(numbers: np.ndarray, rows: Rows) -> list[CohortCell]:
    known = ~np.isnan(numbers)
    cells = []
    for part in (known, *(known & (rows.outcome.strata == stratum) for stratum in range(len(rows.outcome.labels)))):
        if can_describe(count_patients(part, rows.patients)):
            q1, median, q3 = rounded(np.quantile(numbers[part], [0.25, 0.5, 0.75]))
            cells.append(CohortCell(q1=q1, median=median, q3=q3))
        else:
            cells.append(CohortCell())
    return cells


def _counted(codes: np.ndarray, n_codes: int, rows: Rows) -> list[list[CohortCell]]:
    """The cells of each category."""
    by_stratum, patients = rows.tabulated(codes, n_codes)
    hidden = withheld(patients)
    is_total_hidden = withheld(patients_in(codes, n_codes, rows.patients)[:, None])
    counts = np.c_[by_stratum.sum(axis=1), by_stratum]
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    hidden = np.c_[is_total_hidden, hidden | is_total_hidden]
    return [
        [
            CohortCell() if hide else CohortCell(count=count, share=share)
            for count, share, hide in zip(*line, strict=True)
        ]
        for line in zip(counts.tolist(), shares.tolist(), hidden, strict=True)
    ]


def _commonest(values: pd.Categorical, rows: Rows) -> list[int]:
    sizes = patients_in(values.codes, len(values.categories), rows.patients)
    return [code for code in np.argsort(-sizes, kind="stable")[:MOST_CATEGORIES].tolist() if are_enough(sizes[code])]
