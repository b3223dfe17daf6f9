"""The training loop: Adam (Kingma and Ba, 2015), batches and early stopping, compiled once for each kind of loss."""

import math
from typing import NamedTuple

import numpy as np

from qohort.engine.kernels.jit import by_type, entry_point, inline, kernel
from qohort.engine.kernels.lanes import LANES, prefetch
from qohort.engine.kernels.layout import Program, Workspace
from qohort.engine.kernels.network import reverse, run, set_row, set_weights, take_gradient
from qohort.engine.kernels.random import shuffle
from qohort.engine.kernels.team import Team, meet, whose_turn
from qohort.engine.losses import NetworkLoss

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8
_CELLS_IN_CACHE = 1 << 16

PROGRESS = np.dtype([("steps", "i8"), ("epochs", "i8"), ("best_epoch", "i8"), ("best_loss", "f8")])


class Examples(NamedTuple):
    rows: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    """Of each row in the loss."""
    loss: NetworkLoss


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
    rng: np.ndarray
    """For the batches, and for dropout in the chunk at hand."""
    progress: np.ndarray


@by_type("on_block")
def _on_block(
    loss: NetworkLoss, scores: np.ndarray, slopes: np.ndarray, y: np.ndarray, weights: np.ndarray, rows: np.ndarray
) -> tuple[float, int]:
    return loss.on_block(scores, slopes, y, weights, rows)


@inline
def _score(
    program: Program, work: Workspace, examples: Examples, chosen: np.ndarray, rng: np.ndarray
) -> tuple[float, int]:
    """The summed loss of the chosen rows and how many are right. Given an `rng` it learns: slopes go back."""
    last = program.stages[-1]
    scores, slopes = work.tape[last.target :], work.slopes[last.target :]
    loss, right = 0.0, 0
    for start in range(0, len(chosen), LANES):
        block = chosen[start : start + LANES]
        for lane in range(len(block)):
            set_row(program, work, lane, examples.rows[block[lane]])
        if examples.rows.size > _CELLS_IN_CACHE:  # shuffled rows of a large table would each wait on memory
            for row in chosen[start + LANES : start + 2 * LANES]:
                prefetch(examples.rows[row])
                prefetch(examples.y[row:])
                prefetch(examples.weights[row:])
        run(program, work, rng)
        block_loss, block_right = _on_block(examples.loss, scores, slopes, examples.y, examples.weights, block)
        loss += block_loss
        right += block_right
        if len(rng):
            reverse(program, work)
    return loss, right


@kernel
def _score_together(
    program: Program, work: Workspace, examples: Examples, batch: np.ndarray, learner: Learner, team: Team, learn: bool
) -> tuple[float, float]:
    """As `_score`, shared out over the team. Learning leaves the summed gradient in the learner."""
    results = team.results[whose_turn(team)]
    gradient = learner.gradient[: len(learner.gradient) if learn else 0]
    size = LANES * -(-len(batch) // (LANES * len(results)))
    for chunk in range(team.rank, len(results), len(team.meetings)):
        learner.rng[1] = learner.rng[0] ^ np.uint64((learner.progress[0].steps * len(results) + chunk + 1) << 20)
        rows, rng = batch[chunk * size : (chunk + 1) * size], learner.rng[1 : 1 + learn]
        results[chunk, 0], results[chunk, 1] = _score(program, work, examples, rows, rng)
        if learn:
            take_gradient(program, work, results[chunk, 2 : 2 + len(gradient)])
    meet(team)
    loss = right = 0.0
    gradient[:] = 0.0
    for result in results:
        loss, right = loss + result[0], right + result[1]
        for i in range(len(gradient)):
            gradient[i] += result[2 + i]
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
    team: Team,
    history: np.ndarray,
) -> None:
    """An epoch for each row of `history`, or until patience runs out.

    A row is the loss and accuracy on the training rows, as each batch met them, then on the validation rows.
    """
    progress, weights = learner.progress[0], learner.weights
    set_weights(program, work, weights)
    for record in history:
        if schedule.batch_size < len(training):
            shuffle(training, learner.rng)
        for start in range(0, len(training), schedule.batch_size):
            batch = training[start : start + schedule.batch_size]
            loss, right = _score_together(program, work, examples, batch, learner, team, np.bool_(True))
            record[0] += loss / len(training)
            record[1] += right / len(training)
            _adam_step(learner, len(batch), schedule.learning_rate, penalty, centre)
            set_weights(program, work, weights)
        progress.epochs += 1

        watched = record[0]
        if len(validation):
            loss, right = _score_together(program, work, examples, validation, learner, team, np.bool_(False))
            watched = record[2] = loss / len(validation)
            record[3] = right / len(validation)
        if watched < progress.best_loss - schedule.tolerance:
            progress.best_loss, progress.best_epoch = watched, progress.epochs
            for i in range(len(weights)):
                learner.best_weights[i] = weights[i]
        elif progress.epochs - progress.best_epoch >= schedule.patience:
            return
