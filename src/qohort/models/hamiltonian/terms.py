"""Learns the coefficients of a Hamiltonian for one event."""

from dataclasses import dataclass

import numpy as np

from qohort.models.fitting.evidence import fit_by_evidence
from qohort.models.hamiltonian.blocks import FEATURE, PAIR, measure_blocks
from qohort.models.hamiltonian.interactions import PRIOR, chance_of_interaction

SPREADS = np.array([0.7, 0.25, 0.15, 0.08, 0.7])
"""The prior spread of a feature's terms: the straighter, the more is expected of it."""
LEVELS_NEEDED = np.array([2, 3, 5, 6, 3])
"""The different values that a column must have for each term to add anything."""
MOST_CURVED, MOST_PAIRED = 200, 500
LEAST_CHANCE = 0.05
_CELLS_AT_ONCE = 1 << 18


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

    def contributions(self, angles: np.ndarray, feature_values: np.ndarray) -> np.ndarray:
        """(rows, features + pairs), from the rows' angles and the expectations of their feature blocks."""
        pair_values = measure_blocks(PAIR, angles[:, self.pairs, 0])
        parts = [
            np.einsum("rbs,bs->rb", *p) for p in ((feature_values, self.of_features), (pair_values, self.of_pairs))
        ]
        return np.hstack(parts) - self.means


class TrainingTerms:
    """The standardised expectations of the training rows, worked out once for all classes."""

    def __init__(self, angles: np.ndarray, strength: np.ndarray) -> None:
        """`strength` ranks the features. On a wide table only the strongest get curves and interactions."""
        levels = (np.diff(np.sort(angles[:, :, 1].T), axis=1) > 0).sum(axis=1) + 1
        order = np.argsort(-strength, kind="stable")
        self.used = levels[:, None] >= LEVELS_NEEDED
        self.used[order[MOST_CURVED:], 1:] = False
        self.paired = np.sort(order[:MOST_PAIRED])

        step = 1 + _CELLS_AT_ONCE // len(levels)
        self.design = np.empty((len(angles), self.used.sum()))
        for start in range(0, len(angles), step):
            self.design[start : start + step] = measure_blocks(FEATURE, angles[start : start + step])[:, self.used]
        self.centres, self.units = np.zeros(self.used.shape), np.full(self.used.shape, np.inf)
        self.centres[self.used], self.units[self.used] = self.design.mean(axis=0), self.design.std(axis=0)
        self.units[self.units < 1e-6] = np.inf
        self.design -= self.centres[self.used]
        self.design /= self.units[self.used]

        shape = np.tile(SPREADS**2, (len(levels), 1))
        shape[levels == 2, 0] = 1.3 * np.minimum(self.units[levels == 2, 0], 1)  # a rare sign gets less room
        self.shape, self.blocks = shape[self.used] / len(levels), np.nonzero(self.used)[0]

    def _factors(self, features: np.ndarray) -> np.ndarray:
        """The standardised cos a and sin a of these features, or zero where a term is not used."""
        if not self.used.any():
            return np.zeros((len(self.design), *features.shape, 2))
        places = (np.cumsum(self.used).reshape(self.used.shape) - 1)[features, :2]
        return self.design[:, places] * self.used[features, :2]

    def fit(self, event: np.ndarray, weights: np.ndarray, most_pairs: int) -> Terms:
        fit = fit_by_evidence(self.design, event, weights, self.shape, self.blocks)
        pairs, products = np.zeros((0, 2), int), np.zeros((len(event), 0))
        if most_pairs:
            chances = chance_of_interaction(self._factors(self.paired), event, fit.scores, weights)
            best = np.argsort(-chances, axis=None, kind="stable")[:most_pairs]
            best = best[chances.flat[best] > LEAST_CHANCE]
            pairs = self.paired[np.transpose(np.unravel_index(best, chances.shape))]
        if len(pairs):
            first, second = self._factors(pairs[:, 0]), self._factors(pairs[:, 1])
            products = (first[..., None] * second[..., None, :]).reshape(len(event), -1)
            shape = np.r_[self.shape, np.outer(chances.flat[best], PRIOR).ravel() / (2 * fit.scale)]
            blocks = np.r_[self.blocks, len(self.used) + np.repeat(np.arange(len(pairs)), 4)]
            fit = fit_by_evidence(np.hstack([self.design, products]), event, weights, shape, blocks)
        return self._on_pauli_strings(fit.intercept, fit.coefficients, pairs, products.mean(axis=0))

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
