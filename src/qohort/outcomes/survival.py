"""An outcome that is the time to an event, which may be censored or forestalled by a competing event."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from qohort.errors import InputError
from qohort.outcomes.incidence import incidence_by
from qohort.outcomes.outcome import Censoring, Description, Outcome
from qohort.words import duration

CENSORED, EVENT = 0, 1
"""The causes that end follow-up. Those that compete are numbered on from 2."""
MOST_CAUSES = 20
NO_EVENT = "no event"
"""What is predicted of a row whose risk is below the threshold."""


def events_and_times(causes: ArrayLike, times: ArrayLike) -> np.ndarray:
    """The `y` of a survival model: a structured array, as in scikit-survival.

    Parameters
    ----------
    causes : for each row, 0 or False if it was censored, 1 or True for the event, and 2 and up for competing events.
    times : from the start of follow-up to that end.
    """
    events, times = np.asarray(causes), np.asarray(times, float)
    if events.shape != times.shape or events.ndim != 1:
        raise InputError("Each row needs one event and one time.")
    if events.dtype.kind not in "biuf" or not np.isin(events, np.arange(MOST_CAUSES + 1)).all():
        raise InputError(
            f"An event must be 0 (censored), 1, or up to {MOST_CAUSES} for one that competes. It comes before the time."
        )
    if not (np.isfinite(times) & (times >= 0)).all():
        raise InputError("Every time must be known, finite and not negative.")
    y = np.empty(len(events), [("event", bool if events.max(initial=0) <= EVENT else np.int64), ("time", float)])
    y["event"], y["time"] = events, times
    return y


@dataclass(frozen=True, eq=False)
class TimeToEvent(Outcome):
    """`y` is from `events_and_times`. Its strata are the rows with the event by the horizon, and all others."""

    horizon: float
    names: tuple[str, ...] = ("censored", "event")
    """Of each cause."""
    unit: str = ""

    kind = "survival"
    suited = "an estimator with predict_risk(X, times), or with predict_survival_function if no event competes"

    @classmethod
    def for_fitting(cls, y: np.ndarray) -> Self:
        """With a horizon that leaves the earliest events, of at most half the rows, as a stratum."""
        times = np.sort(y["time"][y["event"] == EVENT])
        names = tuple(map(str, range(int(y["event"].max()) + 1)))
        return cls(y, float(times[: max(len(y) // 2, 1)][-1]), names)

    @cached_property
    def causes(self) -> np.ndarray:
        return self.y["event"].astype(np.int64)

    @cached_property
    def times(self) -> np.ndarray:
        return np.ascontiguousarray(self.y["time"])

    @property
    def n_causes(self) -> int:
        return len(self.names) - 1

    @cached_property
    def causes_by_horizon(self) -> np.ndarray:
        return np.where(self.times <= self.horizon, self.causes, CENSORED)

    @cached_property
    def strata(self) -> np.ndarray:
        return (self.causes_by_horizon == EVENT).astype(int)

    @cached_property
    def is_at_risk(self) -> np.ndarray:
        """At the horizon. Follow-up that is cut off on that very day has reached it."""
        return (self.times >= self.horizon) & (self.causes_by_horizon == CENSORED)

    @property
    def is_known(self) -> np.ndarray:
        """Whether the event came by the horizon."""
        return self.is_at_risk | (self.causes_by_horizon != CENSORED)

    @property
    def is_settled(self) -> np.ndarray:
        return self.is_at_risk | (self.strata == 1)

    @property
    def fold_strata(self) -> np.ndarray:
        return np.select([self.is_at_risk, self.strata == 1, self.is_known], [0, 1, 2], 3)

    @property
    def labels(self) -> tuple[str, ...]:
        by = duration(self.horizon, self.unit)
        return f"no event seen by {by}", f"event by {by}"

    @property
    def positive(self) -> str:
        return self.names[EVENT]

    @property
    def events(self) -> int:
        return int(self.strata.sum())

    @property
    def incidence(self) -> float:
        """Of the event by the horizon."""
        return incidence_by(self.horizon, self.causes, self.times)

    def at(self, horizon: float) -> Self:
        return replace(self, horizon=horizon)

    def describe(self, target: str) -> Description:
        censoring = Censoring(
            unit=self.unit,
            events_in_all=int((self.causes == EVENT).sum()),
            competing=list(self.names[EVENT + 1 :]),
            competing_events=int((self.causes_by_horizon > EVENT).sum()),
            censored=int((~self.is_known).sum()),
            at_risk=int(self.is_at_risk.sum()),
            incidence=self.incidence,
        )
        return super().describe(target).model_copy(update={"horizon": self.horizon, "censoring": censoring})

    def suits(self, estimator: Any) -> bool:
        while not _predicts_over_time(estimator):
            estimator = estimator[-1] if hasattr(estimator, "steps") else getattr(estimator, "estimator", None)
            if estimator is None:
                return False
        return hasattr(estimator, "predict_risk") or self.n_causes == 1

    def predict(self, estimator: Any, X: Any) -> np.ndarray:
        """The chance of no event by the horizon, and of the event."""
        while not _predicts_over_time(estimator):  # a pipeline or a search passes on only the usual methods
            if hasattr(estimator, "steps"):
                X = estimator[:-1].transform(X) if len(estimator) > 1 else X
            estimator = estimator[-1] if hasattr(estimator, "steps") else estimator.best_estimator_
        if hasattr(estimator, "predict_risk"):
            return _both(np.ravel(estimator.predict_risk(X, [self.horizon])))
        return _both(np.array([1 - curve(self.horizon) for curve in estimator.predict_survival_function(X)]))

    def from_scores(self, estimator: Any, scores: np.ndarray) -> np.ndarray:
        return _both(estimator.hazards_.incidence(scores, np.array([self.horizon]))[:, 0])

    @property
    def n_predictions(self) -> int:
        return 2


def _predicts_over_time(estimator: Any) -> bool:
    return hasattr(estimator, "predict_risk") or hasattr(estimator, "predict_survival_function")


def _both(risks: np.ndarray) -> np.ndarray:
    return np.c_[1 - risks, risks]
