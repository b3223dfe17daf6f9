"""Rows that are pieces or copies of one patient's follow-up. Each would count as a patient followed from the start."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from qohort.errors import InputError
from qohort.outcomes.privacy import PatientOfRow
from qohort.outcomes.survival import CENSORED, TimeToEvent
from qohort.tables.cells.tally import Tally

FEWEST_ROWS = 10
MOST_BIAS = 0.02  # in the incidence

_ADVICE = (
    "Give one row for each patient, with the predictors as they were at the start and the whole time of follow-up."
)


def require_whole_follow_up(outcome: TimeToEvent, patients: PatientOfRow, others: Mapping[str, Tally]) -> None:
    for name, tally in others.items():
        if tally.numbers is not None and _starts(tally.values, outcome, patients):
            raise InputError(f"Many rows start, by {name!r}, at the time when another ends. {_ADVICE}")
    if patients is None:
        return
    rows = pd.DataFrame({"patient": patients, "time": outcome.times, "cause": outcome.causes})
    times = rows.groupby("patient")["time"]
    ended = (outcome.causes != CENSORED) & (times.transform("size") > 1).to_numpy()
    is_last = (times.rank(ascending=False, method="max") == 1).to_numpy()
    if ended.sum() >= FEWEST_ROWS and is_last[ended].mean() > 0.95:
        raise InputError(f"Each patient's rows lead up to one end, as visits do. {_ADVICE}")
    once = ~rows.duplicated().to_numpy()
    if abs(outcome[once].incidence - outcome.incidence) > MOST_BIAS and once.sum() < 1.05 * times.ngroups:
        raise InputError(f"A patient's time is repeated on each row, and some have more rows than others. {_ADVICE}")


def _starts(values: np.ndarray, outcome: TimeToEvent, patients: PatientOfRow) -> bool:
    """Whether they are where another row ends: one of the same patient, or if those are not known, the row above."""
    later = values > 0
    if later.sum() < FEWEST_ROWS or (values >= outcome.times).mean() > 0.01:
        return False
    if patients is None:
        return bool((values == np.roll(outcome.times, 1))[later].mean() > 0.8)
    ends = pd.MultiIndex.from_arrays([patients, outcome.times])
    return bool(pd.MultiIndex.from_arrays([patients, values]).isin(ends)[later].mean() > 0.8)
