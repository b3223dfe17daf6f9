"""One colour and one line for each model, the same in every figure of every report."""

from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

from qohort.report.style import BLUE, GREEN, ORANGE, PURPLE, SKY, VERMILION


class Look(NamedTuple):
    colour: str
    line: str
    marker: str


# No twelve colours are all distinct to the colour-blind, so lines and markers tell the kinds apart too.
# Those beyond Okabe and Ito's are from Paul Tol's muted scheme.
_LOOKS = {
    "multi-vqc": Look(BLUE, "solid", "o"),
    "qcnn": Look(ORANGE, "solid", "o"),
    "hamiltonian": Look(VERMILION, "solid", "o"),
    "hamiltonian-search": Look(PURPLE, "solid", "o"),
    "kernel": Look(GREEN, "solid", "o"),
    "logistic": Look("#222222", "dashed", "s"),
    "spline": Look(SKY, "dashed", "s"),
    "forest": Look("#999933", "dashed", "s"),
    "boosting": Look("#882255", "dashed", "s"),
    "tree": Look("#888888", "dotted", "D"),
    "svm": Look("#332288", "dotted", "D"),
    "mlp": Look("#44aa99", "dotted", "D"),
}
_SPARE = ("#cc6677", "#117733", "#aa4499", "#b8a03c", "#5b7fa6")


def looks(names: Iterable[str]) -> dict[str, Look]:
    spare = cycle(_SPARE)
    return {name: _LOOKS.get(name) or Look(next(spare), "dashdot", "^") for name in names}
