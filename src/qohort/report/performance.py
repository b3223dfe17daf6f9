"""Pictures of how well models predict."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qohort.report.palette import Look
from qohort.report.style import FAINT, INK, MUTED, literal, new_figure, styled
from qohort.studies.statistics import curves
from qohort.studies.statistics.metrics import Scored

Predictions = Mapping[str, Sequence[Scored]]
Looks = Mapping[str, Look]
_REFERENCE: dict[str, Any] = {"color": "#b6bec8", "linewidth": 1, "zorder": 1}
_ZERO: dict[str, Any] = _REFERENCE | {"color": MUTED}


def leaderboard(aurocs: Mapping[str, Mapping], looks: Looks) -> Figure:
    figure = new_figure(4.6, 0.75 + 0.26 * len(aurocs))
    axes = styled(figure.add_subplot(), "AUROC, with its 95% interval")
    for place, (name, auroc) in enumerate(aurocs.items()):
        colour, _, marker = looks[name]
        axes.plot([auroc["low"], auroc["high"]], [place, place], color=colour, linewidth=2)
        axes.plot(auroc["estimate"], place, marker, color=colour, clip_on=False)
    if axes.get_xlim()[0] < 0.55:
        axes.axvline(0.5, **_ZERO)
    axes.set(ylim=(len(aurocs) - 0.4, -0.6), xlim=(None, min(axes.get_xlim()[1], 1)))
    axes.set_yticks(range(len(aurocs)), map(literal, aurocs))
    axes.grid(False, axis="y")
    return figure


def _overlay(x: np.ndarray, lines: Mapping[str, np.ndarray], looks: Looks, xlabel: str, ylabel: str) -> Axes:
    """The first line, the best model's, is bold and on top."""
    axes = styled(new_figure(4.6, 4.5).add_subplot(), xlabel, ylabel)
    for place, (name, y) in enumerate(lines.items()):
        style: dict[str, Any] = {
            "color": looks[name].colour,
            "linestyle": looks[name].line,
            "linewidth": 1.1 if place else 2.2,
        }
        axes.plot(x, y, label=literal(name, 20), zorder=3 - place / len(lines), **style)
    return axes


def with_legend(axes: Axes) -> Figure:
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=8.5, columnspacing=1.2)
    return figure


def roc(predictions: Predictions, looks: Looks) -> Figure:
    lines = {name: np.r_[0, curves.roc(parts)] for name, parts in predictions.items()}
    axes = _overlay(np.r_[0, curves.GRID], lines, looks, "1 − specificity", "Sensitivity")
    axes.plot([0, 1], [0, 1], **_REFERENCE)
    axes.set(xlim=(-0.01, 1), ylim=(0, 1.01))
    return with_legend(axes)


def _prevalence(predictions: Predictions) -> float:
    return float(curves.stacked(next(iter(predictions.values())))[0].mean())


def precision_recall(predictions: Predictions, looks: Looks) -> Figure:
    lines = {name: curves.precision_recall(parts) for name, parts in predictions.items()}
    axes = _overlay(curves.GRID, lines, looks, "Sensitivity (recall)", "Precision")
    axes.axhline(_prevalence(predictions), **_REFERENCE)
    axes.set(xlim=(0, 1.01), ylim=(0, 1.01))
    return with_legend(axes)


def decision_curves(predictions: Predictions, looks: Looks) -> Figure:
    prevalence = _prevalence(predictions)
    thresholds = np.linspace(0.01, 1, 60) * min(0.9, max(4 * prevalence, 0.2))
    lines = {name: curves.net_benefit(parts, thresholds) for name, parts in predictions.items()}
    axes = _overlay(thresholds, lines, looks, "Risk at which one would treat", "Net benefit")
    everyone = prevalence - (1 - prevalence) * thresholds / (1 - thresholds)
    axes.plot(thresholds, everyone, label="treat everyone", color=_REFERENCE["color"], linewidth=2.5, zorder=1)
    axes.axhline(0, label="treat no one", **_ZERO)
    axes.set(xlim=(0, thresholds[-1]), ylim=(-0.15 * prevalence, 1.05 * prevalence))
    return with_legend(axes)


def risk_limit(models: Iterable[Sequence[Scored]]) -> float:
    """Where the risk axis ends, so that a rare event's risks are not squeezed into a corner."""
    ends = (max(np.quantile(curves.stacked(p)[1], 0.995), curves.reliability(p)[:, 3].max()) for p in models)
    return min(1.0, np.ceil(5 * max(ends)) / 5)


def calibration(parts: Sequence[Scored], look: Look, top: float | None = None) -> Figure:
    """Observed against predicted risk, and below it how the risks of those with and without the event spread."""
    event, risk = curves.stacked(parts)
    mean_risk, observed, low, high = curves.reliability(parts).T
    top = top or risk_limit([parts])
    figure = Figure(figsize=(2.7, 3.1))
    above = styled(figure.add_axes((0.23, 0.41, 0.71, 0.57)), ylabel="Observed")
    below = styled(figure.add_axes((0.23, 0.16, 0.71, 0.21)), "Predicted risk")
    ticks = [0, top / 2, top]
    above.plot([0, top], [0, top], **_REFERENCE)
    above.vlines(mean_risk, low, high, color=look.colour, linewidth=1)
    above.plot(mean_risk, observed, look.marker, color=look.colour, markersize=4, clip_on=False)
    above.set(xlim=(0, top), ylim=(0, top), xticks=ticks, yticks=ticks, xticklabels=[])

    edges = np.linspace(0, top, 16)
    for rows, sign, colour in ((event, 1, look.colour), (~event, -1, FAINT)):
        shares = np.histogram(np.minimum(risk[rows], top), edges)[0] / rows.sum()
        below.stairs(sign * shares / shares.max(), edges, fill=True, facecolor=colour, edgecolor=INK, linewidth=0.3)
    below.set(xlim=(0, top), ylim=(-1.05, 1.05), xticks=ticks)
    below.set_yticks([0.5, -0.5], ["event", "none"])
    below.grid(False)
    return figure
