"""Pictures of what models use and how they trained."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from qohort.engine.training import Trained
from qohort.report.style import BLUE, GREEN, MUTED, ORANGE, PURPLE, VERMILION, literal, new_figure, styled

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


def risk_curve(curve: pd.DataFrame, name: str, colour: str, top: float) -> Figure:
    """The ends of a measurement's range are single patients, so they are left out."""
    figure = new_figure(2.7, 2.2)
    axes = styled(figure.add_subplot(), literal(name, 28), "Risk")
    if len(curve) <= 2:
        axes.plot(curve.value, curve.risk, "o:", color=colour, clip_on=False)
        axes.set_xticks(curve.value)
        axes.margins(x=0.3)
    else:
        inner = curve.iloc[(trim := len(curve) // 16) : len(curve) - trim]
        axes.plot(inner.value, inner.risk, color=colour, linewidth=2)
        axes.locator_params(axis="x", nbins=3)
    axes.set_ylim(0, top)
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


def training_curves(members: Sequence[Trained], colour: str) -> Figure:
    """A line for each member. A dot marks the epoch that it kept."""
    figure = new_figure(4.6, 2.8)
    axes = styled(figure.add_subplot(), "Epoch", "Log loss")
    for number, member in enumerate(members):
        epochs, (training, _, validation, _) = np.arange(len(member.history)) + 1, member.history.T
        axes.plot(epochs, training, color=MUTED, linewidth=0.8, label=None if number else "training rows")
        if not np.isnan(validation).all():
            axes.plot(
                epochs,
                validation,
                color=colour,
                linewidth=1.2,
                label=None if number else "inner held-out rows",
            )
            axes.plot(member.best_epoch, validation[member.best_epoch - 1], "o", color=colour, markersize=4)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=8.5)
    return figure
