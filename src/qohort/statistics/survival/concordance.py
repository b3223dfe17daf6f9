"""The share of pairs of patients in which the one who has the event first has the higher risk.

A patient with a competing event never has the event, and so comes after all who do (Wolbers et al., 2009).
"""

from functools import cached_property

import numpy as np

from qohort.engine.kernels.jit import entry_point, inline
from qohort.outcomes.survival import EVENT


class Pairs:
    """The rows in order of time and of risk, which both indices need."""

    def __init__(self, causes: np.ndarray, times: np.ndarray, risks: np.ndarray) -> None:
        self.is_event, self.is_competing = causes == EVENT, causes > EVENT
        self.ranks = np.unique(risks, return_inverse=True)[1]
        # Whoever ends otherwise at the time of an event was still at risk of it.
        self.stages = 2 * np.unique(times, return_inverse=True)[1] + ~self.is_event
        self.order = np.argsort(self.stages, kind="stable")

    def _against(self, weights: np.ndarray, *, later: bool) -> np.ndarray:
        """For each row, the weight of the later or earlier rows that have a lower risk, and that of them all."""
        sums = np.zeros((2, len(weights)))
        if weights.any():
            order = self.order[::-1].copy() if later else self.order
            _sum_passed(order, self.stages, self.ranks, weights.astype(float), np.zeros(len(order) + 1), sums)
        return sums

    def harrell(self) -> float:
        sums = self._later + self._against(self.is_competing, later=False)
        return _share(sums @ self.is_event)

    def uno(self, followed: np.ndarray, is_early: np.ndarray) -> float:
        """For the events that are early, weighted by each row's chance of being `followed` up to its time."""
        sums = self._later / followed + self._against(self.is_competing / followed, later=False)
        return _share(sums @ ((self.is_event & is_early) / followed))

    @cached_property
    def _later(self) -> np.ndarray:
        return self._against(np.ones(len(self.ranks)), later=True)


def _share(sums: np.ndarray) -> float:
    return float(sums[0] / sums[1]) if sums[1] else np.nan


@inline
def _below(tree: np.ndarray, rank: int) -> float:
    total = 0.0
    while rank > 0:
        total += tree[rank]
        rank -= rank & -rank
    return total


@entry_point
def _sum_passed(
    order: np.ndarray, stages: np.ndarray, ranks: np.ndarray, weights: np.ndarray, tree: np.ndarray, sums: np.ndarray
) -> None:
    """The rows of earlier stages are kept in Fenwick's tree, by rank. An equal risk counts half."""
    added, total = 0, 0.0
    for row in order:
        while stages[order[added]] != stages[row]:
            passed = order[added]
            node = ranks[passed] + 1
            while node < len(tree):
                tree[node] += weights[passed]
                node += node & -node
            total += weights[passed]
            added += 1
        if stages[row] % 2 == 0:  # only an event starts a pair
            sums[0, row] = (_below(tree, ranks[row]) + _below(tree, ranks[row] + 1)) / 2
            sums[1, row] = total
