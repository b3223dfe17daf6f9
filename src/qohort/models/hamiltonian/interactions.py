"""Finds the pairs of features whose joint effect a fitted score has missed."""

import numpy as np
from scipy.special import expit

PRIOR = 0.3**2 * np.array([[1, 0.09], [0.09, 0.09**2]])
"""The variance of an interaction's coefficients: rising with rising, rising with arched, and so on."""


def chance_of_interaction(
    factors: np.ndarray, event: np.ndarray, scores: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each pair above the diagonal, from a score test of the products of its factors.

    `factors` is (rows, features, 2): a rising and an arched function of each feature, standardised. The prior
    expects about one interaction in all, so the more pairs there are, the more evidence each one needs.
    """
    risk, width = expit(scores), factors.shape[1]
    residual, curvature = (weights * (event - risk))[:, None], (weights * risk * (1 - risk))[:, None]
    evidence = np.zeros((width, width))
    for (first, second), prior in np.ndenumerate(PRIOR):
        a, b = factors[:, :, first], factors[:, :, second]
        # The larger of the expected and the observed variance, so that a few outlying rows prove nothing.
        information = np.maximum((a**2 * curvature).T @ b**2, (a**2 * residual**2).T @ b**2)
        pull = (a * residual).T @ b
        evidence += (pull**2 / (information + 1 / prior) - np.log1p(information * prior)) / 2
    return np.triu(expit(evidence - np.log(max(width * (width - 1) / 2, 3))), 1)
