"""Cuckoo search (Yang and Deb, 2009)."""

from collections.abc import Iterator
from math import gamma, pi, sin

import numpy as np

from qohort.selection.swarms.population import Cost, keep_better

BETA = 1.5
ABANDONED = 0.25
STEP = 0.5


def levy(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Steps with a power-law tail of exponent BETA, by Mantegna's method."""
    ratio = gamma(1 + BETA) * sin(pi * BETA / 2) / (gamma((1 + BETA) / 2) * BETA * 2 ** ((BETA - 1) / 2))
    return rng.normal(0, ratio ** (1 / BETA), shape) / np.abs(rng.normal(size=shape)) ** (1 / BETA)


def cuckoo(cost: Cost, nests: np.ndarray, costs: np.ndarray, rng: np.random.Generator) -> Iterator[None]:
    n_abandoned = max(1, round(ABANDONED * len(nests)))
    while True:
        # Flights are scaled by the distance to another nest, so they shorten as the nests agree.
        reach = nests - np.roll(nests, rng.integers(1, len(nests)), axis=0)
        keep_better(nests, costs, nests + STEP * levy(nests.shape, rng) * reach, cost)

        worst = np.argsort(costs)[-n_abandoned:]
        nests[worst] = rng.random(nests[worst].shape)
        costs[worst] = cost(nests[worst])
        yield
