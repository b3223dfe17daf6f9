"""A measurement is judged by the share of its variance that is explained, by the errors, and by its intervals."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from types import MappingProxyType
from typing import Any

import numpy as np

from qohort.errors import InputError
from qohort.outcomes.outcome import Outcome
from qohort.statistics.assessment import Assessment, ByModel, SampleSize
from qohort.statistics.charts import CalibrationChart, Chart
from qohort.statistics.classes.metrics import SLOPE
from qohort.statistics.continuous import charts, metrics
from qohort.statistics.continuous.metrics import COVERAGE, MAE, MEAN_ERROR, R2, RMSE
from qohort.statistics.continuous.prediction_intervals import PredictionInterval, ends
from qohort.statistics.continuous.sample_size import riley
from qohort.statistics.continuous.sentences import ContinuousSentences
from qohort.statistics.scored import Scored
from qohort.statistics.thresholds import ThresholdRule


class ContinuousAssessment(Assessment):
    main = R2
    chance = 0.0
    metrics = metrics.OF_PREDICTIONS + metrics.OF_INTERVALS
    brief = (R2, RMSE, MAE, SLOPE, MEAN_ERROR, COVERAGE)
    headline = MappingProxyType({"RMSE": RMSE, "MAE": MAE})
    sentences = ContinuousSentences()

    def score(self, outcome: Outcome, predictions: np.ndarray) -> float:
        return metrics.r_squared(outcome.y, predictions[:, 0])

    def by_fold(self, outcome: Outcome, predictions: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """The R² of all the rows, moved by each fold's influence on it. A fold's own variance is too unsteady."""
        pooled, y = self.score(outcome, predictions), outcome.y
        influence = (1 - pooled) * (y - y.mean()) ** 2 - (y - predictions[:, 0]) ** 2
        sums = np.bincount(np.unique(folds, return_inverse=True)[1], influence)
        return pooled + len(sums) * sums / max(len(y) * y.var(), 1e-300)

    def figures(self, scored: Scored) -> dict[str, float]:
        return metrics.figures(scored)

    def least_error(self, value: float, sizes: np.ndarray) -> float:
        """That of a squared correlation, if the outcome is normal."""
        explained = float(np.clip(value, 0, 1))
        return 2 * np.sqrt(explained / sizes.sum()) * (1 - explained)

    def trials(self, scored: Scored) -> dict[str, float]:
        return {COVERAGE.name: len(scored)}

    def require_rule(self, rule: ThresholdRule, outcome: Outcome) -> None:
        if rule.kind != "balanced":
            raise InputError("A continuous outcome has no risk to set a threshold on. Leave out --threshold.")

    def thresholds(self, rule: ThresholdRule, outcome: Outcome, held_out: Callable[[], np.ndarray]) -> np.ndarray:
        """The numbers of a prediction interval."""
        predictions = held_out()[:, 0]
        known = ~np.isnan(predictions)
        return PredictionInterval.of(outcome.y[known], predictions[known]).numbers

    def charts(self, by_repeat: ByModel, by_fold: ByModel) -> dict[str, Chart]:
        return {
            "errors": charts.errors(by_repeat),
            "residuals": charts.residuals(by_repeat),
            "coverage": charts.coverage(by_repeat),
        }

    def calibration(self, by_repeat: ByModel) -> dict[str, CalibrationChart]:
        return charts.calibration(by_repeat)

    def sample_size(self, repeats: Sequence[Scored], parameters: int, patients: int) -> SampleSize:
        """A margin on the mean means nothing for an outcome that can be negative."""
        y = repeats[0].outcome.y
        r_squared = float(np.mean([self.score(own.outcome, own.predictions) for own in repeats]))
        criteria = riley(parameters, r_squared, y.std() / y.mean() if y.min() >= 0 else 0.0)
        return SampleSize.of(parameters, criteria.needed, patients, asdict(criteria))

    def outcome_columns(self, outcome: Outcome) -> dict[str, Any]:
        return {"outcome": outcome.y}

    def prediction_columns(self, scored: Scored) -> dict[str, Any]:
        predictions = scored.predictions[:, 0]
        low, high = ends(predictions, scored.thresholds)
        return {"prediction": predictions, "prediction_low": low, "prediction_high": high}
