"""Learns the coefficients of a Hamiltonian for one score."""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb

import numpy as np

from qohort.engine.losses import ScoreLoss
from qohort.features.association import association
from qohort.models.fitting.evidence import Posterior, fit_by_evidence
from qohort.models.hamiltonian.blocks import FEATURE, PAIR, measure_blocks
from qohort.models.hamiltonian.interactions import PRIOR, chance_of_interaction
from qohort.models.training import Training
from qohort.outcomes.sampling import at_most
from qohort.runtime.slicing import slices

SPREADS = np.array([0.7, 0.25, 0.15, 0.08, 0.7])
"""The prior spread of a feature's terms: the straighter, the more is expected of it."""
LEVELS_NEEDED = np.array([2, 3, 5, 6, 3])
"""The different values that a column must have for each term to add anything."""
MOST_CURVED, MOST_PAIRED = 200, 500
ENOUGH_ROWS = 100_000
LEAST_CHANCE = 0.05
_CELLS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class Terms:
    """A score: the intercept, plus for each feature and pair its Pauli expectations times their coefficients."""

    intercept: float
    of_features: np.ndarray
    pairs: np.ndarray
    """The numbers of the two features of each pair."""
    of_pairs: np.ndarray
    means: np.ndarray
    """Of each feature's and then each pair's part over the training rows. They are in the intercept."""

    def in_unit(self, unit: float, centre: float) -> "Terms":
        intercept = centre + unit * self.intercept
        return Terms(intercept, unit * self.of_features, self.pairs, unit * self.of_pairs, unit * self.means)

    def contributions(self, angles: np.ndarray, feature_values: np.ndarray) -> np.ndarray:
        """(rows, features + pairs), from the rows' angles and the expectations of their feature blocks."""
        pair_values = measure_blocks(PAIR, angles[:, self.pairs, 0])
        parts = [
            np.einsum("rbs,bs->rb", *p) for p in ((feature_values, self.of_features), (pair_values, self.of_pairs))
        ]
        return np.hstack(parts) - self.means


class TrainingTerms:
    """The standardised expectations of the training rows, worked out once for all classes."""

    def __init__(self, training: Training, angles_of: Callable[[np.ndarray], np.ndarray], most_pairs: int) -> None:
        """On a wide table only the features most associated with the outcome get curves and interactions."""
        X = training.X
        self.variance = training.objective.expected_variance
        levels = np.array([len(np.unique(column)) for column in X.T])
        is_wide = len(levels) > MOST_CURVED
        order = (
            np.argsort(-association(X, training.objective.signal), kind="stable") if is_wide else np.arange(len(levels))
        )
        self.used = levels[:, None] >= LEVELS_NEEDED
        self.used[order[MOST_CURVED:], 1:] = False
        self.paired = np.sort(order[:MOST_PAIRED])
        self.most_pairs = min(most_pairs, comb(len(self.paired), 2))
        self.parts = list(slices(len(X), 1 + _CELLS_AT_ONCE // len(levels)))

        # Column by column, so that the room for pairs costs no memory until it is filled.
        self.table = np.empty((len(X), self.used.sum() + 4 * self.most_pairs), order="F")
        self.design = self.table[:, : self.used.sum()]
        for rows in self.parts:
            self.design[rows] = measure_blocks(FEATURE, angles_of(X[rows]))[:, self.used]
        self.centres = np.zeros(self.used.shape)
        self.units = np.full(self.used.shape, np.inf)
        self.centres[self.used] = self.design.mean(axis=0)
        self.design -= self.centres[self.used]
        self.units[self.used] = np.sqrt(np.einsum("rt,rt->t", self.design, self.design) / len(X))
        self.units[self.units < 1e-6] = np.inf
        self.design /= self.units[self.used]

        shape = np.tile(SPREADS**2, (len(levels), 1))
        shape[levels == 2, 0] = 1.3 * np.minimum(self.units[levels == 2, 0], 1)  # a rare sign gets less room
        self.shape = self.variance * shape[self.used] / len(levels)
        self.blocks = np.nonzero(self.used)[0]

    def _factors(self, rows: slice, features: np.ndarray) -> np.ndarray:
        """The standardised cos a and sin a of these features, or zero where a term is not used."""
        places = (np.cumsum(self.used).reshape(self.used.shape) - 1)[features, :2]
        return self.design[rows, places] * self.used[features, :2]

    def _likely_pairs(
        self, loss: ScoreLoss, y: np.ndarray, fit: Posterior, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The pairs worth joining, the likeliest first, and the chance of each."""
        if not (self.most_pairs and self.used.any()):
            return np.zeros((0, 2), int), np.zeros(0)
        scores = self.design @ fit.coefficients + fit.intercept
        loss = loss.refreshed(scores, y, weights, fit.determined)
        slope = weights * loss.slope(scores, y)
        curvature = weights * loss.curvature(scores, y)
        parts = ((self._factors(rows, self.paired), slope[rows], curvature[rows]) for rows in self.parts)
        chances = chance_of_interaction(parts, self.variance)
        best = np.argsort(-chances, axis=None, kind="stable")[: self.most_pairs]
        best = best[chances.flat[best] > LEAST_CHANCE]
        return self.paired[np.transpose(np.unravel_index(best, chances.shape))], chances.flat[best]

    def fit(self, loss: ScoreLoss, y: np.ndarray, strata: np.ndarray, weights: np.ndarray) -> tuple[Terms, np.ndarray]:
        """With about the scores that the rows would get if they were held out."""
        # Pairs are tested on all the rows, but against a fit for which a sample of a long table is enough.
        is_long = self.most_pairs > 0 and len(y) > 2 * ENOUGH_ROWS
        sample = at_most(ENOUGH_ROWS, np.arange(len(y)), strata, np.random.default_rng(0)) if is_long else slice(None)
        fit = fit_by_evidence(loss, self.design[sample], y[sample], weights[sample], self.shape, self.blocks)
        pairs, chances = self._likely_pairs(loss, y, fit, weights)
        design = self.table[:, : len(self.shape) + 4 * len(pairs)]
        products = design[:, len(self.shape) :]
        if len(pairs) or is_long:
            for rows in self.parts:
                first, second = (self._factors(rows, features) for features in pairs.T)
                products[rows] = (first[..., None] * second[..., None, :]).reshape(len(first), -1)
            shape = np.r_[self.shape, np.outer(chances, self.variance * PRIOR).ravel() / (2 * fit.scale)]
            blocks = np.r_[self.blocks, len(self.used) + np.repeat(np.arange(len(pairs)), 4)]
            fit = fit_by_evidence(loss, design, y, weights, shape, blocks)
        terms = self._on_pauli_strings(fit.intercept, fit.coefficients, pairs, products.mean(axis=0))
        return terms, fit.held_out(loss, design, y, weights)

    def _on_pauli_strings(self, intercept: float, found: np.ndarray, pairs: np.ndarray, means: np.ndarray) -> Terms:
        """Undoes the standardising, which leaves plain coefficients of the blocks' Pauli strings."""
        single, joint = np.split(found, [self.used.sum()])
        of_features = np.zeros(self.used.shape)
        of_features[self.used] = single / self.units[self.used]

        def from_raw(features: np.ndarray) -> np.ndarray:
            """The two factors as sums of (1, cos a, sin a)."""
            slopes = np.broadcast_to(np.eye(2), (len(features), 2, 2))
            return np.dstack([-self.centres[features, :2], slopes]) / self.units[features, :2, None]

        tables = np.einsum("pij,pia,pjb->pab", joint.reshape(-1, 2, 2), from_raw(pairs[:, 0]), from_raw(pairs[:, 1]))
        pair_means = (joint * means).reshape(-1, 4).sum(axis=1)
        offsets = np.r_[(of_features * self.centres).sum(axis=1), pair_means - tables[:, 0, 0]]
        return Terms(float(intercept + pair_means.sum()), of_features, pairs, tables.reshape(-1, 9)[:, 1:], offsets)
