"""An existing score that is a risk already. Refitting it would hide how wrong its risks are."""

import re
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from qohort.statistics.classes.metrics import auroc_error
from qohort.statistics.kinds import ASSESSMENTS
from qohort.tables import Cohort
from qohort.tables.names import words

_PERCENT = {"pct", "percent", "percentage"}
_RISK = re.compile(r"risk|prob|pred|chance|surviv|mortal|score", re.IGNORECASE)
_UNITS = {"ng", "pg", "ug", "mg", "ml", "dl", "mmol", "umol", "iu", "cm", "mm", "kg", "ratio", "percentile"}


class SuppliedRisk(BaseEstimator):
    """Gives its one column as the risk. `whole` is 1 or 100, and `of_no_event` is for a chance of survival."""

    def __init__(self, whole: float, of_no_event: bool) -> None:
        self.whole = whole
        self.of_no_event = of_no_event

    def fit(self, X: Any, y: np.ndarray) -> Self:
        return self

    def predict_risk(self, X: Any, times: Any) -> np.ndarray:
        """Of a time to event, it is taken to be by the horizon."""
        return self.predict_proba(X)[:, 1:]

    def predict_proba(self, X: Any) -> np.ndarray:
        chance = np.asarray(X, float)[:, 0] / self.whole
        return np.c_[chance, 1 - chance] if self.of_no_event else np.c_[1 - chance, chance]


def supplied_risk(cohort: Cohort, development: np.ndarray) -> SuppliedRisk | None:
    """None for points, grades and the like, which need a regression to become a risk."""
    if cohort.baseline is None or cohort.outcome.positive is None:
        return None
    column = (cohort.aside if cohort.baseline in cohort.aside else cohort.features)[cohort.baseline]
    if column.dtype == "category" or (whole := _whole(column.dropna().to_numpy(), cohort, development)) is None:
        return None
    rows = development[column.iloc[development].notna().to_numpy()]
    chance, outcome = column.to_numpy()[rows], cohort.outcome[rows]
    concordance = ASSESSMENTS[outcome.kind].score(outcome, np.c_[-chance, chance])
    return SuppliedRisk(whole, of_no_event=bool(concordance + 2 * auroc_error(0.5, outcome.settled_sizes) < 0.5))


def _whole(values: np.ndarray, cohort: Cohort, development: np.ndarray) -> float | None:
    """What stands for certainty. A measurement can lie below 1 too, and one such as HbA1c is in percent."""
    entry = next(entry for entry in cohort.codebook.entries if entry.name == cohort.baseline)
    title = f"{entry.name} {entry.label}"
    has_unit = entry.unit not in ("", "%") or not _UNITS.isdisjoint(words(title))
    if has_unit or not len(values) or values.min() < 0 or values.max() > 100 or np.isin(values, (0, 1)).all():
        return None
    if not ("%" in title + entry.unit or _PERCENT.intersection(words(title))):
        return 1.0 if values.max() <= 1 else None
    if not _RISK.search(title):
        return None
    # Small percentages and fractions look alike, but only one of them is within ten times the share of events.
    return 1.0 if values.max() <= 1 and values.mean() < 10 * cohort.outcome[development].strata.mean() else 100.0
