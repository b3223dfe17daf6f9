"""Trains a network on any loss of its outputs, by compiled Adam. All circuit models share this."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from qohort.engine.fusion import fuse
from qohort.engine.kernels.descent import PROGRESS, Examples, Learner, Schedule, run_epochs
from qohort.engine.kernels.lanes import LANES
from qohort.engine.kernels.team import Team
from qohort.engine.memory import load_network
from qohort.engine.network import Network
from qohort.engine.simulation import checked
from qohort.errors import InputError
from qohort.runtime.threads import all_at_once

# Work is counted in amplitude updates, each about a quarter of a nanosecond.
_WORK_BETWEEN_RETURNS = 400_000_000  # compiled code cannot be interrupted, so it comes back to Python
_LEAST_WORK_IN_A_CHUNK = 40_000
_MOST_CHUNKS = 32


@dataclass(frozen=True)
class Settings:
    max_epochs: int
    learning_rate: float
    batch_size: int | None = None
    """None is all rows."""
    patience: int | None = None
    """Stop after so many epochs without a better loss, and keep the best weights. The loss is that of the
    validation rows, or without any that of the training rows. None runs every epoch."""
    tolerance: float = 0.0
    """How much lower a loss must be to count as better."""


class Start(NamedTuple):
    """The first weights. Training adds `sum(penalty * (weights - centre)**2) / 2` to the mean loss."""

    weights: np.ndarray
    penalty: np.ndarray
    centre: np.ndarray


@dataclass(frozen=True)
class Trained:
    weights: np.ndarray
    history: np.ndarray
    """For each epoch: training loss and accuracy, then validation loss and accuracy (NaN without any)."""
    best_epoch: int
    """The epoch that the weights are from, counted from 1."""


def _within(indices: np.ndarray, stop: int) -> bool:
    return not len(indices) or bool(indices.min() >= 0 and indices.max() < stop)


@lru_cache(maxsize=256)
def _work_in_a_row(network: Network) -> int:
    in_gates = sum(run.size for circuit in network.circuits for run in fuse(circuit)[0])
    return 2 * in_gates + network.n_weights + 150


def _chunks_in_a_batch(network: Network, rows: int) -> int:
    """The most threads that can share a step. It is a power of two, so that they share evenly."""
    most = min(rows * _work_in_a_row(network) // _LEAST_WORK_IN_A_CHUNK, rows // LANES, _MOST_CHUNKS)
    return 1 << (max(int(most), 1).bit_length() - 1)


def train(
    network: Network,
    start: Start,
    examples: Examples,
    training: np.ndarray,
    validation: np.ndarray,
    settings: Settings,
    seed: int,
    n_threads: Callable[[], int] = lambda: 1,
) -> Trained:
    """Minimises the examples' loss on the rows numbered `training`, and watches those numbered `validation`.

    `n_threads` is asked again every few epochs, so that threads which have finished other work can join in.
    """
    if examples.rows.shape != (len(examples.y), network.n_inputs) or examples.weights.shape != (len(examples.y),):
        raise InputError(f"This network takes rows of {network.n_inputs} inputs, each with its outcome and weight.")
    examples.loss.require_fit(examples.y, network.n_outputs)
    training, validation = np.array(training, np.int64), np.array(validation, np.int64)
    if not (len(training) and _within(np.concatenate([training, validation]), len(examples.rows))):
        raise InputError("Training needs at least one row, and row numbers within the examples.")
    weights, penalty, centre = (checked("weights", part, network.n_weights) for part in start)
    schedule = Schedule(
        float(settings.learning_rate),
        int(settings.batch_size or len(training)),
        int(settings.patience or settings.max_epochs),
        float(settings.tolerance),
    )

    n_chunks = _chunks_in_a_batch(network, min(schedule.batch_size, len(training)))
    learner = _learner(weights, seed)
    memory = cache(lambda rank: load_network(network, backward=True))

    def run_together(count: int, n_epochs: int) -> np.ndarray:
        meetings = np.zeros((count, 16), np.int64)
        results = np.zeros((2, n_chunks, len(weights) + 16))
        copies = [(training, learner), *(deepcopy((training, learner)) for _ in range(1, count))]

        def run(rank: int) -> np.ndarray:
            order, own = copies[rank]
            team = Team(rank, meetings, results)
            history = np.tile([0, 0, np.nan, np.nan], (n_epochs, 1))
            try:
                run_epochs(*memory(rank), examples, order, validation, schedule, penalty, centre, own, team, history)
            except BaseException:
                meetings[rank] = np.iinfo(np.int64).max  # or the others would wait for this thread for ever
                raise
            return history

        return all_at_once(run, count)[0]

    progress = learner.progress[0]
    stretch = min(1 + _WORK_BETWEEN_RETURNS // (len(training) * _work_in_a_row(network)), 10_000)
    parts = []
    while progress["epochs"] < settings.max_epochs and progress["epochs"] - progress["best_epoch"] < schedule.patience:
        n_epochs = min(settings.max_epochs - progress["epochs"], stretch)
        parts.append(run_together(min(n_threads(), n_chunks), n_epochs))
    history = np.concatenate(parts)[: progress["epochs"]]
    if not np.isfinite(learner.weights).all():
        raise InputError("Training diverged. Lower the learning rate.")
    if settings.patience is None:
        return Trained(learner.weights, history, len(history))
    return Trained(learner.best_weights, history, int(progress["best_epoch"]))


def _learner(weights: np.ndarray, seed: int) -> Learner:
    gradient, mean, mean_square = np.zeros((3, len(weights)))
    rng = np.array([seed, 0], np.uint64)
    progress = np.array([(0, 0, 0, np.inf)], PROGRESS)
    return Learner(weights.copy(), weights.copy(), gradient, mean, mean_square, rng, progress)
