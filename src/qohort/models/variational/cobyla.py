"""Training without gradients, by SciPy's COBYLA."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy.optimize import minimize

from qohort.engine import Network, evaluate
from qohort.engine.training import Examples, Settings, Start, Trained

EVALUATIONS_AN_EPOCH = 10


class _NoPatienceLeft(Exception):
    pass


def train_by_cobyla(
    network: Network,
    start: Start,
    examples: Examples,
    training: np.ndarray,
    validation: np.ndarray,
    settings: Settings,
    seed: int,
    n_threads: Callable[[], int],
) -> Trained:
    """Epochs start once COBYLA has probed each weight. Each records the best weights so far.

    It is serial and draws nothing, so it leaves `seed` and `n_threads` unused.
    """
    probes = network.n_weights + 1
    tried: list[float] = []
    leader = start.weights
    epochs: list[np.ndarray] = []
    history: list[tuple[float, ...]] = []

    def score(weights: np.ndarray, rows: np.ndarray) -> tuple[float, float]:
        if not len(rows):
            return np.nan, np.nan
        scores = evaluate(network, weights, examples.rows[rows])
        y = examples.y[rows]
        return (examples.weights[rows] * examples.loss.value(scores, y)).mean(), examples.loss.hits(scores, y).mean()

    def end_epoch() -> None:
        epochs.append(leader)
        history.append((*score(leader, training), *score(leader, validation)))

    def best_epoch() -> int:
        return len(epochs) if settings.patience is None else 1 + int(np.argmin([row[2] for row in history]))

    def objective(weights: np.ndarray) -> float:
        nonlocal leader
        value = score(weights, training)[0] + start.penalty @ (weights - start.centre) ** 2 / 2
        leader = weights.copy() if value < min(tried, default=np.inf) else leader
        tried.append(value)
        if len(tried) > probes and (len(tried) - probes) % EVALUATIONS_AN_EPOCH == 0:
            end_epoch()
            if settings.patience and len(epochs) - best_epoch() >= settings.patience:
                raise _NoPatienceLeft
        return value

    options = {"maxiter": probes + EVALUATIONS_AN_EPOCH * settings.max_epochs, "rhobeg": 0.5}
    with suppress(_NoPatienceLeft):
        minimize(objective, start.weights, method="COBYLA", options=options)
    if len(tried) != probes + EVALUATIONS_AN_EPOCH * len(epochs) or not epochs:  # it converged within an epoch
        end_epoch()
    return Trained(epochs[best_epoch() - 1], np.array(history), best_epoch())
