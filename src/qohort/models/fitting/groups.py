"""What rows that belong together, such as one patient's visits, hold and are worth."""

import numpy as np
from numpy.typing import ArrayLike


def classes_by_group(labels: np.ndarray, groups: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group, numbered from 0, and the rows of each class in each, (groups, classes)."""
    members = np.unique(np.asarray(groups), return_inverse=True)[1]
    counts = np.zeros((members.max() + 1, labels.max() + 1))
    np.add.at(counts, (members, labels), 1)
    return members, counts


def row_weights(labels: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """A group counts as one row if its rows always share their outcome, and in full if they are unrelated."""
    if groups is None:
        return np.ones(len(labels))
    members, counts = classes_by_group(labels, groups)
    sizes, by_chance = counts.sum(axis=1), ((counts.sum(axis=0) / len(labels)) ** 2).sum()
    agreeing = (counts * (counts - 1)).sum() / max((sizes * (sizes - 1)).sum(), 1)
    return sizes[members] ** -np.clip((agreeing - by_chance) / (1 - by_chance), 0, 1)
