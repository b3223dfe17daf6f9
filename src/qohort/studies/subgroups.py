"""A model's figures on the held-out rows of each subgroup."""

from collections.abc import Mapping

import numpy as np

from qohort.outcomes.privacy import are_enough, are_few, withheld
from qohort.statistics.estimates import of_subgroup
from qohort.studies.results import Subgroup
from qohort.studies.running import ModelFits
from qohort.tables.strata import GAPS


def subgroup_figures(fits: ModelFits, masks: Mapping[str, np.ndarray]) -> dict[str, Subgroup]:
    """The masks are over the cohort's rows, each of which is in one."""
    rows = fits.design.development
    members = np.array([mask[rows.numbers] for mask in masks.values()])
    _, patients = rows.tabulated(members.argmax(axis=0), len(masks))
    # The cohort table tells how many values are missing, so those rows could hide nothing.
    is_known = np.array([name != GAPS for name in masks])
    is_hidden = are_few(patients).sum(axis=1) > 0
    is_hidden[is_known] = withheld(patients[is_known]).any(axis=1)
    subgroups = {}
    for name, inside, of_strata, hide in zip(masks, members, patients, is_hidden, strict=True):
        if inside.any():
            figures = (
                of_subgroup(fits.repeats, fits.design.folds, rows.groups, inside) if are_enough(of_strata).all() else {}
            )
            events = None if hide else rows.outcome[inside].events
            subgroups[name] = Subgroup(rows=int(inside.sum()), events=events, figures=figures)
    return subgroups
