"""Pictures of results that vary from seed to seed."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from qohort.report.style import BLUE, GREEN, INK, ORANGE, new_figure, styled

_COLOURS, _MARKERS = (BLUE, ORANGE, GREEN, INK), "o^Ds"


def _canvas(xlabel: str, ylabel: str) -> tuple[Figure, Axes]:
    figure = new_figure(4.2, 3.3)
    return figure, styled(figure.add_subplot(), xlabel, ylabel)


def _with_key(figure: Figure, entries: int) -> Figure:
    if entries > 1:
        figure.legend(loc="outside lower center", ncols=entries if entries < 4 else 2, frameon=False, fontsize=9)
    return figure


def bands(x: ArrayLike, curves: Mapping[str, ArrayLike], xlabel: str, ylabel: str) -> Figure:
    """For each name, (seeds, points): a line for the mean and a band for the range."""
    figure, axes = _canvas(xlabel, ylabel)
    for (name, curve), colour in zip(curves.items(), _COLOURS, strict=False):
        seeds = np.asarray(curve)
        axes.fill_between(x, seeds.min(axis=0), seeds.max(axis=0), color=colour, alpha=0.15, lw=0)
        axes.plot(x, seeds.mean(axis=0), color=colour, label=name, marker="o" if seeds.shape[1] < 15 else None)
    return _with_key(figure, len(curves))


def dots(labels: Sequence, series: Mapping[str, Sequence], xlabel: str, ylabel: str) -> Figure:
    """For each name, a share for each label: a number, an estimate with its range, or None."""
    figure, axes = _canvas(xlabel, ylabel)
    for place, (name, cells) in enumerate(series.items()):
        ranges = [[c["estimate"], c["low"], c["high"]] if isinstance(c, Mapping) else [c] * 3 for c in cells]
        estimates, lows, highs = np.array(ranges, float).T
        x = np.arange(len(labels)) + 0.16 * (place - (len(series) - 1) / 2)
        axes.vlines(x, lows, highs, color=_COLOURS[place], linewidth=1.2)
        axes.plot(x, estimates, _MARKERS[place], color=_COLOURS[place], label=name, markersize=4.5, clip_on=False)
    axes.set_xticks(range(len(labels)), map(str, labels))
    axes.set(xlim=(-0.5, len(labels) - 0.5), ylim=(0, 1))
    axes.grid(False, axis="x")
    return _with_key(figure, len(series))
