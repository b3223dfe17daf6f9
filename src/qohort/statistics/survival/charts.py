"""The curves of risks at a horizon, and of the events over time."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from qohort.outcomes.incidence import LifeTable
from qohort.outcomes.privacy import FEWEST_PATIENTS, PatientOfRow, are_enough, are_few, patients_in
from qohort.statistics.assessment import ByModel
from qohort.statistics.charts import Axis, CalibrationChart, Chart, Histogram, Reference, RiskGroup, RiskGroups
from qohort.statistics.classes import charts as of_classes
from qohort.statistics.classes.curves import sensitivities
from qohort.statistics.intervals import wilson
from qohort.statistics.scored import Scored
from qohort.statistics.smoothing import equal_bins, inner_grid, smoothed
from qohort.statistics.survival.metrics import AtHorizon, net_benefit, timed

_THIRDS = ("lowest third", "middle third", "highest third")
_STEPS = 30


def roc(models: ByModel) -> Chart:
    def curve(parts: Sequence[Scored]) -> np.ndarray:
        return np.mean([sensitivities(AtHorizon(timed(part)).event(part.predictions[:, 1])) for part in parts], axis=0)

    return of_classes.roc(models, curve)


def _by_group(scored: Scored, groups: np.ndarray, n_groups: int) -> LifeTable:
    outcome = timed(scored)
    return LifeTable.until(outcome.horizon, outcome.causes, outcome.times, groups, n_groups)


def decision_curves(models: ByModel) -> Chart:
    def of_part(part: Scored, thresholds: np.ndarray) -> np.ndarray:
        passed = thresholds.searchsorted(part.predictions[:, 1], "right")
        treated = _by_group(part, passed, len(thresholds) + 1).and_above()
        return net_benefit(treated, np.r_[0, thresholds / (1 - thresholds)], len(part))[1:]

    def curve(parts: Sequence[Scored], thresholds: np.ndarray) -> np.ndarray:
        return np.mean([of_part(part, thresholds) for part in parts], axis=0)

    return of_classes.benefit_chart(models, timed(next(iter(models.values()))[0]).incidence, curve)


def calibration(models: ByModel) -> dict[str, CalibrationChart]:
    points = {name: np.mean([_reliability(part) for part in parts], axis=0) for name, parts in models.items()}
    top = min(1.0, np.ceil(5 * max(own.max() for own in points.values())) / 5)
    axis = Axis(label="Predicted risk", low=0, high=top)
    return {name: _calibration(models[name], points[name], axis) for name in models}


def _reliability(scored: Scored) -> np.ndarray:
    """For equal bins of risk: the mean risk, and the incidence with its low and high end."""
    risks = scored.predictions[:, 1]
    bins = equal_bins(risks, len(risks))
    groups = np.empty(len(risks), int)
    for number, rows in enumerate(bins):
        groups[rows] = number
    table = _by_group(scored, groups, len(bins))
    points = []
    for rows, incidence, variance in zip(bins, table.incidence[:, -1].clip(0, 1), table.variance, strict=True):
        trials = incidence * (1 - incidence) / variance if variance > 1e-12 else timed(scored).is_known[rows].sum()
        points.append([risks[rows].mean(), *astuple(wilson(incidence, max(trials, 1)))])
    return np.array(points)


def _calibration(parts: Sequence[Scored], points: np.ndarray, axis: Axis) -> CalibrationChart:
    outcome, risks = timed(parts[0]), parts[0].predictions[:, 1]
    observed = AtHorizon(outcome).pseudo_values
    grid = inner_grid(risks)
    curve = np.mean([smoothed(part.predictions[:, 1], observed, grid) for part in parts], axis=0)
    return CalibrationChart.of(
        points,
        axis,
        upwards=Histogram.of("event", risks[outcome.strata == 1], axis),
        downwards=Histogram.of("none", risks[outcome.is_known & (outcome.strata == 0)], axis),
        smooth=Reference(x=grid.tolist(), y=curve.clip(0, 1).tolist()),
    )


def risk_groups(model: str, scored: Scored, patients: PatientOfRow) -> RiskGroups | None:
    """Up to the horizon, on an even grid so that no step is one patient's time."""
    outcome, risks = timed(scored), scored.predictions[:, 1]
    groups = np.quantile(risks, [1 / 3, 2 / 3]).searchsorted(risks)
    times = np.linspace(0, outcome.horizon, _STEPS + 1)
    followed = np.array([patients_in(np.where(outcome.times >= time, groups, -1), 3, patients) for time in times]).T
    table = _by_group(scored, groups, 3)
    incidence = np.c_[np.zeros(3), table.incidence][:, table.times.searchsorted(times, "right")]
    incidence[~are_enough(followed)] = np.nan
    ticks = slice(None, None, _STEPS // (5 if f"{outcome.horizon / 5:.2g}" == f"{outcome.horizon / 5:.6g}" else 2))
    shown = [
        RiskGroup(
            label=label,
            incidence=incidence[group].tolist(),
            at_risk=[None if are_few(count) else count for count in followed[group, ticks].tolist()],
            predicted=risks[groups == group].mean(),
        )
        for group, label in enumerate(_THIRDS)
        if followed[group, 0] >= 2 * FEWEST_PATIENTS
    ]
    axis = Axis(label=outcome.unit.capitalize() or "Time", low=0, high=outcome.horizon)
    chart = RiskGroups(model=model, time=axis, times=times.tolist(), ticks=times[ticks].tolist(), groups=shown)
    return chart if shown else None
