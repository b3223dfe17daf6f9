"""Labelled rows as the engine trains on them."""

import numpy as np

from qohort.engine.losses import MultinomialLoss
from qohort.engine.simulation import checked
from qohort.engine.training import Examples


def examples_of(rows: np.ndarray, labels: np.ndarray, n_classes: int, weights: np.ndarray | None = None) -> Examples:
    """Rows with labels from 0 up."""
    y = np.array(labels, np.int64)
    loss = MultinomialLoss(n_classes)
    loss.require_fit(y, n_classes)
    weights = np.ones(len(y)) if weights is None else checked("row weights", weights, len(y))
    return Examples(checked("inputs", rows, None, None), y, weights, loss)
