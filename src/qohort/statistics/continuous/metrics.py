"""What predictions of a measurement score. A figure that the rows do not define is NaN."""

import numpy as np

from qohort.statistics.assessment import Metric
from qohort.statistics.classes.metrics import SLOPE
from qohort.statistics.continuous.prediction_intervals import ends
from qohort.statistics.scored import Scored
from qohort.words import SIGNIFICANT

R2 = Metric("r2", "R²", most=1)
RMSE = Metric("rmse", "RMSE", SIGNIFICANT, least=0, is_ratio=True)
MAE = Metric("mae", "MAE", SIGNIFICANT, least=0, is_ratio=True)
MEAN_ERROR = Metric("mean_error", "Mean error", SIGNIFICANT, is_calibration=True)
COVERAGE = Metric("interval_coverage", "Coverage", 3, 0, 1)
WIDTH = Metric("interval_width", "Mean width", SIGNIFICANT, has_interval=False)

OF_PREDICTIONS = (R2, RMSE, MAE, SLOPE, MEAN_ERROR)
OF_INTERVALS = (COVERAGE, WIDTH)


def r_squared(y: np.ndarray, predictions: np.ndarray) -> float:
    return float(1 - np.mean((y - predictions) ** 2) / y.var()) if np.ptp(y) else np.nan


def is_covered(scored: Scored) -> np.ndarray:
    low, high = ends(scored.predictions[:, 0], scored.thresholds)
    return (low <= scored.outcome.y) & (scored.outcome.y <= high)


def figures(scored: Scored) -> dict[str, float]:
    y, predictions = scored.outcome.y, scored.predictions[:, 0]
    errors, centred = y - predictions, predictions - predictions.mean()
    low, high = ends(predictions, scored.thresholds)
    return {
        "r2": r_squared(y, predictions),
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "mae": float(np.abs(errors).mean()),
        "calibration_slope": float(centred @ y / (centred @ centred)) if np.ptp(predictions) else np.nan,
        "mean_error": float(errors.mean()),
        "interval_coverage": float(is_covered(scored).mean()),
        "interval_width": float(np.mean(high - low)),
    }
