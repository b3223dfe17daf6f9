"""Weighted ridge regression with a free intercept: one step of Newton's method under any loss."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.lapack import dtrtri

from qohort.runtime.slicing import slices

_ROWS_AT_ONCE = 1024


class Ridge(NamedTuple):
    coefficients: np.ndarray
    intercept: float
    determined: np.ndarray
    """How far the data rather than the prior decide each coefficient, from 0 to 1."""
    log_volume: float


class LeastSquares:
    """For one design and set of weights, and any target and prior variances."""

    def __init__(self, design: np.ndarray, weights: np.ndarray) -> None:
        self.design = design
        self.weights = weights
        self.root = np.sqrt(weights)
        self.means = weights @ design / weights.sum()

    def _centred(self, rows: slice) -> np.ndarray:
        part = self.design[rows] - self.means
        part *= self.root[rows, None]
        return part

    @cached_property
    def _gram(self) -> np.ndarray:
        parts = map(self._centred, slices(len(self.design), _ROWS_AT_ONCE))
        return sum((part.T @ part for part in parts), np.zeros(1))

    def solve(self, target: np.ndarray, prior: np.ndarray) -> Ridge:
        offset = self.weights @ target / self.weights.sum()
        spread = np.sqrt(prior)
        if len(self.design) < len(prior):  # fewer rows than terms: solve among the rows
            wide = self._centred(slice(None)) * spread
            lower = cholesky(wide @ wide.T + np.eye(len(wide)), lower=True)
            half = solve_triangular(lower, wide, lower=True)
            solution = solve_triangular(lower, self.root * (target - offset), lower=True) @ half
            determined = (half**2).sum(axis=0)
        else:
            lower = np.linalg.cholesky(spread[:, None] * self._gram * spread + np.eye(len(prior)))
            half = dtrtri(lower, lower=True)[0] if len(prior) else lower  # its inverse
            moment = spread * (self.weights * (target - offset) @ self.design)
            solution = (half @ moment) @ half
            determined = 1 - (half**2).sum(axis=0)
        coefficients = spread * solution
        return Ridge(coefficients, offset - self.means @ coefficients, determined, np.log(np.diag(lower)).sum())
