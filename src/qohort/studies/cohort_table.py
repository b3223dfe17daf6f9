"""The cohort described by outcome, as in a paper's first table."""

import pandas as pd

from qohort.studies.design import Rows

MOST_CATEGORIES = 8
FEWEST_TO_DESCRIBE = 10  # the quartiles of fewer would give most of their values away
FEWEST_TO_COUNT = 3


def describe_cohort(rows: Rows, columns: tuple[str, ...]) -> list[dict]:
    """A line for each number or category, with a cell for all rows and then one for each outcome."""
    table = rows.features[list(columns)]
    parts = [table, *(table[rows.labels == label] for label in range(rows.labels.max() + 1))]
    numbers = table.select_dtypes("number").columns
    quartiles = [part[numbers].quantile([0.25, 0.5, 0.75]).to_dict("list") for part in parts]
    known = [part.count().to_dict() for part in parts]
    is_yes_no = (table[numbers].isin([0, 1]) | table[numbers].isna()).all()

    lines = []
    for column in columns:
        line = {"column": column, "missing": len(table) - known[0][column]}
        if column in numbers and not is_yes_no[column]:
            cells = [
                dict(zip(("q1", "median", "q3"), q[column], strict=True)) if n[column] >= FEWEST_TO_DESCRIBE else {}
                for q, n in zip(quartiles, known, strict=True)
            ]
            lines.append(line | {"category": None, "cells": cells})
            continue
        for category in [1] if column in numbers else _common(table[column]):
            counts = [int((part[column] == category).sum()) for part in parts]
            cells = [
                {} if 0 < c < FEWEST_TO_COUNT else {"count": c, "share": c / max(n[column], 1)}
                for c, n in zip(counts, known, strict=True)
            ]
            lines.append(line | {"category": str(category), "cells": cells})
    return lines


def _common(values: pd.Series) -> list[str]:
    counts = values.value_counts(sort=False)
    return counts[counts >= FEWEST_TO_COUNT].nlargest(MOST_CATEGORIES).index.tolist()
