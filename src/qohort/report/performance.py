"""Pictures of how well models predict."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qohort.report.style import BLUE, FAINT, INK, MARKERS, MUTED, ORANGE, VERMILION, literal, new_figure, styled
from qohort.statistics.assessment import Assessment
from qohort.statistics.charts import CalibrationChart, Chart, RiskGroups
from qohort.statistics.intervals import Interval
from qohort.studies.exhibits import Look

Looks = Mapping[str, Look]
_GREY = "#b6bec8"
_REFERENCES: dict[str, dict[str, Any]] = {
    "faint": {"color": _GREY, "linewidth": 1, "zorder": 1},
    "broad": {"color": _GREY, "linewidth": 2.5, "zorder": 1},
    "firm": {"color": MUTED, "linewidth": 1, "zorder": 1},
}


def leaderboard(figures: Mapping[str, Interval], looks: Looks, assessment: Assessment) -> Figure:
    figure = new_figure(4.6, 0.75 + 0.26 * len(figures))
    axes = styled(figure.add_subplot(), f"{assessment.main.title}, with its 95% interval")
    for place, (name, interval) in enumerate(figures.items()):
        look = looks[name]
        axes.plot([interval.low, interval.high], [place, place], color=look.colour, linewidth=2)
        axes.plot(interval.estimate, place, MARKERS[look.line], color=look.colour, clip_on=False)
    if axes.get_xlim()[0] < assessment.chance + 0.05:
        axes.axvline(assessment.chance, **_REFERENCES["firm"])
    axes.set(ylim=(len(figures) - 0.4, -0.6), xlim=(None, min(axes.get_xlim()[1], assessment.main.most)))
    axes.set_yticks(range(len(figures)), map(literal, figures))
    axes.grid(False, axis="y")
    return figure


def overlay(chart: Chart, looks: Looks) -> Figure:
    """The first line, the best model's, is bold and on top."""
    horizontal, vertical = chart.horizontal, chart.vertical
    axes = styled(new_figure(4.6, 4.5).add_subplot(), horizontal.label, vertical.label)
    for place, (name, y) in enumerate(chart.lines.items()):
        axes.plot(
            chart.x,
            y,
            label=literal(name, 20),
            color=looks[name].colour,
            linestyle=looks[name].line,
            linewidth=2.2 if place == 0 else 1.1,
            zorder=3 - place / len(chart.lines),
        )
    for reference in chart.references:
        axes.plot(reference.x, reference.y, label=reference.label, **_REFERENCES[reference.weight])
    axes.set(xlim=(horizontal.low, horizontal.high), ylim=(vertical.low, vertical.high))
    return with_legend(axes)


def with_legend(axes: Axes) -> Figure:
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=8.5, columnspacing=1.2)
    return figure


def calibration(chart: CalibrationChart, look: Look) -> Figure:
    """Observed against predicted, and below it how the predictions spread."""
    limits = (chart.axis.low, chart.axis.high)
    ticks = np.linspace(*limits, 3)
    figure = Figure(figsize=(2.7, 3.1))
    above = styled(figure.add_axes((0.23, 0.41, 0.71, 0.57)), ylabel="Observed")
    below = styled(figure.add_axes((0.23, 0.16, 0.71, 0.21)), chart.axis.label)
    above.plot(limits, limits, **_REFERENCES["faint"])
    if chart.smooth:
        above.plot(chart.smooth.x, chart.smooth.y, color=look.colour, linewidth=1.2, alpha=0.6)
    above.vlines(chart.predicted, chart.low, chart.high, color=look.colour, linewidth=1)
    above.plot(chart.predicted, chart.observed, MARKERS[look.line], color=look.colour, markersize=4, clip_on=False)
    above.set(xlim=limits, ylim=limits, xticks=ticks, yticks=ticks, xticklabels=[])
    for histogram, sign, colour in ((chart.upwards, 1, look.colour), (chart.downwards, -1, FAINT)):
        heights = sign * np.array(histogram.heights)
        edges = np.linspace(*limits, len(heights) + 1)
        below.stairs(heights, edges, fill=True, facecolor=colour, edgecolor=INK, linewidth=0.3)
    below.set(xlim=limits, ylim=(-1.05, 1.05), xticks=ticks)
    below.set_yticks([0.5, -0.5], [chart.upwards.label, chart.downwards.label])
    below.grid(False)
    return figure


def risk_groups(chart: RiskGroups) -> Figure:
    """Each group's cumulative incidence, above its numbers at risk."""
    figure = new_figure(4.6, 4.5)
    above, below = figure.subplots(2, sharex=True, height_ratios=[4, 1])
    styled(above, chart.time.label, "Cumulative incidence")
    groups = chart.groups[::-1]
    for place, (group, colour) in enumerate(zip(groups, (VERMILION, ORANGE, BLUE), strict=False)):
        above.step(chart.times, group.incidence, where="post", color=colour, linewidth=1.8)
        above.plot(chart.time.high, group.predicted, "o", color=colour, markerfacecolor="white")
        for time, count in zip(chart.ticks, group.at_risk, strict=True):
            text = "few" if count is None else f"{count:,}"
            below.text(time, place, text, color=colour, ha="center", va="center", fontsize=8.5)
    margin = 0.08 * chart.time.high
    above.set(xlim=(-margin, chart.time.high + margin), ylim=(0, None), xticks=chart.ticks)
    above.tick_params(labelbottom=True)
    below.set_title("At risk", loc="left", color=INK, fontsize=9)
    below.set_yticks(range(len(groups)), [group.label.split()[0] for group in groups], color=INK, fontsize=8.5)
    below.set(ylim=(len(groups) - 0.5, -0.5), frame_on=False)
    below.tick_params(length=0, labelbottom=False)
    return figure
