"""An outcome of two or more classes."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from qohort.errors import InputError
from qohort.outcomes.outcome import Description, Outcome


def sought(n_classes: int) -> list[int]:
    """The one event of two classes, or each of several, to be set against the rest."""
    return [1] if n_classes == 2 else list(range(n_classes))


@dataclass(frozen=True)
class CaseControl:
    """A sample that was drawn by outcome, so that its share of events is not the population's."""

    prevalence: float
    share: float

    @property
    def weights(self) -> tuple[float, float]:
        """Of a control and of a case."""
        return (1 - self.prevalence) / (1 - self.share), self.prevalence / self.share

    def of(self, outcome: Outcome) -> "Classes":
        """The outcomes of rows that were drawn so."""
        return Classes(outcome.y, outcome.labels, self)


def case_control(outcome: Outcome, prevalence: float) -> CaseControl:
    if not (isinstance(prevalence, Real) and 0 < prevalence < 1):
        raise InputError(f"--prevalence takes a share between 0 and 1, such as 0.02 for 2%, not {prevalence!r}.")
    if not isinstance(outcome, Classes):
        raise InputError("--prevalence is for an outcome of two classes. It cannot correct a time or a measurement.")
    if outcome.positive is None:
        raise InputError("--prevalence needs an outcome of two classes. --positive merges several.")
    return CaseControl(float(prevalence), float(outcome.strata.mean()))


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    """`y` numbers each row's class from 0 up. Of two classes, the second is the event."""

    names: tuple[str, ...]
    sampling: CaseControl | None = None

    kind = "classes"
    suited = "a scikit-learn classifier with predict_proba or decision_function"

    @classmethod
    def numbered(cls, y: np.ndarray) -> Self:
        """For labels from 0 up that have no other names."""
        return cls(y, tuple(map(str, range(max(y.max() + 1, 2)))))

    @property
    def strata(self) -> np.ndarray:
        return self.y

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names

    @property
    def sought(self) -> list[int]:
        return sought(len(self.names))

    @property
    def positive(self) -> str | None:
        return self.names[1] if len(self.names) == 2 else None

    @property
    def events(self) -> int:
        """Of more than two classes, the rows of the rarest."""
        return int(self.sizes[self.sought].min())

    @property
    def weights(self) -> np.ndarray:
        return super().weights if self.sampling is None else np.array(self.sampling.weights)[self.y]

    def describe(self, target: str) -> Description:
        return super().describe(target).model_copy(update={"prevalence": self.sampling and self.sampling.prevalence})

    def suits(self, estimator: Any) -> bool:
        # These methods are how scikit-learn's estimators say what they can do.
        scores = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
        return scores and hasattr(estimator, "get_params")

    def adapt(self, estimator: Any) -> Any:
        if hasattr(estimator, "predict_proba"):
            return estimator
        from sklearn.calibration import CalibratedClassifierCV  # slow to import, and seldom needed

        return CalibratedClassifierCV(estimator, cv=min(5, self.sizes.min()), ensemble=False)

    def predict(self, estimator: Any, X: Any) -> np.ndarray:
        """The probability of each class."""
        return estimator.predict_proba(X)

    def from_scores(self, estimator: Any, scores: np.ndarray) -> np.ndarray:
        return softmax(scores, axis=1)

    @property
    def n_predictions(self) -> int:
        return len(self.names)


def reweighted(probabilities: np.ndarray, weights: ArrayLike) -> np.ndarray:
    """By Bayes' rule, for patients among whom each class is so many times as common."""
    weighted = probabilities * np.asarray(weights)
    return weighted / weighted.sum(axis=-1, keepdims=True)
