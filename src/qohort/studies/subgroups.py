"""A model's figures on the held-out rows of each subgroup."""

from collections.abc import Mapping
from dataclasses import astuple

import numpy as np

from qohort.outcomes.privacy import are_enough, are_few, count_patients, withheld
from qohort.statistics.assessment import Assessment
from qohort.statistics.estimates import of_subgroup
from qohort.statistics.intervals import Interval
from qohort.studies.design import Rows
from qohort.studies.results import Subgroup
from qohort.studies.running import ModelFits
from qohort.tables.outcome.target import RARE
from qohort.tables.strata import GAPS
from qohort.words import SIGNIFICANT


def subgroup_figures(fits: ModelFits, masks: Mapping[str, np.ndarray]) -> dict[str, Subgroup]:
    """The masks are over the cohort's rows, each of which is in one."""
    rows = fits.design.development
    members = _members(masks, rows)
    _, patients = rows.tabulated(np.argmax(list(members.values()), axis=0), len(members))
    # The cohort table tells how many values are missing, so those rows could hide nothing.
    is_known = np.array([name != GAPS for name in members])
    is_hidden = are_few(patients).sum(axis=1) > 0
    is_hidden[is_known] = withheld(patients[is_known]).any(axis=1)
    subgroups = {}
    for (name, inside), of_strata, hide in zip(members.items(), patients, is_hidden, strict=True):
        can_be_judged = are_enough(of_strata).all() and rows.outcome[inside].has_every_stratum
        figures = of_subgroup(fits.repeats, fits.design.folds, rows.groups, inside) if can_be_judged else {}
        subgroups[name] = Subgroup(
            rows=int(inside.sum()),
            events=None if hide else rows.outcome[inside].events,
            figures=_as_printed(figures, fits.design.assessment) if hide else figures,
        )
    return subgroups


def _members(masks: Mapping[str, np.ndarray], rows: Rows) -> dict[str, np.ndarray]:
    """A final test can leave a subgroup with too few patients to be named."""
    members: dict[str, np.ndarray] = {}
    for name, mask in masks.items():
        inside = mask[rows.numbers]
        shown = name if name == GAPS or are_enough(count_patients(inside, rows.patients)) else RARE
        members[shown] = members.get(shown, False) | inside
    return {name: inside for name, inside in members.items() if inside.any()}


def _as_printed(figures: dict[str, Interval], assessment: Assessment) -> dict[str, Interval]:
    """Exact figures, or the accuracy beside the sensitivity and specificity, would tell the number of events."""
    shown = (metric for metric in assessment.brief if metric.name in figures and metric.digits != SIGNIFICANT)
    return {metric.name: Interval(*np.round(astuple(figures[metric.name]), metric.digits).tolist()) for metric in shown}
