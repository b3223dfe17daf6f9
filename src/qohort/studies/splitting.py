"""The outer folds, which all models share."""

import numpy as np

from qohort.errors import InputError
from qohort.models.fitting.folds import stratified_folds

LEAST_PER_CLASS = 5
LEAST_PER_FOLD = 2


def outer_folds(
    labels: np.ndarray,
    names: tuple[str, ...],
    groups: np.ndarray | None,
    n_folds: int,
    repeats: int,
    seed: int,
) -> np.ndarray:
    """The fold of each row in each repeat. A rare class gives fewer folds, and few groups fewer repeats."""
    sizes = np.bincount(labels, minlength=len(names))
    rarest = names[sizes.argmin()]
    if sizes.min() < LEAST_PER_CLASS:
        raise InputError(
            f"Only {sizes.min()} row(s) have the outcome {rarest!r}, and a study needs {LEAST_PER_CLASS} of "
            "each outcome. Add patients, or merge outcomes by repeating --positive."
        )
    for count in range(min(n_folds, sizes.min() // LEAST_PER_FOLD), 1, -1):
        # More folds in all than there are groups would count the same evidence again.
        useful = repeats if groups is None else np.clip(len(np.unique(groups)) // count, 1, repeats)
        draws = [_draw(labels, groups, count, np.random.default_rng([seed, r])) for r in range(useful)]
        if all(draw is not None for draw in draws):
            return np.array(draws)
    raise InputError(
        "The rows of one outcome all belong to one group, so no split can both train and test on it. "
        "Add patients, or name a finer --group. A patient identifier that occurs in several groups joins them: "
        "if the numbers start again in each, make them unique."
    )


def _draw(labels: np.ndarray, groups: np.ndarray | None, count: int, rng: np.random.Generator) -> np.ndarray | None:
    """None if a few tries give no split with every class in every fold."""
    for _ in range(5):
        tests = [test for _, test in stratified_folds(labels, groups, count, rng)]
        if len(tests) == count and all(len(np.unique(labels[test])) == labels.max() + 1 for test in tests):
            folds = np.empty(len(labels), int)
            for number, test in enumerate(tests):
                folds[test] = number
            return folds
    return None
