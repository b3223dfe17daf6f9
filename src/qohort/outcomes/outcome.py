"""What every kind of outcome can do. Folds, intervals, comparisons and the report need no more than this."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from qohort.outcomes.groups import shuffled_rows
from qohort.runtime.records import Number, Record


class Censoring(Record):
    """What became of the rows of a time to event."""

    unit: str
    """Of time, where the table tells it."""
    events_in_all: int
    competing: list[str]
    competing_events: int
    """By the horizon."""
    censored: int
    """Before the horizon."""
    at_risk: int
    """At the horizon."""
    incidence: Number
    """Of the event by the horizon."""


class Distribution(Record):
    """Of a continuous outcome."""

    unit: str
    mean: Number
    sd: Number


class Description(Record):
    """An outcome in a few counts."""

    kind: str
    target: str
    """The outcome's column."""
    labels: list[str]
    """The name of each stratum."""
    positive: str | None
    """The label of the event, where there is just one."""
    rows: int
    events: int | None
    classes: dict[str, int]
    """The rows of each stratum."""
    prevalence: float | None = None
    """Of the event in the population, where the rows are a case-control sample of it."""
    horizon: float | None = None
    """Of a time to event. `events` are those up to it."""
    censoring: Censoring | None = None
    distribution: Distribution | None = None

    @property
    def level(self) -> float:
        """The incidence of a time to event, or the mean of a continuous outcome."""
        if self.censoring:
            return self.censoring.incidence
        return self.distribution.mean if self.distribution else np.nan


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """The outcomes of some rows."""

    y: np.ndarray
    """As an estimator's `fit` takes them."""

    kind: ClassVar[str]
    suited: ClassVar[str]
    """The estimators that `suits` accepts, in words."""

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """For each row a number from 0 up. Folds and samples share each stratum out evenly."""

    @property
    @abstractmethod
    def labels(self) -> tuple[str, ...]:
        """The name of each stratum."""

    @property
    def positive(self) -> str | None:
        """The label of the event, where there is just one."""
        return None

    @property
    def events(self) -> int | None:
        return None

    @property
    def weights(self) -> np.ndarray:
        """How much of the population each row stands for."""
        return np.ones(len(self))

    @abstractmethod
    def suits(self, estimator: Any) -> bool:
        """Whether a scikit-learn estimator can predict this kind of outcome."""

    def adapt(self, estimator: Any) -> Any:
        """An estimator that `suits`, with anything that it lacks for `predict`."""
        return estimator

    @abstractmethod
    def predict(self, estimator: Any, X: Any) -> np.ndarray:
        """What a fitted estimator expects of each row, (rows, `n_predictions`)."""

    @abstractmethod
    def from_scores(self, estimator: Any, scores: np.ndarray) -> np.ndarray:
        """The same from the scores that end the recipe of one of qohort's quantum models."""

    @property
    def n_predictions(self) -> int:
        return 1

    @property
    def scale(self) -> float:
        """What the distance between two predictions is measured in."""
        return 1.0

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return replace(self, y=self.y[rows])

    @property
    def sizes(self) -> np.ndarray:
        """The rows of each stratum."""
        return np.bincount(self.strata, minlength=len(self.labels))

    @property
    def is_settled(self) -> np.ndarray:
        """The rows that a figure cannot do without. Of a time to event, those that have it or reach the horizon."""
        return np.ones(len(self), bool)

    @property
    def fold_strata(self) -> np.ndarray:
        """Finer strata, which give each fold its share of the settled rows."""
        return self.strata

    @property
    def settled_sizes(self) -> np.ndarray:
        return np.bincount(self.strata[self.is_settled], minlength=len(self.labels))

    @property
    def has_every_stratum(self) -> bool:
        return bool(self.settled_sizes.all())

    def shuffled(self, groups: np.ndarray | None, rng: np.random.Generator) -> Self:
        """So that nothing can be learned, while the rows of a group stay as alike as they were."""
        return self[shuffled_rows(self.y, groups, rng)]

    def describe(self, target: str) -> Description:
        return Description(
            kind=self.kind,
            target=target,
            labels=list(self.labels),
            positive=self.positive,
            rows=len(self),
            events=self.events,
            classes=dict(zip(self.labels, self.sizes.tolist(), strict=True)),
        )
