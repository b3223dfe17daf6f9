"""How much AUROC a fitted model loses on held-out rows when one column is shuffled among them."""

from typing import Any

import numpy as np
import pandas as pd

from qohort.features.association import association
from qohort.features.encoding import Encoding
from qohort.features.sampling import of_each_class
from qohort.slicing import slices
from qohort.studies.design import Rows
from qohort.studies.statistics.metrics import Scored, auroc

MOST_COLUMNS = 40
FEWEST_ROWS, MOST_ROWS = 200, 2000
_CELLS_AT_ONCE = 1 << 22


def column_importance(
    encoding: Encoding, estimator: Any, training: Rows, test: Rows, rng: np.random.Generator
) -> dict[str, float]:
    """A small fold is shuffled several times over, and a large one is sampled class by class."""
    sample = of_each_class(MOST_ROWS // 2, test.labels, rng)
    sample = np.tile(sample, 1 + FEWEST_ROWS // len(sample))
    X, labels, shuffle = encoding(test.features)[sample], test.labels[sample], rng.permutation(len(sample))

    def aurocs(tables: list[np.ndarray]) -> list[float]:
        stacked = estimator.predict_proba(pd.DataFrame(np.vstack(tables), columns=encoding.names, copy=False))
        return [auroc(Scored(labels, part, part)) for part in np.split(stacked, len(tables))]

    origins = np.array([feature.column for feature in encoding.features])
    columns = _worth_trying(origins, encoding, training)
    intact, step, losses = aurocs([X])[0], 1 + _CELLS_AT_ONCE // X.size, []
    for part in slices(len(columns), step):
        tables = [np.where(origins == column, X[shuffle], X) for column in columns[part]]
        losses += [intact - value for value in aurocs(tables)]
    return dict(zip(columns, losses, strict=True))


def _worth_trying(origins: np.ndarray, encoding: Encoding, training: Rows) -> list[str]:
    """Of a wide table, those most associated with the outcome in the training rows."""
    if len(set(origins)) > MOST_COLUMNS:
        origins = origins[np.argsort(-association(encoding(training.features), training.labels), kind="stable")]
    return list(dict.fromkeys(origins.tolist()))[:MOST_COLUMNS]
