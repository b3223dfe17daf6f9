"""Curves as numbers, which the report draws without knowing what they are of. No point is one patient."""

from typing import Literal, Self

import numpy as np

from qohort.outcomes.privacy import rounded
from qohort.runtime.records import Number, Record

BINS = 15


class Axis(Record):
    label: str
    low: float
    high: float

    @classmethod
    def around(cls, label: str, values: np.ndarray) -> Self:
        """With a margin, and round ends."""
        low, high = np.nanmin(values), np.nanmax(values)
        margin = 0.08 * (high - low) or 1.0
        low, high = rounded(np.array([low - margin, high + margin]))
        return cls(label=label, low=low, high=high)


class Reference(Record):
    """A line to hold the models against."""

    x: list[float]
    y: list[float]
    label: str | None = None
    weight: Literal["faint", "firm", "broad"] = "faint"


class Chart(Record):
    """A line for each model, the best first."""

    horizontal: Axis
    vertical: Axis
    x: list[float]
    lines: dict[str, list[Number]]
    references: list[Reference]


class Histogram(Record):
    label: str
    heights: list[Number]
    """Of equal bins along the axis. The highest is 1."""

    @classmethod
    def of(cls, label: str, values: np.ndarray, axis: Axis) -> Self:
        counts, _ = np.histogram(values.clip(axis.low, axis.high), np.linspace(axis.low, axis.high, BINS + 1))
        return cls(label=label, heights=(counts / max(counts.max(), 1)).tolist())


class CalibrationChart(Record):
    """One model: what was observed in groups of rows with like predictions, and how the predictions spread."""

    axis: Axis
    predicted: list[float]
    observed: list[Number]
    low: list[Number]
    high: list[Number]
    upwards: Histogram
    downwards: Histogram
    smooth: Reference | None = None

    @classmethod
    def of(
        cls, points: np.ndarray, axis: Axis, upwards: Histogram, downwards: Histogram, smooth: Reference | None = None
    ) -> Self:
        """From one point for each group: its prediction, and what was observed with its low and high end."""
        predicted, observed, low, high = points.T.tolist()
        return cls(
            axis=axis,
            predicted=predicted,
            observed=observed,
            low=low,
            high=high,
            upwards=upwards,
            downwards=downwards,
            smooth=smooth,
        )


class RiskGroup(Record):
    label: str
    incidence: list[Number]
    """At each of the chart's times, for as long as enough of its patients are followed."""
    at_risk: list[int | None]
    """At each of its ticks. None is too few to tell."""
    predicted: float
    """The mean risk at the horizon."""


class RiskGroups(Record):
    """What became of the rows to which one model gave low and high risks."""

    model: str
    time: Axis
    times: list[float]
    ticks: list[float]
    groups: list[RiskGroup]
