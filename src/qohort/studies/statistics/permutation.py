"""Outcomes shuffled so that nothing can be learned, while rows of one group stay as alike as they were."""

import numpy as np


def permuted(labels: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    if groups is None:
        return rng.permutation(labels)
    _, first, members, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    if (labels == labels[first][members]).all():
        return rng.permutation(labels[first])[members]
    # Outcomes differ within groups: groups of one size swap theirs, each in a new order.
    giving, taking = (
        np.lexsort((rng.random(len(labels)), rng.permutation(len(sizes))[members], sizes[members])) for _ in range(2)
    )
    shuffled = np.empty_like(labels)
    shuffled[taking] = labels[giving]
    return shuffled


def permutation_p(observed: float, shuffled: np.ndarray) -> float:
    """Counts the real run among the shuffled ones, so it is never zero (Phipson and Smyth, 2010)."""
    return float((1 + (shuffled >= observed).sum()) / (1 + len(shuffled)))
