"""An outcome that is a measurement, such as a length of stay."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from qohort.outcomes.outcome import Description, Distribution, Outcome
from qohort.outcomes.privacy import can_describe, rounded
from qohort.words import measured


@dataclass(frozen=True, eq=False)
class Continuous(Outcome):
    """Its strata are the rows up to `middle` and those above."""

    middle: float
    unit: str = ""

    kind = "continuous"
    suited = "a scikit-learn regressor"

    @classmethod
    def of(cls, y: np.ndarray, unit: str = "") -> Self:
        """Parted at a round number near the median, which can be shown."""
        return cls(y, _below_the_highest(rounded(np.quantile(y, [0.25, 0.5, 0.75]))[1], y), unit)

    @classmethod
    def for_fitting(cls, y: np.ndarray) -> Self:
        """Parted at the median itself, so that a fit does not depend on the unit."""
        return cls(y, _below_the_highest(np.median(y), y))

    @property
    def strata(self) -> np.ndarray:
        return (self.y > self.middle).astype(int)

    @property
    def labels(self) -> tuple[str, ...]:
        return f"up to {measured(self.middle)}", f"over {measured(self.middle)}"

    @property
    def has_every_stratum(self) -> bool:
        """Any two different values will do for a figure."""
        return len(self) > 1 and bool(np.ptp(self.y) > 0)

    @property
    def scale(self) -> float:
        return float(self.y.std())

    def describe(self, target: str) -> Description:
        mean, sd = (self.y.mean(), self.y.std(ddof=1)) if can_describe(len(self)) else (np.nan, np.nan)
        distribution = Distribution(unit=self.unit, mean=mean, sd=sd)
        return super().describe(target).model_copy(update={"distribution": distribution})

    def suits(self, estimator: Any) -> bool:
        from sklearn.base import BaseEstimator, is_regressor  # slow to import, and only a study needs it

        return isinstance(estimator, BaseEstimator) and is_regressor(estimator)

    def predict(self, estimator: Any, X: Any) -> np.ndarray:
        return np.reshape(estimator.predict(X), (-1, 1))

    def from_scores(self, estimator: Any, scores: np.ndarray) -> np.ndarray:
        return estimator._predicted(scores)[:, None]


def _below_the_highest(middle: float, y: np.ndarray) -> float:
    """Most rows may share the highest value."""
    return float(middle if y.min() <= middle < y.max() else y[y < y.max()].max(initial=y.min()))
