from itertools import islice

import numpy as np
import pytest
from scipy import stats

from qohort.selection.swarms import METHODS
from qohort.selection.swarms.cuckoo import BETA, levy

# Each is least, at 0, where all of z are 0. Then the half-width of its usual domain, and a cost that counts as found.
FUNCTIONS = {
    "sphere": (lambda z: (z**2).sum(1), 5.12, 1e-6),
    "rosenbrock": (lambda z: 100 * (z[:, 1] + 1 - (z[:, 0] + 1) ** 2) ** 2 + z[:, 0] ** 2, 2, 0.02),
    "rastrigin": (lambda z: (z**2 + 10 - 10 * np.cos(2 * np.pi * z)).sum(1), 5.12, 0.05),
    "ackley": (
        lambda z: 20 + np.e - 20 * np.exp(-0.2 * np.sqrt((z**2).mean(1))) - np.exp(np.cos(2 * np.pi * z).mean(1)),
        32,
        0.01,
    ),
}


def lowest_cost(method, function, width, seed):
    rng, seen = np.random.default_rng(seed), []

    def cost(positions):
        assert ((positions >= 0) & (positions <= 1)).all()
        seen.extend(values := function(2 * width * (positions - [0.31, 0.58, 0.72])))
        return values

    positions = rng.random((25, 3))
    list(islice(METHODS[method](cost, positions, cost(positions), rng), 400))
    return min(seen)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_the_minimum_of_standard_functions(method, name):
    function, width, found = FUNCTIONS[name]
    assert min(lowest_cost(method, function, width, seed) for seed in range(3)) < found


def test_levy_flights_have_the_tail_of_a_stable_law():
    steps = np.abs(levy((400_000,), np.random.default_rng(0)))
    for length in (10, 30):
        assert np.mean(steps > length) == pytest.approx(2 * stats.levy_stable.sf(length, BETA, 0), rel=0.15)
