"""Pictures of what models use and how they trained."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
from matplotlib.figure import Figure

from qohort.engine.training import Trained
from qohort.report.style import MUTED, literal, new_figure, styled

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
