"""Inner folds for tuning. Every tuned model, quantum or classical, gets the same amount."""

from typing import Any

import numpy as np

from qohort.models.fitting.folds import Fold, stratified_folds

N_FOLDS = 5
ENOUGH_HELD_OUT = 3000
ENOUGH_OF_A_CLASS = 200
MOST_TRAINING_ROWS = 16_000


def tuning_folds(labels: np.ndarray, groups: Any, rng: np.random.Generator) -> list[Fold]:
    """Five folds, or on a large table as few of them as hold out enough rows. Each trains on every class."""
    folds: list[Fold] = []
    held_out = np.zeros(labels.max() + 1)
    for training, validation in stratified_folds(labels, groups, N_FOLDS, rng):
        enough = held_out.sum() >= ENOUGH_HELD_OUT and held_out.min() >= ENOUGH_OF_A_CLASS
        if not enough and np.bincount(labels[training], minlength=len(held_out)).all():
            folds.append((training, validation))
            held_out += np.bincount(labels[validation], minlength=len(held_out))
    return folds


def at_most(count: int, rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """About `count` of the `rows`, with the classes in the same proportions and none lost."""
    if len(rows) <= count:
        return rows
    classes = (rng.permutation(rows[labels[rows] == label]) for label in np.unique(labels[rows]))
    return np.sort(np.concatenate([part[: -(-len(part) * count // len(rows))] for part in classes]))
