"""The outer folds, which all models share."""

import numpy as np

from qohort.errors import InputError
from qohort.outcomes.folds import stratified_folds
from qohort.outcomes.groups import strata_by_group
from qohort.outcomes.outcome import Outcome

LEAST_PER_STRATUM = 5
LEAST_PER_FOLD = 2
MOST_SITE_FOLDS = 40


def outer_folds(outcome: Outcome, groups: np.ndarray | None, n_folds: int, repeats: int, seed: int) -> np.ndarray:
    """The fold of each row in each repeat. A rare stratum gives fewer folds, and few groups fewer repeats."""
    _require_enough(outcome)
    sizes = outcome.settled_sizes
    for count in range(min(n_folds, sizes.min() // LEAST_PER_FOLD), 1, -1):
        # More folds in all than there are groups would count the same evidence again.
        useful = repeats if groups is None else np.clip(len(np.unique(groups)) // count, 1, repeats)
        draws = [_draw(outcome, groups, count, np.random.default_rng([seed, r])) for r in range(useful)]
        if all(draw is not None for draw in draws):
            return np.array(draws)
    raise InputError(
        "The rows of one outcome all belong to one group, so no split can both train and test on it. "
        "Add patients, or name a finer --group. If that names sites, give it as --site."
    )


def site_folds(outcome: Outcome, sites: np.ndarray, seed: int) -> np.ndarray:
    """One repeat, with a fold for each site. Sites with too few of an outcome for a figure are held out together."""
    _require_enough(outcome)
    members, counts = strata_by_group(outcome.strata, sites, outcome.is_settled)
    least = LEAST_PER_STRATUM if (counts.min(axis=1) >= LEAST_PER_STRATUM).sum() > 1 else LEAST_PER_FOLD
    alone = counts.min(axis=1) >= least
    if not 0 < alone.sum() <= MOST_SITE_FOLDS:
        return outer_folds(outcome, sites, min(MOST_SITE_FOLDS, len(counts)), 1, seed)
    folds = np.where(alone, alone.cumsum() - 1, alone.sum())
    if counts[~alone].sum(axis=0).min() < least:
        folds[~alone] = counts[alone].sum(axis=1).argmin()
    if not folds.any():
        raise InputError("Only one site has enough rows of each outcome, so none can be held out. Leave out --site.")
    return folds[members][None]


def _require_enough(outcome: Outcome) -> None:
    sizes = outcome.settled_sizes
    if sizes.min() < LEAST_PER_STRATUM:
        raise InputError(
            f"Only {sizes.min()} row(s) have the outcome {outcome.labels[sizes.argmin()]!r}, and a study needs "
            f"{LEAST_PER_STRATUM} of each outcome. Add patients, or merge outcomes by repeating --positive."
        )


def _draw(outcome: Outcome, groups: np.ndarray | None, count: int, rng: np.random.Generator) -> np.ndarray | None:
    """None if a few tries give no split with every stratum in every fold."""
    for _ in range(5):
        tests = [test for _, test in stratified_folds(outcome.fold_strata, groups, count, rng)]
        if len(tests) == count and all(outcome[test].has_every_stratum for test in tests):
            folds = np.empty(len(outcome), int)
            for number, test in enumerate(tests):
                folds[test] = number
            return folds
    return None
