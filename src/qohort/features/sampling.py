"""Samples of a long table in which a rare class is not lost."""

import numpy as np


def of_each_class(most: int, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The numbers of up to `most` random rows of each class, the lowest label's first."""
    return np.concatenate([rng.permutation(np.flatnonzero(labels == label))[:most] for label in np.unique(labels)])
