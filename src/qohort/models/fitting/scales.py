"""The scales on which models see the training columns."""

import numpy as np

from qohort.features.knots import edges_of
from qohort.features.scaling import Bins, Warp, fenced, ranks, straight
from qohort.models.base import Training
from qohort.outcomes.privacy import blended_ends


def unit_scale(training: Training) -> Warp:
    """Onto 0..1, half by rank and half by value, and stretched where the outcome jumps."""
    return ranks(training.X, training.groups).stretched(training.jumps)


def value_scale(training: Training) -> Warp:
    """The same by value alone."""
    return straight(blended_ends(training.X, training.groups)).stretched(training.jumps)


def evened(training: Training) -> Warp:
    """The unit scale with mean 0 and variance 1."""
    return unit_scale(training).standardised(training.X)


def in_bins(training: Training, most: int = 250) -> Bins:
    """For trees, whose own cuts would lie at or halfway between single patients' values."""
    edges = edges_of(training.X, training.groups, most)
    for column, below, above in training.jumps:
        cut = below / 2 + above / 2
        edges[column, np.abs(edges[column] - cut).argmin()] = cut
    return Bins(edges)


def as_measured(training: Training) -> Warp:
    return fenced(training.X, training.groups)
