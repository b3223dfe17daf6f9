"""What the swarm methods have in common."""

from collections.abc import Callable

import numpy as np

Cost = Callable[[np.ndarray], np.ndarray]
"""From positions, (population, dimensions), to a cost for each."""


def inside(positions: np.ndarray) -> np.ndarray:
    """Mirrored at the cube's walls. Clipping would pile positions up there, in ties."""
    return 1 - np.abs(positions % 2 - 1)


def keep_better(positions: np.ndarray, costs: np.ndarray, candidates: np.ndarray, cost: Cost) -> None:
    """Moves each member to its candidate unless that is worse. Equal costs let it drift over a plateau."""
    candidates = inside(candidates)
    accepted = (found := cost(candidates)) <= costs
    positions[accepted], costs[accepted] = candidates[accepted], found[accepted]
