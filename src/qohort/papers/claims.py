"""A verdict on each claim, computed from the numbers under each protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from qohort.papers.sections import Measured, side_by_side
from qohort.statistics.intervals import LEVEL, Interval, t_interval
from qohort.words import number, with_span

HOLDS, UNDECIDED, FAILS = "holds", "undecided", "does not hold"
NOT_JUDGED = "not judged"
_ROUNDING = 5e-4
_NOTHING = 1e-9


def finding(holds: bool, evidence: str, *, could_hold: bool = False) -> dict[str, str]:
    return {"verdict": HOLDS if holds else UNDECIDED if could_hold else FAILS, "evidence": evidence}


def claim(statement: str, published: str | None, ours: dict | None, leak_free: dict | None = None) -> dict[str, Any]:
    return {"claim": statement} | side_by_side(published, ours, leak_free)


def unjudged(judged: dict[str, Any]) -> dict[str, Any]:
    """A claim with its figures alone, for a run that is too short to be evidence."""
    return {key: cell | {"verdict": NOT_JUDGED} if isinstance(cell, dict) else cell for key, cell in judged.items()}


def _evidence(interval: Mapping[str, float], sign: str = "") -> str:
    """Every figure here is a share, or a difference of two."""
    shown = {name: float(np.clip(interval[name], -1, 1)) for name in ("estimate", "low", "high")}
    is_fixed = shown["high"] - shown["low"] < _NOTHING
    return number(shown["estimate"], sign=sign) if is_fixed else with_span(Interval(**shown), sign=sign)


def reaches(published: float, ours: Mapping[str, float]) -> dict[str, str]:
    """Undecided if the estimate falls short but its range does not."""
    least = published - _ROUNDING
    return finding(ours["estimate"] >= least, _evidence(ours), could_hold=ours["high"] >= least)


def is_positive(difference: Mapping[str, float]) -> dict[str, str]:
    """Undecided if the interval holds both gains and losses."""
    evidence = _evidence(difference, "+") if np.isfinite(difference["low"]) else "too few seeds"
    return finding(difference["low"] > _NOTHING, evidence, could_hold=not difference["high"] <= _NOTHING)


def difference_over_seeds(differences: ArrayLike, test_share: float) -> dict[str, float]:
    """A 95% interval that allows for random splits sharing rows, as the study's does for folds."""
    values = np.asarray(differences, float)
    mean = values.mean()
    n = len(values)
    half = np.inf
    if n > 1:
        half = stats.t.isf(LEVEL / 2, n - 1) * values.std(ddof=1) * np.sqrt(1 / n + test_share / (1 - test_share))
    return {"estimate": mean, "low": mean - half, "high": mean + half}


def reaching(statement: str, measured: Measured, metric: str) -> dict[str, Any]:
    published, ours, leak_free = measured.compared(metric).values()
    return claim(statement, number(published), reaches(published, ours), leak_free and reaches(published, leak_free))


def beating(
    statement: str, first: Sequence[Measured], second: Sequence[Measured], metric: str, test_share: float
) -> dict[str, Any]:
    """The mean of the `first` models less that of the `second`, paired by seed and by fold."""

    def gain(values_of: Any) -> np.ndarray:
        means = [np.mean([values_of(model) for model in models], axis=0) for models in (first, second)]
        return means[0] - means[1]

    published = gain(lambda model: model.published.get(metric, np.nan))
    by_seed = difference_over_seeds(gain(lambda model: model.over_seeds(metric)), test_share)
    by_fold = asdict(t_interval(gain(lambda model: model.study["by_fold"][metric])))
    stated = None if np.isnan(published) else number(float(published), sign="+")
    return claim(statement, stated, is_positive(by_seed), is_positive(by_fold))
