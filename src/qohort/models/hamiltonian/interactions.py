"""Finds the pairs of features whose joint effect a fitted score has missed."""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit

PRIOR = 0.3**2 * np.array([[1, 0.09], [0.09, 0.09**2]])
"""The variance of an interaction's coefficients: rising with rising, rising with arched, and so on."""


def chance_of_interaction(parts: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]], variance: float) -> np.ndarray:
    """For each pair above the diagonal, from a score test of the products of its factors.

    Each part is some rows' factors, and the slope and curvature of their loss. Factors are (rows, features, 2): a
    rising and an arched function of each feature, standardised. The prior expects about one interaction in all,
    so the more pairs there are, the more evidence each one needs. `variance` is a factor on the prior's.
    """
    pull = expected = observed = np.zeros(1)
    for factors, slope, curvature in parts:
        values = factors.reshape(len(factors), -1)
        squares = values**2
        pull = pull + (values.T * slope) @ values
        expected = expected + (squares.T * curvature) @ squares
        observed = observed + (squares.T * slope**2) @ squares
    width = len(pull) // 2
    # The larger of the two variances, so that a few outlying rows prove nothing.
    information = np.maximum(expected, observed)
    prior = np.tile(variance * PRIOR, (width, width))
    of_products = (pull**2 / (information + 1 / prior) - np.log1p(information * prior)) / 2
    evidence = of_products.reshape(width, 2, width, 2).sum(axis=(1, 3))
    return np.triu(expit(evidence - np.log(max(width * (width - 1) / 2, 3))), 1)
