"""How the existing score did, on the rows that have it. Filling its gaps would make it easy to beat."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from qohort.statistics.comparisons import side_by_side
from qohort.statistics.estimates import cross_validated
from qohort.statistics.intervals import Interval
from qohort.statistics.scored import mean_predictions
from qohort.studies.catalogue import BASELINE
from qohort.studies.design import Design
from qohort.studies.results import ExistingScore
from qohort.studies.running import ModelFits


def scored_rows(own: ModelFits) -> np.ndarray | None:
    """The mask of those that have the score. None if it cannot be judged on them."""
    design, rows = own.design, own.design.development
    known = rows.features[design.baseline].notna().to_numpy()
    of_folds = [known & (folds == fold) for folds in design.folds for fold in range(design.n_folds)]
    return known if not own.error and all(rows.outcome[of_fold].has_every_stratum for of_fold in of_folds) else None


def assess_score(design: Design, target: str, fits: Mapping[str, ModelFits], names: list[str]) -> ExistingScore:
    own, test = fits[BASELINE.name], design.final_test
    if (known := scored_rows(own)) is None:
        error = own.error or "too few rows of each outcome have the score."
        return ExistingScore(title=str(BASELINE.title), status="failed", error=error)
    rows = design.development[known]
    repeats = [scored[known] for scored in own.repeats]
    scores = {name: fits[name].scores_of(known) for name in (*names, BASELINE.name)}
    on_test = own.on_final_test() if test is not None and test.features[design.baseline].notna().all() else None
    return ExistingScore(
        title=str(BASELINE.title),
        status="finished",
        rows=len(rows),
        reading=_reading(design),
        outcome=design.supplied and rows.outcome.describe(target),
        mean_risks=design.supplied and mean_predictions(repeats[0]),
        comparisons=side_by_side(scores, [(name, BASELINE.name) for name in names], rows.outcome, rows.groups),
        holdout=on_test and _of_the_score(on_test, design),
        figures=_of_the_score(cross_validated(repeats, design.folds[:, known], rows.groups), design),
    )


def _reading(design: Design) -> Literal["risk", "chance of no event", "refitted"]:
    if design.supplied is None:
        return "refitted"
    return "chance of no event" if design.supplied.of_no_event else "risk"


def _of_the_score(figures: dict[str, Interval], design: Design) -> dict[str, Interval]:
    """A refitted score is calibrated by the refitting, which says nothing of the score."""
    calibration = [metric.name for metric in design.assessment.metrics if metric.is_calibration]
    return figures if design.supplied else figures | dict.fromkeys(calibration, Interval(np.nan, np.nan, np.nan))
