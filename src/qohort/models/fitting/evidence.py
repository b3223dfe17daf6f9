"""Ridge logistic regression that learns its own penalties, by maximising the evidence (MacKay, 1992).

Coefficients come in blocks. Each has the prior variance `shape * scale * relevance[block]`, where the shape
is given and the rest is learned, so no rows are spent on inner folds.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import expit, log_expit, logit

EXPECTED_SCALE = 1.5
IMAGINED = 3.0  # coefficients of the expected size, which steady each estimate of a variance
CAUTION = 0.85  # the plain update overfits small tables a little
ROUNDS = 8
_ROWS_AT_ONCE = 8192


@dataclass
class Posterior:
    coefficients: np.ndarray
    intercept: float
    scores: np.ndarray
    """The log-odds of each training row."""
    scale: float = EXPECTED_SCALE
    log_evidence: float = 0.0


class _Ridge(NamedTuple):
    coefficients: np.ndarray
    intercept: float
    determined: np.ndarray
    """How far the data rather than the prior decide each coefficient, from 0 to 1."""
    log_volume: float


def _ridge(design: np.ndarray, weights: np.ndarray, target: np.ndarray, prior: np.ndarray) -> _Ridge:
    """Weighted least squares with a free intercept: one step of Newton's method."""
    means, offset = weights @ design / weights.sum(), weights @ target / weights.sum()
    root, spread = np.sqrt(weights), np.sqrt(prior)
    response = root * (target - offset)

    def whitened(rows: slice) -> np.ndarray:
        return (design[rows] - means) * root[rows, None] * spread

    if len(design) < len(prior):  # fewer rows than terms: solve among the rows
        wide = whitened(slice(None))
        lower = cholesky(wide @ wide.T + np.eye(len(wide)), lower=True)
        half = solve_triangular(lower, wide, lower=True)
        solution, determined = solve_triangular(lower, response, lower=True) @ half, (half**2).sum(axis=0)
    else:
        gram, moment = np.eye(len(prior)), np.zeros(len(prior))
        for start in range(0, len(design), _ROWS_AT_ONCE):
            part = whitened(rows := slice(start, start + _ROWS_AT_ONCE))
            gram += part.T @ part
            moment += response[rows] @ part
        lower = cholesky(gram, lower=True)
        half = solve_triangular(lower, np.eye(len(prior)), lower=True)
        solution, determined = (half @ moment) @ half, 1 - (half**2).sum(axis=0)
    coefficients = spread * solution
    return _Ridge(coefficients, offset - means @ coefficients, determined, np.log(np.diag(lower)).sum())


def fit_by_evidence(
    design: np.ndarray, event: np.ndarray, weights: np.ndarray, shape: np.ndarray, blocks: np.ndarray
) -> Posterior:
    """For terms of variance 1, `shape` should sum to about 1. The score's variance is then about `scale`."""
    start = float(logit(np.average(event, weights=weights)))
    fit, relevance = Posterior(np.zeros(len(shape)), start, np.full(len(event), start)), np.ones(len(shape))
    for step in range(60):
        risk, prior = expit(fit.scores), shape * fit.scale * relevance
        variance = np.maximum(risk * (1 - risk), 1e-9)
        ridge = _ridge(design, weights * variance, fit.scores + (event - risk) / variance, prior)
        move = design @ ridge.coefficients + ridge.intercept - fit.scores
        share = 1 / max(1, np.sqrt(np.mean(move**2)) / 1.5)  # a full step can overshoot from afar
        fit.coefficients += share * (ridge.coefficients - fit.coefficients)
        fit.intercept += share * (ridge.intercept - fit.intercept)
        fit.scores += share * move

        sizes = fit.coefficients**2 / prior
        if step > ROUNDS and np.abs(move).mean() < 1e-3:
            break
        if 1 <= step <= ROUNDS:
            total = CAUTION * sizes.sum() * fit.scale + IMAGINED * EXPECTED_SCALE
            fit.scale = total / (ridge.determined.sum() + IMAGINED)
            in_block = np.bincount(blocks, CAUTION * fit.coefficients**2 / (shape * fit.scale)) + IMAGINED
            relevance = (in_block / (np.bincount(blocks, ridge.determined) + IMAGINED))[blocks]
    fit.log_evidence = weights @ log_expit(np.where(event, 1, -1) * fit.scores) - sizes.sum() / 2 - ridge.log_volume
    return fit


def events_of(labels: np.ndarray) -> list[np.ndarray]:
    """The one event of two classes, or each of several against the rest."""
    return [labels == label for label in range(int(labels.max() == 1), labels.max() + 1)]
