"""Curves of held-out predictions, on grids or in bins so that no point is one patient.

With more than two classes, each curve is the mean over the classes, each set against the rest.
"""

from collections.abc import Callable, Sequence
from dataclasses import astuple

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from qohort.outcomes.classes import reweighted
from qohort.statistics.classes.metrics import Event, against_rest
from qohort.statistics.intervals import wilson
from qohort.statistics.scored import Scored
from qohort.statistics.smoothing import equal_bins

GRID = np.linspace(0, 1, 101)


def _events(parts: Sequence[Scored]) -> list[Event]:
    return [event for part in parts for event in against_rest(part)]


def _mean(parts: Sequence[Scored], curve: Callable[[Event], np.ndarray]) -> np.ndarray:
    return np.mean([curve(event) for event in _events(parts)], axis=0)


def roc(parts: Sequence[Scored]) -> np.ndarray:
    """Sensitivity at each false-positive rate of the grid."""
    return _mean(parts, sensitivities)


def sensitivities(event: Event) -> np.ndarray:
    return np.interp(GRID, *roc_curve(event.happened, event.risk, sample_weight=event.weights)[:2])


def precision_recall(parts: Sequence[Scored]) -> np.ndarray:
    """Precision where recall first reaches each value of the grid."""

    def curve(event: Event) -> np.ndarray:
        precision, recall, _ = precision_recall_curve(event.happened, event.risk, sample_weight=event.weights)
        return precision[-2::-1][np.searchsorted(recall[-2::-1], GRID)]

    return _mean(parts, curve)


def net_benefit(parts: Sequence[Scored], thresholds: np.ndarray) -> np.ndarray:
    """Of treating those at or above each of the rising thresholds (Vickers and Elkin, 2006)."""

    def curve(event: Event) -> np.ndarray:
        passed = thresholds.searchsorted(event.risk, "right")

        def treated(rows: np.ndarray) -> np.ndarray:
            return np.bincount(passed, event.weights * rows, len(thresholds) + 1)[:0:-1].cumsum()[::-1]

        harm = treated(~event.happened) * thresholds / (1 - thresholds)
        return (treated(event.happened) - harm) / event.weights.sum()

    return _mean(parts, curve)


def stacked(parts: Sequence[Scored]) -> Event:
    """Every row of every part."""
    return Event(*map(np.concatenate, zip(*_events(parts), strict=True)))


def reliability(parts: Sequence[Scored]) -> np.ndarray:
    """For equal bins of risk: the mean risk, and the share of events with its low and high end."""
    happened, risk, weights = stacked(parts)
    of_classes = weights[[happened.argmin(), happened.argmax()]]
    points = []
    for rows in equal_bins(risk, len(parts[0])):
        shares = np.array(astuple(wilson(happened[rows].mean(), len(rows) / len(parts))))  # repeats add no patients
        in_population = reweighted(np.c_[1 - shares, shares], of_classes)[:, 1]
        points.append([np.average(risk[rows], weights=weights[rows]), *in_population])
    return np.array(points)
