"""Ridge regression that learns its own penalties, by maximising the evidence (MacKay, 1992).

Coefficients come in blocks. Each has the prior variance `shape * scale * relevance[block]`, where the shape
is given and the rest is learned, so no rows are spent on inner folds.
"""

from dataclasses import dataclass

import numpy as np

from qohort.engine.losses import ScoreLoss
from qohort.models.fitting.ridge import LeastSquares

EXPECTED_SCALE = 1.5
PRIOR_COEFFICIENTS = 3.0  # coefficients of the expected size, which steady each estimate of a variance
DAMPING = 0.85  # the plain update overfits small tables a little
ROUNDS = 8
_SETTLED = 0.1  # how far a row's curvature may be out of date


@dataclass
class Posterior:
    coefficients: np.ndarray
    intercept: float
    scale: float = EXPECTED_SCALE
    log_evidence: float = 0.0
    determined: float = 0.0
    """The degrees of freedom that it has used."""

    def held_out(self, loss: ScoreLoss, design: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """About the score that each row would get from a fit to the others, were all rows equally influential."""
        scores = design @ self.coefficients + self.intercept
        loss = loss.refreshed(scores, y, weights, self.determined)
        leverage = min(self.determined / weights.sum(), 0.9)
        curvature = np.average(loss.curvature(scores, y), weights=weights) or 1.0
        return scores + leverage / (1 - leverage) * loss.slope(scores, y) / curvature


def fit_by_evidence(
    loss: ScoreLoss, design: np.ndarray, y: np.ndarray, weights: np.ndarray, shape: np.ndarray, blocks: np.ndarray
) -> Posterior:
    """For terms of variance 1, `shape` should sum to about 1. The score's variance is then about `scale`."""
    start = loss.best_constant(y, weights)
    fit = Posterior(np.zeros(len(shape)), start)
    relevance = np.ones(len(shape))
    scores = np.full(len(y), start)
    curvature = np.zeros(len(y))

    def log_posterior(share: float) -> float:
        """So far along the step at hand."""
        penalty = np.sum((fit.coefficients + share * change) ** 2 / prior) / 2
        return -weights @ loss.value(scores + share * move, y) - penalty

    for step in range(60):
        prior = shape * fit.scale * relevance
        loss = loss.refreshed(scores, y, weights, fit.determined)
        now = np.maximum(loss.curvature(scores, y), 1e-9)
        # The curvature is the costly part, and a slightly old one leads to the same optimum.
        if (np.abs(now - curvature) > _SETTLED * (curvature + curvature.mean())).any():
            curvature = now
            problem = LeastSquares(design, weights * curvature)
        ridge = problem.solve(scores - loss.slope(scores, y) / curvature, prior)
        move = design @ ridge.coefficients + ridge.intercept - scores
        share = 1 / max(1, np.sqrt(np.mean(move**2)) / 1.5)  # a full step can overshoot from afar
        change = ridge.coefficients - fit.coefficients
        reach = np.abs(move).max()
        # So can a damped one, on the few rows that have a rare sign. No step shorter than 1 does.
        while share * reach > 1 and log_posterior(share) < log_posterior(0):
            share /= 2
        fit.coefficients += share * change
        fit.intercept += share * (ridge.intercept - fit.intercept)
        scores += share * move
        fit.determined = 1 + ridge.determined.sum()

        if step > ROUNDS and np.abs(move).mean() < 1e-3 and reach < 0.1:
            break
        if 1 <= step <= ROUNDS:
            total = DAMPING * np.sum(fit.coefficients**2 / prior) * fit.scale + PRIOR_COEFFICIENTS * EXPECTED_SCALE
            fit.scale = total / (ridge.determined.sum() + PRIOR_COEFFICIENTS)
            in_block = np.bincount(blocks, DAMPING * fit.coefficients**2 / (shape * fit.scale)) + PRIOR_COEFFICIENTS
            relevance = (in_block / (np.bincount(blocks, ridge.determined) + PRIOR_COEFFICIENTS))[blocks]
    fit.log_evidence = log_posterior(0) - ridge.log_volume
    return fit
