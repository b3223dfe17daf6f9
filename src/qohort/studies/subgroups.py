"""A model's figures on the held-out rows of one subgroup."""

from typing import Any

import numpy as np

from qohort.studies.running import Run
from qohort.studies.statistics.estimates import BLOCKS, pooled_figures, single_sample
from qohort.tables.strata import FEWEST_TO_NAME

FEWEST_OF_AN_OUTCOME = 5


def subgroup_figures(run: Run, mask: np.ndarray) -> dict[str, Any]:
    """`mask` is over the cohort's rows."""
    rows = run.design.development
    inside = mask[rows.numbers]
    sizes = np.bincount(rows.labels[inside], minlength=rows.labels.max() + 1)
    events = sizes[1] if len(sizes) == 2 else sizes.min()
    found = {"rows": sizes.sum(), "events": events if sizes.sum() >= FEWEST_TO_NAME else None}
    if sizes.min() < FEWEST_OF_AN_OUTCOME:
        return found
    repeats = [scored[inside] for scored in run.repeats]
    folds, groups = run.design.folds[:, inside], rows[inside].groups
    if all(len(np.unique(of_row)) == run.design.n_folds for of_row in folds):
        return found | pooled_figures(repeats, folds, groups)
    # It misses some folds, as a site does when sites are the groups, so its own rows must show the variation.
    return found | single_sample(repeats[0], None if groups is None or len(set(groups)) < BLOCKS else groups)
