"""A cheap measure of how much each column alone says about the outcome."""

import numpy as np

from qohort.features.scaling import ranks


def explained_share(values: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """For each column, the share of its variance that lies between the strata."""
    centred = values - values.mean(axis=0)
    sums = np.eye(strata.max() + 1)[strata].T @ centred
    between = (sums**2 / np.maximum(np.bincount(strata), 1)[:, None]).sum(axis=0)
    return between / ((centred**2).sum(axis=0) + 1e-12)


def squared_correlation(values: np.ndarray, signal: np.ndarray) -> np.ndarray:
    centred, signal = values - values.mean(axis=0), signal - signal.mean()
    return (signal @ centred) ** 2 / ((centred**2).sum(axis=0) * (signal @ signal) + 1e-12)


def association(X: np.ndarray, signal: np.ndarray) -> np.ndarray:
    """By rank, and at half weight by distance from the middle, which finds a risk that rises at both ends.

    The signal is each row's stratum, or as floats any number that rises with its outcome.
    """
    ranked = ranks(X, share=1.0)(X)
    share = squared_correlation if signal.dtype.kind == "f" else explained_share
    return share(ranked, signal) + share(np.abs(ranked - 0.5), signal) / 2
