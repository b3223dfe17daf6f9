"""What a model's scores are fitted to. This is all that differs in training between the kinds of outcome."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from qohort.engine.losses import BinomialLoss, HazardLoss, MultinomialLoss, NetworkLoss, ScoreLoss, SquaredLoss
from qohort.models.fitting.calibration import LEAST_SLOPE, Calibration, calibrate, uncalibrated
from qohort.models.fitting.hazards import Hazards, knots_in_time
from qohort.outcomes.classes import Classes
from qohort.outcomes.continuous import Continuous
from qohort.outcomes.survival import CENSORED, TimeToEvent, events_and_times
from qohort.statistics.survival.cox import CoxLoss, PartialLikelihood, RiskSets, fit_cox


class Objective(ABC):
    """Fitting works on `y`. Calibration takes its scores to those of the model's form."""

    n_scores: int
    n_contrasts: int
    """The scores that are free to differ."""
    expected_variance = 1.0
    """Of a score, against that of the log-odds of a class."""
    unit, centre = 1.0, 0.0
    """An outcome is `centre + unit * y`."""

    def __init__(self, outcome: Any, weights: np.ndarray, groups: np.ndarray | None) -> None:
        self.outcome = outcome
        self.weights = weights
        self.groups = groups

    @property
    def y(self) -> np.ndarray:
        return self.outcome.y

    @property
    def signal(self) -> np.ndarray:
        """What the columns of a wide table are screened against; see `association`."""
        return self.y

    @abstractmethod
    def each_score(self) -> list[tuple[ScoreLoss, np.ndarray]]:
        """For a model that fits its scores one by one: a loss and what it takes."""

    @abstractmethod
    def for_network(self) -> tuple[NetworkLoss, np.ndarray]:
        """The same for one that fits them together, a row at a time."""

    @abstractmethod
    def calibrate(self, rows: np.ndarray, scores: np.ndarray, weights: np.ndarray, trust: float) -> Calibration:
        """From the scores of rows that were held out. `trust` is the precision of a prior that the slope is 1."""

    @abstractmethod
    def loss(self, rows: np.ndarray, scores: np.ndarray) -> float:
        """Summed over those rows, of calibrated scores."""

    @property
    def uncalibrated(self) -> Calibration:
        return Calibration(self.unit, uncalibrated(self.n_scores).offsets + self.centre)


class ClassObjective(Objective):
    outcome: Classes

    def __init__(self, outcome: Classes, weights: np.ndarray, groups: np.ndarray | None) -> None:
        super().__init__(outcome, weights, groups)
        self.n_scores = len(outcome.labels)
        self.n_contrasts = self.n_scores - 1

    def each_score(self) -> list[tuple[ScoreLoss, np.ndarray]]:
        return [(BinomialLoss(), self.y == label) for label in self.outcome.sought]

    def for_network(self) -> tuple[NetworkLoss, np.ndarray]:
        return MultinomialLoss(self.n_scores), self.y.astype(np.int64)

    def calibrate(self, rows: np.ndarray, scores: np.ndarray, weights: np.ndarray, trust: float) -> Calibration:
        return calibrate(scores, self.y[rows], weights, trust=trust)

    def loss(self, rows: np.ndarray, scores: np.ndarray) -> float:
        return float(self.weights[rows] @ MultinomialLoss(self.n_scores).value(scores, self.y[rows]))


class MeanObjective(Objective):
    """The outcome is standardised, so that no penalty or step depends on its unit."""

    n_scores = n_contrasts = 1
    expected_variance = 0.25

    def __init__(self, outcome: Continuous, weights: np.ndarray, groups: np.ndarray | None) -> None:
        super().__init__(outcome, weights, groups)
        self.centre = float(np.average(outcome.y, weights=weights))
        self.unit = float(np.sqrt(np.average((outcome.y - self.centre) ** 2, weights=weights))) or 1.0

    @cached_property
    def y(self) -> np.ndarray:
        return (self.outcome.y - self.centre) / self.unit

    def each_score(self) -> list[tuple[ScoreLoss, np.ndarray]]:
        return [(SquaredLoss(), self.y)]

    def for_network(self) -> tuple[NetworkLoss, np.ndarray]:
        return SquaredLoss(), self.y[:, None].copy()

    def calibrate(self, rows: np.ndarray, scores: np.ndarray, weights: np.ndarray, trust: float) -> Calibration:
        mean_score, mean = (np.average(values, weights=weights) for values in (scores[:, 0], self.y[rows]))
        x, y = scores[:, 0] - mean_score, self.y[rows] - mean
        prior = trust * np.average((y - x) ** 2, weights=weights) + 1e-12
        slope = max((weights @ (x * y) + prior) / (weights @ x**2 + prior), LEAST_SLOPE)
        return Calibration(self.unit * slope, np.array([self.centre + self.unit * (mean - slope * mean_score)]))

    def loss(self, rows: np.ndarray, scores: np.ndarray) -> float:
        y, weights, standardised = self.y[rows], self.weights[rows], (scores[:, 0] - self.centre) / self.unit
        return float(weights @ SquaredLoss().refreshed(standardised, y, weights, 0).value(standardised, y))


class HazardObjective(Objective):
    """Each cause has a score, and counts the others as censoring."""

    outcome: TimeToEvent
    expected_variance = 0.12

    def __init__(self, outcome: TimeToEvent, weights: np.ndarray, groups: np.ndarray | None) -> None:
        super().__init__(outcome, weights, groups)
        self.n_scores = self.n_contrasts = outcome.n_causes
        self.happened = outcome.causes == 1 + np.arange(self.n_scores)[:, None]

    @property
    def signal(self) -> np.ndarray:
        """The event's log-rank scores: observed less expected."""
        sets = RiskSets(self.happened[0], self.outcome.times)
        return -PartialLikelihood(sets, np.zeros(len(self.outcome))).slopes

    def each_score(self) -> list[tuple[ScoreLoss, np.ndarray]]:
        return [(CoxLoss(), events_and_times(of_cause, self.outcome.times)) for of_cause in self.happened]

    def for_network(self) -> tuple[NetworkLoss, np.ndarray]:
        """The scores shift the hazards of the whole cohort. Their shape over time is fitted again afterwards."""
        exposures = [own.exposures for own in self._likelihoods(slice(None), np.zeros(self.happened.T.shape))]
        return HazardLoss(self.n_scores), np.vstack([self.happened, exposures]).T.copy()

    def _likelihoods(self, rows: np.ndarray | slice, scores: np.ndarray) -> list[PartialLikelihood]:
        return list(map(PartialLikelihood, self._risk_sets(rows, self.weights[rows]), scores.T))

    def _risk_sets(self, rows: np.ndarray | slice, weights: np.ndarray) -> list[RiskSets]:
        return [RiskSets(of_cause[rows], self.outcome.times[rows], weights) for of_cause in self.happened]

    def calibrate(self, rows: np.ndarray, scores: np.ndarray, weights: np.ndarray, trust: float) -> Calibration:
        causes = zip(self._risk_sets(rows, weights), scores.T, strict=True)
        slopes = [fit_cox(sets, own[:, None], trust, centre=1.0).coefficients[0] for sets, own in causes]
        slope = np.maximum(slopes, LEAST_SLOPE)
        return Calibration(slope, -slope * scores.mean(axis=0))

    def loss(self, rows: np.ndarray, scores: np.ndarray) -> float:
        return sum(own.loss for own in self._likelihoods(rows, scores))

    def hazards(self, rows: np.ndarray | slice, scores: np.ndarray) -> Hazards:
        """Breslow's estimate with Efron's correction, at knots that come from all the rows.

        Tied events of every cause leave the risk set together, and each cause gets its share of their hazard.
        """
        has_ended = self.outcome.causes != CENSORED
        knots = knots_in_time(has_ended, self.outcome.times, self.groups)
        sets = RiskSets(has_ended[rows], self.outcome.times[rows], self.weights[rows])
        cumulative = []
        for of_cause, own in zip(self.happened, scores.T, strict=True):
            likelihood = PartialLikelihood(sets, own)
            share = sets.ending(sets.weights * of_cause[rows]) / sets.ending(sets.weights * sets.happened)
            jumps = sets.by_time(likelihood.jumps * share[sets.of_event]) * np.exp(-likelihood.highest)
            cumulative.append(jumps.cumsum()[sets.times.searchsorted(knots, "right")])
        return Hazards(knots, np.array(cumulative))


OBJECTIVES: dict[str, Callable[[Any, np.ndarray, np.ndarray | None], Objective]] = {
    Classes.kind: ClassObjective,
    Continuous.kind: MeanObjective,
    TimeToEvent.kind: HazardObjective,
}
