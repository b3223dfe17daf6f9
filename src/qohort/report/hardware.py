"""The picture of what finite shots cost each quantum model."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from qohort.report.performance import Looks, with_legend
from qohort.report.style import literal, new_figure, styled


def against_shots(models: Mapping[str, Mapping], looks: Looks, figure_name: str, label: str) -> Figure:
    """`figure_name` is "auroc", which gets its exact value at the right, or "risk_error"."""
    axes = styled(new_figure(4.6, 3.9).add_subplot(xscale="log"), "Shots for each circuit", label)
    shots = [level["shots"] for level in next(iter(models.values()))["by_shots"]]
    ticks = {count: f"{count:,}" for count in shots}
    for name, about in models.items():
        colour, _, marker = looks[name]
        values = [level[figure_name] for level in about["by_shots"]]
        axes.plot(shots, values, color=colour, marker=marker, markersize=4, label=literal(name, 20))
        if figure_name == "auroc":
            ticks[beyond := 10 * shots[-1]] = "exact"
            axes.plot([shots[-1], beyond], [values[-1], about["exact_auroc"]], ":", color=colour)
            axes.plot(beyond, about["exact_auroc"], marker, color=colour, markersize=5, markerfacecolor="white")
    if figure_name != "auroc":
        axes.set_ylim(0, None)
    axes.set_xticks(list(ticks), ticks.values())
    axes.minorticks_off()
    return with_legend(axes)
