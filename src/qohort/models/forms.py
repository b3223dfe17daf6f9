"""The three forms of a model, one for each kind of outcome. Each turns scores into what its users expect."""

from collections.abc import Callable
from dataclasses import replace
from inspect import getdoc
from typing import ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags

from qohort.estimators.base import Estimator
from qohort.models.base import Account, Model
from qohort.models.fitting.objectives import HazardObjective
from qohort.models.training import Training, checked_follow_up
from qohort.outcomes.classes import Classes
from qohort.outcomes.continuous import Continuous
from qohort.outcomes.survival import EVENT, TimeToEvent
from qohort.statistics.continuous.prediction_intervals import PredictionInterval, ends
from qohort.statistics.survival.concordance import Pairs

_Form = TypeVar("_Form", bound=Model)


class Classifier(ClassifierMixin, Model):
    """Its scores are log-probabilities up to a constant."""

    _kind = Classes.kind
    _stored: ClassVar = {"classes": "classes_"}

    def _fit_checked(self, training: Training) -> Self:
        assert training.classes is not None
        self.classes_ = training.classes
        return super()._fit_checked(training)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each class in `classes_`, (rows, classes)."""
        return self._in_parts(lambda rows: softmax(self._scores(rows), axis=1), X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class."""
        return self._predicted(self.predict_proba(X))

    def _predicted(self, scores: np.ndarray) -> np.ndarray:
        return self.classes_[scores.argmax(axis=1)]


class Regressor(RegressorMixin, Model):
    """Its one score is in the outcome's unit."""

    _kind = Continuous.kind
    _stored: ClassVar = {"interval": "interval_"}

    def _conclude(self, training: Training, rows: np.ndarray | slice, scores: np.ndarray) -> None:
        self.interval_ = PredictionInterval.of(training.outcome.y[rows], scores[:, 0])

    def _account(self) -> Account:
        return replace(super()._account(), interval=self.interval_)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The expected outcome. It is never negative if no training outcome was."""
        return self._predicted(self._in_parts(self._scores, X))

    def _predicted(self, scores: np.ndarray) -> np.ndarray:
        return np.maximum(scores[:, 0], self.interval_.floor)

    def predict_interval(self, X: ArrayLike) -> np.ndarray:
        """The low and high end of a range that holds 95% of such patients' outcomes, (rows, 2)."""
        return np.column_stack(ends(self.predict(X), self.interval_.numbers))


class Survival(Model):
    """Its scores are the logs of relative hazards: of the event, and then of each competing cause."""

    _kind = TimeToEvent.kind
    _stored: ClassVar = {"hazards": "hazards_"}

    def _conclude(self, training: Training, rows: np.ndarray | slice, scores: np.ndarray) -> None:
        objective = training.objective
        assert isinstance(objective, HazardObjective)
        self.hazards_ = objective.hazards(rows, scores)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The log of each row's relative hazard of the event, which is higher for earlier events."""
        return self._predicted(self._in_parts(self._scores, X))

    def _predicted(self, scores: np.ndarray) -> np.ndarray:
        return scores[:, 0]

    def predict_risk(self, X: ArrayLike, times: ArrayLike, cause: int = EVENT) -> np.ndarray:
        """The cumulative incidence of a cause by each of the times, (rows, times). They must lie within follow-up."""
        return self._in_parts(lambda rows: self.hazards_.incidence(self._scores(rows), times, cause), X)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Harrell's C of `predict`, with competing events as censoring."""
        follow_up = checked_follow_up(y)
        return Pairs(follow_up["event"] == EVENT, follow_up["time"], self.predict(X)).harrell()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def form_of(model: type[Estimator]) -> Callable[[type[_Form]], type[_Form]]:
    """Adds the model's stored state and the rest of its docstring to those of one of its forms."""

    def complete(form: type[_Form]) -> type[_Form]:
        (head,) = (base for base in (Classifier, Regressor, Survival) if issubclass(form, base))
        form._stored = head._stored | model._stored
        form.__doc__ = f"{getdoc(form)}\n\n{getdoc(model)}"
        return form

    return complete
