"""Pictures of what finite shots cost each quantum model."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qohort.report.performance import Looks, with_legend
from qohort.report.style import MARKERS, literal, new_figure, styled
from qohort.studies.results import Hardware


def _against_shots(shots: list[int], lines: Mapping[str, list[float]], looks: Looks, label: str) -> Axes:
    axes = styled(new_figure(4.6, 3.9).add_subplot(xscale="log"), "Shots for each circuit", label)
    for name, values in lines.items():
        look = looks[name]
        axes.plot(shots, values, color=look.colour, marker=MARKERS[look.line], markersize=4, label=literal(name, 20))
    axes.set_xticks(shots, [f"{count:,}" for count in shots])
    axes.minorticks_off()
    return axes


def _shots(models: Mapping[str, Hardware]) -> list[int]:
    return [level.shots for level in next(iter(models.values())).by_shots]


def metric_against_shots(models: Mapping[str, Hardware], looks: Looks, title: str) -> Figure:
    """With the exact value at the right."""
    shots = _shots(models)
    lines = {name: [level.metric for level in about.by_shots] for name, about in models.items()}
    axes = _against_shots(shots, lines, looks, title)
    beyond = 10 * shots[-1]
    for name, about in models.items():
        colour, marker = looks[name].colour, MARKERS[looks[name].line]
        axes.plot([shots[-1], beyond], [lines[name][-1], about.exact_metric], ":", color=colour)
        axes.plot(beyond, about.exact_metric, marker, color=colour, markersize=5, markerfacecolor="white")
    axes.set_xticks([*shots, beyond], [*(f"{count:,}" for count in shots), "exact"])
    return with_legend(axes)


def error_against_shots(models: Mapping[str, Hardware], looks: Looks, prediction: str) -> Figure:
    lines = {name: [level.risk_error for level in about.by_shots] for name, about in models.items()}
    axes = _against_shots(_shots(models), lines, looks, f"Error of a {prediction}")
    axes.set_ylim(0, None)
    return with_legend(axes)
