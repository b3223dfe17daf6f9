"""Shots on qohort's own engine. As on a device, the strings of one setting share their shots."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.special import softmax

from qohort.devices.recipes import runs_of
from qohort.devices.settings import Setting, combined, settings_of
from qohort.engine import states
from qohort.models.recipe import CircuitRun, Meter, Recipe, exactly, follow
from qohort.runtime.slicing import slices

_AMPLITUDES_AT_ONCE = 1 << 20
_REPEATS = 32  # which give a sampling error to about an eighth of itself

Link = Callable[[np.ndarray], np.ndarray]
"""From the scores that end a recipe to predictions."""


def sampled(runs: Sequence[CircuitRun], X: np.ndarray, shots: int, rng: np.random.Generator) -> list[np.ndarray]:
    def means(run: CircuitRun, setting: Setting) -> np.ndarray:
        amplitudes = states(setting.after(run.circuit), weights=run.weights, inputs=run.inputs(X))
        chances = amplitudes.real**2 + amplitudes.imag**2
        counts = rng.multinomial(shots, chances / chances.sum(axis=1, keepdims=True))
        bits = np.arange(chances.shape[1])[:, None] >> (run.circuit.n_qubits - 1 - np.array(list(setting.bases))) & 1
        return counts / shots @ setting.values(1 - 2 * bits)

    return [combined(run, len(X), (means(run, setting) for setting in settings_of(run.observables))) for run in runs]


def probabilities(scores: np.ndarray) -> np.ndarray:
    return softmax(scores, axis=1)


def sampled_scores(recipe: Recipe, X: np.ndarray, shots: int, rng: np.random.Generator, repeats: int = 1) -> np.ndarray:
    """Each row so many times running. Each circuit gets `shots` in each setting."""
    return scores_by(recipe, X, partial(sampled, shots=shots, rng=rng), repeats)


def scores_by(recipe: Recipe, X: np.ndarray, meter: Meter = exactly, repeats: int = 1) -> np.ndarray:
    """A few rows at a time, so that memory does not grow with them."""
    size = X.shape[1] + sum(len(run.reads) << run.circuit.n_qubits for run in runs_of(recipe))
    step = 1 + _AMPLITUDES_AT_ONCE // size
    total = len(X) * repeats
    parts = (X[np.r_[part] // repeats] for part in slices(total, step))
    return np.vstack([follow(recipe, part, meter) for part in parts])


def sampling_errors(
    recipe: Recipe, link: Link, X: np.ndarray, exact: np.ndarray, shots: int, rng: np.random.Generator
) -> np.ndarray:
    """How far runs land from the exact predictions, as a root mean square. So it includes any bias."""
    repeats = (link(sampled_scores(recipe, X, shots, rng)) for _ in range(_REPEATS))
    return np.sqrt(sum(np.square(predictions - exact) for predictions in repeats) / _REPEATS)
