"""The curves of classes, with their axes and reference lines."""

from collections.abc import Callable, Sequence

import numpy as np

from qohort.statistics.assessment import ByModel
from qohort.statistics.charts import Axis, CalibrationChart, Chart, Histogram, Reference
from qohort.statistics.classes import curves
from qohort.statistics.scored import Scored


def _prevalence(models: ByModel) -> float:
    event = curves.stacked(next(iter(models.values())))
    return event.mean(event.happened)


def roc(models: ByModel, curve: Callable[[Sequence[Scored]], np.ndarray] = curves.roc) -> Chart:
    return Chart(
        horizontal=Axis(label="1 − specificity", low=-0.01, high=1),
        vertical=Axis(label="Sensitivity", low=0, high=1.01),
        x=[0, *curves.GRID],
        lines={name: [0, *curve(parts)] for name, parts in models.items()},
        references=[Reference(x=[0, 1], y=[0, 1])],
    )


def precision_recall(models: ByModel) -> Chart:
    prevalence = _prevalence(models)
    return Chart(
        horizontal=Axis(label="Sensitivity (recall)", low=0, high=1.01),
        vertical=Axis(label="Precision", low=0, high=1.01),
        x=curves.GRID.tolist(),
        lines={name: curves.precision_recall(parts).tolist() for name, parts in models.items()},
        references=[Reference(x=[0, 1.01], y=[prevalence, prevalence])],
    )


def decision_curves(models: ByModel) -> Chart:
    return benefit_chart(models, _prevalence(models), curves.net_benefit)


def benefit_chart(
    models: ByModel, prevalence: float, net_benefit: Callable[[Sequence[Scored], np.ndarray], np.ndarray]
) -> Chart:
    highest = min(0.9, max(4 * prevalence, 0.2))
    thresholds = np.linspace(0.01, 1, 60) * highest
    everyone = prevalence - (1 - prevalence) * thresholds / (1 - thresholds)
    return Chart(
        horizontal=Axis(label="Risk at which one would treat", low=0, high=highest),
        vertical=Axis(label="Net benefit", low=-0.15 * prevalence, high=1.05 * prevalence),
        x=thresholds.tolist(),
        lines={name: net_benefit(parts, thresholds).tolist() for name, parts in models.items()},
        references=[
            Reference(x=thresholds.tolist(), y=everyone.tolist(), label="treat everyone", weight="broad"),
            Reference(x=[0, highest], y=[0, 0], label="treat no one", weight="firm"),
        ],
    )


def calibration(models: ByModel) -> dict[str, CalibrationChart]:
    """The axis ends where the risks do, so that a rare event's are not squeezed into a corner."""
    points = {name: curves.reliability(parts) for name, parts in models.items()}
    ends = [max(np.quantile(curves.stacked(models[name]).risk, 0.995), points[name][:, 3].max()) for name in models]
    top = min(1.0, np.ceil(5 * max(ends)) / 5)
    return {name: _calibration(models[name], points[name], top) for name in models}


def _calibration(parts: Sequence[Scored], points: np.ndarray, top: float) -> CalibrationChart:
    axis = Axis(label="Predicted risk", low=0, high=top)
    event, risk, _ = curves.stacked(parts)
    return CalibrationChart.of(
        points,
        axis,
        upwards=Histogram.of("event", risk[event], axis),
        downwards=Histogram.of("none", risk[~event], axis),
    )
