"""Turns scores into ones that mean what they say."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from qohort.engine.losses import MultinomialLoss

LEAST_SLOPE = 1e-3  # above zero, so that calibration never reverses or erases a ranking


@dataclass(frozen=True, eq=False)
class Calibration:
    """`slope * scores + offsets`. For classes, this is Platt scaling."""

    slope: float | np.ndarray
    offsets: np.ndarray

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return self.slope * scores + self.offsets


def uncalibrated(n_classes: int) -> Calibration:
    return Calibration(1.0, np.zeros(n_classes))


def calibrate(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray, *, trust: float = 0.0) -> Calibration:
    """Fits to `scores` (rows, classes) of rows that the model was not fitted to.

    `trust` is the precision of a prior that the slope is 1, for scores that are log-odds already.
    """
    n_classes = scores.shape[1]
    # Platt's softened targets keep the slope finite where the classes separate.
    doubt = (1 / (np.bincount(labels, weights, n_classes) + 2))[labels]
    targets = weights * np.where(labels == np.arange(n_classes)[:, None], 1 - doubt, doubt / (n_classes - 1))
    total = weights.sum()
    loss = MultinomialLoss(n_classes)

    centred = scores.T.copy()  # (classes, rows), since NumPy is slow over a short last axis
    means = centred.mean(axis=1)
    centred -= means[:, None]
    centred -= centred.mean(axis=0)
    spread = float(centred.std()) or 1.0
    centred /= spread

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        calibrated = (point[0] * centred + point[1:, None]).T
        excess = point[0] / spread - 1
        value = loss.value(calibrated, targets.T).sum() + trust * excess**2 / 2
        slopes = loss.slope(calibrated, targets.T).T
        gradient = np.r_[(slopes * centred).sum() + trust * excess / spread, slopes.sum(axis=1)]
        return value / total, gradient / total

    start = np.r_[min(spread, 1), np.zeros(n_classes)]
    bounds = [(LEAST_SLOPE * min(spread, 1), None)] + [(None, None)] * n_classes
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-12}).x
    return Calibration(best[0] / spread, best[1:] - best[0] / spread * means)
