"""Pictures of what models use and how they trained."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice

import numpy as np
from matplotlib.figure import Figure

from qohort.report.style import BLUE, GREEN, MUTED, ORANGE, PURPLE, VERMILION, literal, new_figure, styled
from qohort.statistics.charts import Axis
from qohort.studies.exhibits import EffectCurve, LossCurves

MOST_BARS = 12


def bars(values: Mapping[str, float], colour: str, xlabel: str, limit: float | None = None) -> Figure:
    shown = dict(islice(values.items(), MOST_BARS))
    figure = new_figure(4.6, 0.8 + 0.24 * len(shown))
    axes = styled(figure.add_subplot(), xlabel)
    axes.barh(range(len(shown)), list(shown.values()), color=colour, height=0.68)
    axes.set_yticks(range(len(shown)), (literal(name, 26) for name in shown))
    axes.set(ylim=(len(shown) - 0.4, -0.6), xlim=(None, limit))
    axes.locator_params(axis="x", nbins=4)
    axes.grid(False, axis="y")
    return figure


def effect(curve: EffectCurve, axis: Axis, colour: str) -> Figure:
    figure = new_figure(2.7, 2.2)
    axes = styled(figure.add_subplot(), literal(curve.feature, 28), axis.label)
    if len(curve.values) <= 2:
        axes.plot(curve.values, curve.predictions, "o:", color=colour, clip_on=False)
        axes.set_xticks(curve.values)
        axes.margins(x=0.3)
    else:
        axes.plot(curve.values, curve.predictions, color=colour, linewidth=2)
        axes.locator_params(axis="x", nbins=3)
    axes.set_ylim(axis.low, axis.high)
    return figure


def convergence(curves: Mapping[str, np.ndarray], steps: str = "Iteration") -> Figure:
    """For each search, (runs, iterations) of the best fitness so far: the mean and the range of its runs."""
    figure = new_figure(5.5, 3.6)
    axes = styled(figure.add_subplot(), steps, "Best fitness so far")
    for (name, runs), colour in zip(curves.items(), cycle((BLUE, ORANGE, GREEN, PURPLE, VERMILION))):
        axes.plot(runs.mean(axis=0), color=colour, linewidth=2, label=name)
        axes.fill_between(range(runs.shape[1]), runs.min(axis=0), runs.max(axis=0), color=colour, alpha=0.15, lw=0)
    axes.legend(frameon=False, fontsize=9, loc="lower right")
    return figure


def training_curves(members: Sequence[LossCurves], colour: str, loss: str) -> Figure:
    """A line for each member. A dot marks the epoch that it kept."""
    figure = new_figure(4.6, 2.8)
    axes = styled(figure.add_subplot(), "Epoch", loss)
    for number, member in enumerate(members):
        epochs = np.arange(len(member.training)) + 1
        axes.plot(epochs, member.training, color=MUTED, linewidth=0.8, label=None if number else "training rows")
        if member.validation is not None:
            label = None if number else "inner held-out rows"
            axes.plot(epochs, member.validation, color=colour, linewidth=1.2, label=label)
            axes.plot(member.best_epoch, member.validation[member.best_epoch - 1], "o", color=colour, markersize=4)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=8.5)
    return figure
