"""The curves of a measurement's errors. Each point is of many rows."""

from collections.abc import Callable, Sequence

import numpy as np

from qohort.outcomes.privacy import rounded
from qohort.statistics.assessment import ByModel
from qohort.statistics.charts import Axis, CalibrationChart, Chart, Histogram, Reference
from qohort.statistics.continuous.metrics import is_covered
from qohort.statistics.intervals import LEVEL, around
from qohort.statistics.scored import Scored
from qohort.statistics.smoothing import equal_bins, inner_grid, smoothed


def _residuals(scored: Scored) -> np.ndarray:
    return scored.outcome.y - scored.predictions[:, 0]


def _best(models: ByModel) -> Scored:
    return next(iter(models.values()))[0]


def errors(models: ByModel) -> Chart:
    y = _best(models).outcome.y
    by_guessing = np.abs(y - y.mean())
    grid = np.linspace(0, Axis.around("", np.r_[0, inner_grid(by_guessing)]).high, 60)

    def within(sizes: np.ndarray) -> list[float]:
        return (np.sort(sizes).searchsorted(grid, "right") / len(sizes)).tolist()

    return Chart(
        horizontal=Axis(label="Error", low=0, high=grid[-1]),
        vertical=Axis(label="Share of rows within it", low=0, high=1.01),
        x=grid.tolist(),
        lines={name: within(np.abs(np.concatenate([*map(_residuals, parts)]))) for name, parts in models.items()},
        references=[Reference(x=grid.tolist(), y=within(by_guessing), label="always the mean", weight="broad")],
    )


def _along(grid: np.ndarray, parts: Sequence[Scored], values: Callable[[Scored], np.ndarray]) -> list[float]:
    """A smooth curve over the part of the grid that the model's predictions reach."""
    curve = np.mean([smoothed(part.predictions[:, 0], values(part), grid) for part in parts], axis=0)
    low, high = inner_grid(parts[0].predictions[:, 0], 2)
    return np.where((low <= grid) & (grid <= high), curve, np.nan).tolist()


def residuals(models: ByModel) -> Chart:
    best = _best(models)
    predictions = best.predictions[:, 0]
    grid = inner_grid(predictions)
    lines = {name: _along(grid, parts, _residuals) for name, parts in models.items()}
    bins = equal_bins(predictions, len(best) // 2)
    centres = [predictions[rows].mean() for rows in bins]
    low, high = rounded(np.array([np.quantile(_residuals(best)[rows], [0.1, 0.9]) for rows in bins])).T
    horizontal = Axis.around("Prediction", np.r_[grid, centres])
    return Chart(
        horizontal=horizontal,
        vertical=Axis.around("Observed less predicted", np.r_[low, high, np.ravel(list(lines.values()))]),
        x=grid.tolist(),
        lines=lines,
        references=[
            Reference(x=[horizontal.low, horizontal.high], y=[0, 0], weight="firm"),
            Reference(x=centres, y=low.tolist(), label="80% of the best's", weight="broad"),
            Reference(x=centres, y=high.tolist(), weight="broad"),
        ],
    )


def coverage(models: ByModel) -> Chart:
    grid = inner_grid(_best(models).predictions[:, 0])
    lines = {name: np.minimum(_along(grid, parts, is_covered), 1).tolist() for name, parts in models.items()}
    horizontal = Axis.around("Prediction", grid)
    lowest = np.nanmin(np.r_[0.8, np.ravel(list(lines.values()))])
    return Chart(
        horizontal=horizontal,
        vertical=Axis(label="Share inside their interval", low=lowest - 0.02, high=1.005),
        x=grid.tolist(),
        lines=lines,
        references=[Reference(x=[horizontal.low, horizontal.high], y=[1 - LEVEL] * 2, weight="firm")],
    )


def calibration(models: ByModel) -> dict[str, CalibrationChart]:
    points = {name: np.mean([_binned(part) for part in parts], axis=0) for name, parts in models.items()}
    axis = Axis.around("Prediction", np.vstack(list(points.values())))
    return {name: _calibration(models[name], points[name], axis) for name in models}


def _binned(scored: Scored) -> np.ndarray:
    """For equal bins of the prediction: its mean, and the mean outcome with its low and high end."""
    y, predictions, points = scored.outcome.y, scored.predictions[:, 0], []
    for rows in equal_bins(predictions, len(y)):
        mean = around(y[rows].mean(), y[rows].std(ddof=1) / np.sqrt(len(rows)), len(rows) - 1)
        points.append([predictions[rows].mean(), mean.estimate, mean.low, mean.high])
    return np.array(points)


def _calibration(parts: Sequence[Scored], points: np.ndarray, axis: Axis) -> CalibrationChart:
    y, predictions = parts[0].outcome.y, parts[0].predictions[:, 0]
    grid = inner_grid(predictions)
    curve = np.mean([smoothed(part.predictions[:, 0], y, grid) for part in parts], axis=0)
    return CalibrationChart.of(
        points,
        axis,
        upwards=Histogram.of("model", predictions, axis),
        downwards=Histogram.of("actual", y, axis),
        smooth=Reference(x=grid.tolist(), y=curve.tolist()),
    )
