"""Curves of held-out predictions, on grids or in bins so that no point is one patient.

With more than two classes, each curve is the mean over the classes, each set against the rest.
"""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from qohort.studies.statistics.intervals import wilson
from qohort.studies.statistics.metrics import Scored

GRID = np.linspace(0, 1, 101)


def _mean(parts: Sequence[Scored], curve: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    pairs = product(parts, parts[0].events)
    return np.mean([curve(part.labels == k, part.probabilities[:, k]) for part, k in pairs], axis=0)


def roc(parts: Sequence[Scored]) -> np.ndarray:
    """Sensitivity at each false-positive rate of the grid."""
    return _mean(parts, lambda event, risk: np.interp(GRID, *roc_curve(event, risk)[:2]))


def precision_recall(parts: Sequence[Scored]) -> np.ndarray:
    """Precision where recall first reaches each value of the grid."""

    def curve(event: np.ndarray, risk: np.ndarray) -> np.ndarray:
        precision, recall, _ = precision_recall_curve(event, risk)
        return precision[-2::-1][np.searchsorted(recall[-2::-1], GRID)]

    return _mean(parts, curve)


def net_benefit(parts: Sequence[Scored], thresholds: np.ndarray) -> np.ndarray:
    """Of treating those at or above each threshold (Vickers and Elkin, 2006)."""

    def curve(event: np.ndarray, risk: np.ndarray) -> np.ndarray:
        hits, false_alarms = (len(r) - np.sort(r).searchsorted(thresholds) for r in (risk[event], risk[~event]))
        return (hits - false_alarms * thresholds / (1 - thresholds)) / len(event)

    return _mean(parts, curve)


def stacked(parts: Sequence[Scored]) -> tuple[np.ndarray, np.ndarray]:
    """Whether the event happened, and its risk, for every row of every part."""
    pairs = list(product(parts, parts[0].events))
    return (
        np.concatenate([part.labels == k for part, k in pairs]),
        np.concatenate([part.probabilities[:, k] for part, k in pairs]),
    )


def reliability(parts: Sequence[Scored]) -> np.ndarray:
    """For equal bins of risk: the mean risk, and the share of events with its low and high end."""
    event, risk = stacked(parts)
    n_bins = int(np.clip(len(parts[0].labels) // 35, 2, 10))
    # Equal risks are taken in a fixed random order, not in the file's, which may follow the outcome.
    order = np.lexsort((np.random.default_rng(0).random(len(risk)), risk))
    points = []
    for rows in np.array_split(order, n_bins):
        share = wilson(event[rows].mean(), len(rows) / len(parts))  # repeats add no patients
        points.append([risk[rows].mean(), share.estimate, share.low, share.high])
    return np.array(points)
