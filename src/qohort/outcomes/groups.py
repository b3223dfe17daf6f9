"""What rows that belong together, such as one patient's visits, hold and are worth."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def count_groups(groups: np.ndarray | None) -> int | None:
    return None if groups is None else len(pd.unique(groups))


def strata_by_group(strata: np.ndarray, groups: ArrayLike, weights: ArrayLike = 1) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group, numbered from 0, and the rows of each stratum in each, (groups, strata)."""
    members = np.unique(np.asarray(groups), return_inverse=True)[1]
    counts = np.zeros((members.max() + 1, strata.max() + 1))
    np.add.at(counts, (members, strata), np.asarray(weights, float))
    return members, counts


def row_weights(strata: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """A group counts as one row if its rows always share their stratum, and in full if they are unrelated."""
    if groups is None:
        return np.ones(len(strata))
    members, counts = strata_by_group(strata, groups)
    sizes = counts.sum(axis=1)
    by_chance = ((counts.sum(axis=0) / len(strata)) ** 2).sum()
    agreeing = (counts * (counts - 1)).sum() / max((sizes * (sizes - 1)).sum(), 1)
    kappa = np.clip((agreeing - by_chance) / (1 - by_chance), 0, 1)
    return sizes[members] ** -kappa


def shuffled_rows(y: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """For each row, the row whose outcome it takes in a shuffle of whole groups."""
    if groups is None:
        return rng.permutation(len(y))
    _, first, members, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    if (y == y[first][members]).all():
        return rng.permutation(first)[members]

    def by_group_size() -> np.ndarray:
        return np.lexsort((rng.random(len(y)), rng.permutation(len(sizes))[members], sizes[members]))

    # Outcomes differ within groups: groups of one size swap theirs, each in a new order.
    giving, taking = by_group_size(), by_group_size()
    rows = np.empty(len(y), int)
    rows[taking] = giving
    return rows
