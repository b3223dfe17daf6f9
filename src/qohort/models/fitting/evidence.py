"""Ridge logistic regression that learns its own penalties, by maximising the evidence (MacKay, 1992).

Coefficients come in blocks. Each has the prior variance `shape * scale * relevance[block]`, where the shape
is given and the rest is learned, so no rows are spent on inner folds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit

from qohort.models.fitting.ridge import LeastSquares

EXPECTED_SCALE = 1.5
IMAGINED = 3.0  # coefficients of the expected size, which steady each estimate of a variance
CAUTION = 0.85  # the plain update overfits small tables a little
ROUNDS = 8
_SETTLED = 0.1  # how far a row's curvature may be out of date


@dataclass
class Posterior:
    coefficients: np.ndarray
    intercept: float
    scale: float = EXPECTED_SCALE
    log_evidence: float = 0.0


def fit_by_evidence(
    design: np.ndarray, event: np.ndarray, weights: np.ndarray, shape: np.ndarray, blocks: np.ndarray
) -> Posterior:
    """For terms of variance 1, `shape` should sum to about 1. The score's variance is then about `scale`."""
    start = float(logit(np.average(event, weights=weights)))
    fit, relevance = Posterior(np.zeros(len(shape)), start), np.ones(len(shape))
    scores, variance = np.full(len(event), start), np.zeros(len(event))

    def height(share: float) -> float:
        """The log-posterior, so far along the step at hand."""
        penalty = np.sum((fit.coefficients + share * change) ** 2 / prior) / 2
        return weights @ log_expit(np.where(event, 1, -1) * (scores + share * move)) - penalty

    for step in range(60):
        risk, prior = expit(scores), shape * fit.scale * relevance
        now = np.maximum(risk * (1 - risk), 1e-9)
        # The curvature is the costly part, and a slightly old one leads to the same optimum.
        if (np.abs(now - variance) > _SETTLED * (variance + variance.mean())).any():
            variance, problem = now, LeastSquares(design, weights * now)
        ridge = problem.solve(scores + (event - risk) / variance, prior)
        move = design @ ridge.coefficients + ridge.intercept - scores
        share = 1 / max(1, np.sqrt(np.mean(move**2)) / 1.5)  # a full step can overshoot from afar
        change, reach = ridge.coefficients - fit.coefficients, np.abs(move).max()
        # So can a damped one, on the few rows that have a rare sign. No step shorter than 1 does.
        while share * reach > 1 and height(share) < height(0):
            share /= 2
        fit.coefficients += share * change
        fit.intercept += share * (ridge.intercept - fit.intercept)
        scores += share * move

        if step > ROUNDS and np.abs(move).mean() < 1e-3 and reach < 0.1:
            break
        if 1 <= step <= ROUNDS:
            total = CAUTION * np.sum(fit.coefficients**2 / prior) * fit.scale + IMAGINED * EXPECTED_SCALE
            fit.scale = total / (ridge.determined.sum() + IMAGINED)
            in_block = np.bincount(blocks, CAUTION * fit.coefficients**2 / (shape * fit.scale)) + IMAGINED
            relevance = (in_block / (np.bincount(blocks, ridge.determined) + IMAGINED))[blocks]
    fit.log_evidence = height(0) - ridge.log_volume
    return fit


def events_of(labels: np.ndarray) -> list[np.ndarray]:
    """The one event of two classes, or each of several against the rest."""
    return [labels == label for label in range(int(labels.max() == 1), labels.max() + 1)]
