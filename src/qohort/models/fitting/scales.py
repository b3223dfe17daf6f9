"""The scales on which models see the training columns."""

from qohort.features.scaling import Bins, Warp, fenced, ranks, straight
from qohort.models.base import Training
from qohort.outcomes.privacy import blended_ends

BINS = 64


def unit_scale(training: Training, n_knots: int = 17) -> Warp:
    """Onto 0..1, half by rank and half by value, and stretched where the outcome jumps."""
    return ranks(training.X, training.groups, n_knots=n_knots).stretched(training.jumps)


def value_scale(training: Training) -> Warp:
    """The same by value alone."""
    return straight(blended_ends(training.X, training.groups)).stretched(training.jumps)


def evened(training: Training) -> Warp:
    """The unit scale with mean 0 and variance 1."""
    return unit_scale(training).standardised(training.X)


def in_bins(training: Training) -> Bins:
    """For trees, whose own cuts would lie at or halfway between single patients' values."""
    knots = unit_scale(training, n_knots=BINS).knots
    return Bins(knots[:, :-1] / 2 + knots[:, 1:] / 2)


def as_measured(training: Training) -> Warp:
    return fenced(training.X, training.groups)
