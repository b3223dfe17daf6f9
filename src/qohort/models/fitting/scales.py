"""The scales on which models see the training columns."""

import numpy as np

from qohort.features.association import explained_share
from qohort.features.jumps import FALSE_JUMPS
from qohort.features.knots import edges_of, fences_of
from qohort.features.scaling import Bins, Warp, ranks, straight
from qohort.models.training import Training
from qohort.outcomes.privacy import blended_ends

RARE = 0.05  # of the rows
EMPHASIS = 3.0


def unit_scale(training: Training) -> Warp:
    """Onto 0..1, half by rank and half by value, and stretched where the outcome jumps."""
    return ranks(training.X, training.groups).stretched(training.jumps)


def value_scale(training: Training) -> Warp:
    """The same by value alone."""
    return straight(blended_ends(training.X, training.groups)).stretched(training.jumps)


def evened(training: Training) -> Warp:
    """The unit scale with mean 0 and variance 1."""
    return unit_scale(training).standardised(training.X)


def emphasised(training: Training) -> Warp:
    """The same, with a rare sign enlarged if it clearly matters and reduced if not. One penalty cannot suit both."""
    scale, X = evened(training), training.X
    is_lowest = X.min(axis=0) == X
    is_two_valued = (is_lowest | (X.max(axis=0) == X)).mean(axis=0) > 0.9  # the others are filled gaps
    is_rare = np.abs(is_lowest.mean(axis=0) - 0.5) > 0.5 - RARE
    chi_square = training.evidence.sum() * explained_share(X, training.outcome.strata)
    matters = chi_square > 2 * np.log(X.shape[1] / FALSE_JUMPS) * (len(training.outcome.labels) - 1)
    factors = np.where(is_two_valued & is_rare, np.where(matters, EMPHASIS, 1 / EMPHASIS), 1)
    return Warp(scale.knots, scale.levels * factors[:, None])


def in_bins(training: Training, most: int = 250) -> Bins:
    """For trees, whose own cuts would lie at or halfway between single patients' values."""
    edges = edges_of(training.X, training.groups, most)
    for column, below, above in training.jumps:
        cut = below / 2 + above / 2
        edges[column, np.abs(edges[column] - cut).argmin()] = cut
    return Bins(np.sort(edges, axis=1))


def as_measured(training: Training) -> Warp:
    """Values as they are, but for a few that lie far beyond all others. One slip could ruin a fit."""
    fences = fences_of(training.X, training.groups)
    return Warp(fences, fences)
