"""Trains a network whose outputs are class scores. All circuit models share this."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qohort.engine.kernels.descent import PROGRESS, Examples, Learner, Schedule, run_epochs
from qohort.engine.memory import load_network
from qohort.engine.network import Network
from qohort.engine.simulation import checked
from qohort.errors import InputError

# Compiled code cannot be interrupted, so it comes back to Python after about this many amplitude updates.
_WORK_BETWEEN_RETURNS = 200_000_000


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


def examples_of(rows: np.ndarray, labels: np.ndarray, class_weights: np.ndarray) -> Examples:
    """Rows with labels from 0 up, and the weight of each class in the loss."""
    rows, labels = checked("inputs", rows, None, None), np.array(labels, np.int64)
    if labels.shape != (len(rows),) or not _within(labels, len(class_weights)):
        raise InputError(f"Each row needs one label from 0 to {len(class_weights) - 1}.")
    return Examples(rows, labels, checked("class weights", class_weights, None))


def _within(indices: np.ndarray, stop: int) -> bool:
    return not len(indices) or bool(indices.min() >= 0 and indices.max() < stop)


def train(
    network: Network,
    start: Start,
    examples: Examples,
    training: np.ndarray,
    validation: np.ndarray,
    settings: Settings,
    seed: int,
) -> Trained:
    """Minimises cross-entropy on the rows numbered `training`, and watches those numbered `validation`."""
    if (examples.rows.shape[1], len(examples.class_weights)) != (network.n_inputs, network.n_outputs):
        raise InputError(f"This network takes {network.n_inputs} inputs and {network.n_outputs} classes.")
    training, validation = np.array(training, np.int64), np.array(validation, np.int64)
    if not (len(training) and _within(np.concatenate([training, validation]), len(examples.rows))):
        raise InputError("Training needs at least one row, and row numbers within the examples.")
    weights, penalty, centre = (checked("weights", part, network.n_weights) for part in start)
    program, work = load_network(network, backward=True)

    learner = Learner(
        weights.copy(),
        weights.copy(),
        gradient=np.zeros_like(weights),
        mean=np.zeros_like(weights),
        mean_square=np.zeros_like(weights),
        dice=np.array([seed], np.uint64),
        progress=np.array([(0, 0, 0, np.inf)], PROGRESS),
    )
    schedule = Schedule(
        float(settings.learning_rate),
        int(settings.batch_size or len(training)),
        int(settings.patience or settings.max_epochs),
        float(settings.tolerance),
    )
    work_per_epoch = len(training) * (int(program.gates["size"].sum()) + len(weights) + 100)
    progress, history = learner.progress[0], []
    while (left := settings.max_epochs - progress["epochs"]) and (
        progress["epochs"] - progress["best_epoch"] < schedule.patience
    ):
        history.append(np.zeros((min(left, 1 + _WORK_BETWEEN_RETURNS // work_per_epoch, 10_000), 4)))
        history[-1][:, 2:] = np.nan
        run_epochs(program, work, examples, training, validation, schedule, penalty, centre, learner, history[-1])

    curves = np.concatenate(history)[: progress["epochs"]]
    if not np.isfinite(learner.weights).all():
        raise InputError("Training diverged. Lower the learning rate.")
    if settings.patience is None:
        return Trained(learner.weights, curves, len(curves))
    return Trained(learner.best_weights, curves, int(progress["best_epoch"]))
