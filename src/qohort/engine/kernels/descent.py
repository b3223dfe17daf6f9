"""The training loop: softmax cross-entropy, Adam (Kingma and Ba, 2015), batches and early stopping."""

import math
from typing import NamedTuple

import numpy as np

from qohort.engine.kernels.jit import entry_point, inline, kernel
from qohort.engine.kernels.lanes import LANES
from qohort.engine.kernels.layout import Program, Workspace
from qohort.engine.kernels.network import reverse, run, set_row, set_weights, take_gradient
from qohort.engine.kernels.random import shuffle

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8

PROGRESS = np.dtype([("steps", "i8"), ("epochs", "i8"), ("best_epoch", "i8"), ("best_loss", "f8")])


class Examples(NamedTuple):
    rows: np.ndarray
    labels: np.ndarray
    class_weights: np.ndarray


class Schedule(NamedTuple):
    learning_rate: float
    batch_size: int
    patience: int
    tolerance: float


class Learner(NamedTuple):
    """All that changes during training, so that the loop can be left and entered again."""

    weights: np.ndarray
    best_weights: np.ndarray
    gradient: np.ndarray
    mean: np.ndarray
    mean_square: np.ndarray
    dice: np.ndarray
    progress: np.ndarray


@kernel
def _score(
    program: Program, work: Workspace, examples: Examples, chosen: np.ndarray, dice: np.ndarray
) -> tuple[float, int]:
    """The summed loss of the chosen rows and how many are right. With dice it learns: slopes go back."""
    last = program.stages[-1]
    scores, slopes = work.tape[last.target :], work.slopes[last.target :]
    loss, right = 0.0, 0
    for start in range(0, len(chosen), LANES):
        block = chosen[start : start + LANES]
        for lane in range(len(block)):
            set_row(program, work, lane, examples.rows[block[lane]])
        run(program, work, dice)
        for lane in range(len(block)):
            label, top, norm = examples.labels[block[lane]], 0, 0.0
            for k in range(1, last.width):
                top = k if scores[k, lane] > scores[top, lane] else top
            for k in range(last.width):
                slopes[k, lane] = 1.0 if k == top else math.exp(scores[k, lane] - scores[top, lane])
                norm += slopes[k, lane]
            weight = examples.class_weights[label]
            loss += weight * (math.log(norm) + scores[top, lane] - scores[label, lane])
            right += top == label
            for k in range(last.width):
                slopes[k, lane] = weight * (slopes[k, lane] / norm - (k == label))
        if len(dice):
            reverse(program, work)
    return loss, right


@inline
def _adam_step(learner: Learner, rows: int, rate: float, penalty: np.ndarray, centre: np.ndarray) -> None:
    progress = learner.progress[0]
    progress.steps += 1
    step = rate / (1 - BETA_1**progress.steps)
    unbias = 1 / (1 - BETA_2**progress.steps)
    for i in range(len(learner.weights)):
        slope = learner.gradient[i] * (1 / rows) + penalty[i] * (learner.weights[i] - centre[i])
        learner.mean[i] = mean = BETA_1 * learner.mean[i] + (1 - BETA_1) * slope
        learner.mean_square[i] = square = BETA_2 * learner.mean_square[i] + (1 - BETA_2) * slope * slope
        learner.weights[i] -= step * mean / (math.sqrt(square * unbias) + EPSILON)


@entry_point
def run_epochs(
    program: Program,
    work: Workspace,
    examples: Examples,
    training: np.ndarray,
    validation: np.ndarray,
    schedule: Schedule,
    penalty: np.ndarray,
    centre: np.ndarray,
    learner: Learner,
    history: np.ndarray,
) -> None:
    """An epoch for each row of `history`, or until patience runs out.

    A row is the loss and accuracy on the training rows, as each batch met them, then on the validation rows.
    """
    progress, weights = learner.progress[0], learner.weights
    set_weights(program, work, weights)
    for record in history:
        if schedule.batch_size < len(training):
            shuffle(training, learner.dice)
        for start in range(0, len(training), schedule.batch_size):
            batch = training[start : start + schedule.batch_size]
            loss, right = _score(program, work, examples, batch, learner.dice)
            record[0] += loss / len(training)
            record[1] += right / len(training)
            take_gradient(program, work, learner.gradient)
            _adam_step(learner, len(batch), schedule.learning_rate, penalty, centre)
            set_weights(program, work, weights)
        progress.epochs += 1

        watched = record[0]
        if len(validation):
            loss, right = _score(program, work, examples, validation, learner.dice[:0])
            watched = record[2] = loss / len(validation)
            record[3] = right / len(validation)
        if watched < progress.best_loss - schedule.tolerance:
            progress.best_loss, progress.best_epoch = watched, progress.epochs
            for i in range(len(weights)):
                learner.best_weights[i] = weights[i]
        elif progress.epochs - progress.best_epoch >= schedule.patience:
            return
