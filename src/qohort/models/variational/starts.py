"""A member's first weights, with their penalties."""

import numpy as np

from qohort.engine import Network, evaluate
from qohort.engine.training import Examples, Start


def stage_start(weights: np.ndarray, penalty: float = 0.0, centre: float | np.ndarray | None = None) -> Start:
    """Part of a start. The penalty pulls towards the first weights unless another centre is given."""
    weights = np.ravel(weights)
    return Start(weights, np.full(len(weights), penalty), np.full(len(weights), weights if centre is None else centre))


def joined(parts: list[Start]) -> Start:
    return Start(*map(np.concatenate, zip(*parts, strict=True)))


def with_closing_biases(start: Start, network: Network, examples: Examples, training: np.ndarray) -> Start:
    """Set to the best constant scores, so that no patience is spent on finding a rare event's rate."""
    sample = examples.rows[training[:: 1 + len(training) // 16]]
    wanted = examples.loss.first_scores(examples.y[training], examples.weights[training])
    weights = start.weights.copy()
    weights[-network.n_outputs :] += wanted - evaluate(network, weights, sample).mean(axis=0)
    return start._replace(weights=weights)
