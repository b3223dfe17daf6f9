"""Classes are judged by AUROC, by the quality of their risks, and by the decisions at a threshold."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from types import MappingProxyType
from typing import Any

import numpy as np

from qohort.engine.losses import BinomialLoss
from qohort.errors import InputError
from qohort.outcomes.classes import reweighted, sought
from qohort.outcomes.outcome import Outcome
from qohort.statistics.assessment import Assessment, ByModel, SampleSize
from qohort.statistics.charts import CalibrationChart, Chart
from qohort.statistics.classes import charts, metrics
from qohort.statistics.classes.metrics import AUROC, BRIER, INTERCEPT, SENSITIVITY, SLOPE, SPECIFICITY
from qohort.statistics.classes.sample_size import cox_snell, riley
from qohort.statistics.classes.sentences import ClassSentences
from qohort.statistics.scored import Scored
from qohort.statistics.thresholds import ThresholdRule


class ClassAssessment(Assessment):
    main = AUROC
    chance = 0.5
    metrics = metrics.OF_RISKS + metrics.OF_DECISIONS
    brief = (AUROC, BRIER, SLOPE, INTERCEPT, SENSITIVITY, SPECIFICITY)
    headline = MappingProxyType({"Sens.": SENSITIVITY, "Spec.": SPECIFICITY})
    sentences = ClassSentences()

    def score(self, outcome: Outcome, predictions: np.ndarray) -> float:
        return metrics.auroc(outcome.y, predictions)

    def figures(self, scored: Scored) -> dict[str, float]:
        return metrics.figures(scored)

    def least_error(self, value: float, sizes: np.ndarray) -> float:
        return metrics.auroc_error(value, sizes)

    def trials(self, scored: Scored) -> dict[str, float]:
        return metrics.trials(scored)

    def require_rule(self, rule: ThresholdRule, outcome: Outcome) -> None:
        if outcome.positive is None and rule.kind != "balanced":
            raise InputError("With more than two outcomes, --threshold must be balanced. --positive merges them.")

    def thresholds(self, rule: ThresholdRule, outcome: Outcome, held_out: Callable[[], np.ndarray]) -> np.ndarray:
        """One for each class; see `metrics.decide`."""
        if rule.kind == "balanced":
            return np.bincount(outcome.y, outcome.weights, len(outcome.labels)) / outcome.weights.sum()
        risk = rule.risk(lambda: np.nan_to_num(held_out()[outcome.y == 1, -1]))
        return np.array([1 - risk, risk])

    def charts(self, by_repeat: ByModel, by_fold: ByModel) -> dict[str, Chart]:
        return {
            "roc": charts.roc(by_fold),
            "precision-recall": charts.precision_recall(by_repeat),
            "decision-curves": charts.decision_curves(by_repeat),
        }

    def calibration(self, by_repeat: ByModel) -> dict[str, CalibrationChart]:
        return charts.calibration(by_repeat)

    def sample_size(self, repeats: Sequence[Scored], parameters: int, patients: int) -> SampleSize:
        """Of several classes, that of the one which needs most against the rest."""
        outcome, needs = repeats[0].outcome, []
        of_classes = np.bincount(outcome.y, outcome.weights) / outcome.sizes
        of_sample = [reweighted(scored.predictions, 1 / of_classes) for scored in repeats]
        for label in sought(len(outcome.labels)):
            event = outcome.y == label
            losses = [BinomialLoss().value(metrics.log_odds(risks[:, label]), event) for risks in of_sample]
            needs.append(riley(parameters, event.mean(), cox_snell(float(np.mean(losses)), event.mean())))
        most = max(needs, key=lambda need: need.needed)
        return SampleSize.of(parameters, most.needed, patients, asdict(most))

    def outcome_columns(self, outcome: Outcome) -> dict[str, Any]:
        columns = {"outcome": np.array(outcome.labels)[outcome.y]}
        return columns if outcome.positive is None else columns | {"positive": outcome.positive}

    def prediction_columns(self, scored: Scored) -> dict[str, Any]:
        labels = scored.outcome.labels
        if scored.outcome.positive is None:
            risks = {f"risk_{label}": scored.predictions[:, k] for k, label in enumerate(labels)}
        else:
            risks = {"risk": scored.predictions[:, 1]}
        return risks | {"prediction": np.array(labels)[metrics.decide(scored.predictions, scored.thresholds)]}
