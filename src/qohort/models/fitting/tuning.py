"""Inner folds for tuning. Every tuned model, quantum or classical, gets the same amount."""

from typing import Any

import numpy as np

from qohort.outcomes.folds import Fold, stratified_folds

N_FOLDS = 5
ENOUGH_HELD_OUT = 3000
ENOUGH_OF_A_CLASS = 200
MOST_TRAINING_ROWS = 16_000


def inner_folds(strata: np.ndarray, groups: Any, rng: np.random.Generator) -> list[Fold]:
    """Five, less any that does not train on every stratum."""
    folds = stratified_folds(strata, groups, N_FOLDS, rng)
    return [(training, held) for training, held in folds if np.isin(np.unique(strata), strata[training]).all()]


def enough_to_tune(folds: list[Fold], strata: np.ndarray) -> list[Fold]:
    """On a large table, as few of them as hold out enough rows."""
    held_out = np.zeros(strata.max() + 1)
    for number, (_, held) in enumerate(folds, 1):
        held_out += np.bincount(strata[held], minlength=len(held_out))
        if held_out.sum() >= ENOUGH_HELD_OUT and held_out.min() >= ENOUGH_OF_A_CLASS:
            return folds[:number]
    return folds
