"""A time to event is judged by its risks at the horizon, and by the order of the events over all of follow-up."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from types import MappingProxyType
from typing import Any

import numpy as np

from qohort.outcomes.outcome import Outcome
from qohort.outcomes.privacy import PatientOfRow
from qohort.outcomes.survival import EVENT, NO_EVENT, TimeToEvent
from qohort.statistics.assessment import Assessment, ByModel, SampleSize
from qohort.statistics.charts import CalibrationChart, Chart, RiskGroups
from qohort.statistics.classes.metrics import AUROC, BRIER, SENSITIVITY, SLOPE, SPECIFICITY, auroc_error, decide
from qohort.statistics.scored import Scored
from qohort.statistics.survival import charts, metrics
from qohort.statistics.survival.cox import PartialLikelihood, RiskSets
from qohort.statistics.survival.metrics import C_INDEX, OBSERVED_EXPECTED, AtHorizon, timed
from qohort.statistics.survival.sample_size import riley
from qohort.statistics.survival.sentences import SurvivalSentences
from qohort.statistics.thresholds import ThresholdRule


class SurvivalAssessment(Assessment):
    main = AUROC
    chance = 0.5
    metrics = metrics.OF_RISKS + metrics.OF_DECISIONS
    brief = (AUROC, C_INDEX, BRIER, OBSERVED_EXPECTED, SLOPE, SENSITIVITY, SPECIFICITY)
    headline = MappingProxyType({"C": C_INDEX, "O/E": OBSERVED_EXPECTED})
    sentences = SurvivalSentences()

    def score(self, outcome: Outcome, predictions: np.ndarray) -> float:
        assert isinstance(outcome, TimeToEvent)
        return metrics.auroc(AtHorizon(outcome).event(predictions[:, 1])) if outcome.has_every_stratum else np.nan

    def figures(self, scored: Scored) -> dict[str, float]:
        return metrics.figures(scored)

    def least_error(self, value: float, sizes: np.ndarray) -> float:
        return auroc_error(value, sizes)

    def trials(self, scored: Scored) -> dict[str, float]:
        return metrics.trials(scored)

    def thresholds(self, rule: ThresholdRule, outcome: Outcome, held_out: Callable[[], np.ndarray]) -> np.ndarray:
        assert isinstance(outcome, TimeToEvent)
        if rule.kind == "balanced":
            risk = min(outcome.incidence, 1 - 1e-9)
        else:
            risk = rule.risk(lambda: np.nan_to_num(held_out()[outcome.strata == 1, 1]))
        return np.array([1 - risk, risk])

    def charts(self, by_repeat: ByModel, by_fold: ByModel) -> dict[str, Chart]:
        return {"roc": charts.roc(by_fold), "decision-curves": charts.decision_curves(by_repeat)}

    def calibration(self, by_repeat: ByModel) -> dict[str, CalibrationChart]:
        return charts.calibration(by_repeat)

    def risk_groups(self, model: str, scored: Scored, patients: PatientOfRow) -> RiskGroups | None:
        return charts.risk_groups(model, scored, patients)

    def sample_size(self, repeats: Sequence[Scored], parameters: int, patients: int) -> SampleSize:
        outcome = timed(repeats[0])
        sets = RiskSets(outcome.causes == EVENT, outcome.times)
        losses = [PartialLikelihood(sets, metrics.log_hazards(own.predictions[:, 1])).loss for own in repeats]
        gain = PartialLikelihood(sets, np.zeros(len(outcome))).loss - np.mean(losses)
        r_squared = 1 - np.exp(-2 * max(gain, 0) / len(outcome))
        rate = sets.happened.sum() / outcome.times.sum()
        criteria = riley(parameters, rate, outcome.times.mean(), outcome.horizon, r_squared)
        return SampleSize.of(parameters, criteria.needed, patients, asdict(criteria))

    def outcome_columns(self, outcome: Outcome) -> dict[str, Any]:
        assert isinstance(outcome, TimeToEvent)
        return {
            "outcome": np.array(outcome.names)[outcome.causes],
            "time": outcome.times,
            "positive": outcome.positive,
            "horizon": outcome.horizon,
        }

    def prediction_columns(self, scored: Scored) -> dict[str, Any]:
        calls = np.array([NO_EVENT, timed(scored).positive])
        return {"risk": scored.predictions[:, 1], "prediction": calls[decide(scored.predictions, scored.thresholds)]}
