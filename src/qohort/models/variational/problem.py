"""What a network is trained on: the examples, and each member's share of them."""

from typing import NamedTuple

import numpy as np

from qohort.engine import Network
from qohort.engine.training import Examples
from qohort.models.training import Training
from qohort.outcomes.folds import Fold, stratified_folds


class Share(NamedTuple):
    """What one member works with. All shares are drawn before any training, so threads change nothing."""

    training: np.ndarray
    validation: np.ndarray
    seed: int
    evidence: float
    """What the training rows are worth, where those of a group tell much the same, times the contrasts to learn."""


class Problem(NamedTuple):
    network: Network
    examples: Examples
    shares: list[Share]


def draw_shares(training: Training, n_members: int, n_folds: int | None, rng: np.random.Generator) -> list[Share]:
    """Each member holds out a different one of `n_folds` folds. With None, a single member trains on all rows."""
    everyone = np.arange(len(training.X))
    if training.validation is not None:
        folds = [(np.setdiff1d(everyone, training.validation), training.validation)] * n_members
    elif n_folds is not None:
        folds = _enough_folds(training, n_members, n_folds, rng)
    else:
        folds = []
    if not folds:
        folds = [(everyone, everyone[:0])]
    worth = training.evidence * training.objective.n_contrasts  # each needs its own room in the same weights
    return [Share(rows, held, int(rng.integers(2**63)), worth[rows].sum()) for rows, held in folds]


def _enough_folds(training: Training, count: int, n_folds: int, rng: np.random.Generator) -> list[Fold]:
    folds: list[Fold] = []
    while len(folds) < count:
        more = stratified_folds(training.outcome.strata, training.groups, n_folds, rng)
        if not more:  # a single group cannot be split
            break
        folds += more
    return folds[:count]
