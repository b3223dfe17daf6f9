"""Finds the trial Hamiltonian, and the threshold on its energy, that best tell one class from the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from qohort.circuits import PauliSum
from qohort.models.hamiltonian_search.trials import Trials
from qohort.outcomes.sampling import of_each_stratum
from qohort.runtime.slicing import slices

CutLoss = Literal["simple", "balanced", "penalized"]

SAMPLE_OF_A_CLASS = 10_000
FINALISTS = 100
_CELLS_AT_ONCE = 1 << 16
_LEVELS = 1 << 29  # energies are compared as whole numbers, so rounding error never separates two patients


@dataclass(frozen=True)
class Cut:
    """A patient is positive where <hamiltonian> ≥ threshold. The figures are for the rows searched."""

    hamiltonian: PauliSum
    threshold: float
    loss: float
    sensitivity: float
    specificity: float
    n_trials: int
    pairs: tuple[tuple[int, ...], ...]
    """For each term, the two columns whose correlation is its coefficient, if it is one."""


def _prices(loss: CutLoss, n_positive: float, n_negative: float) -> tuple[float, float, float]:
    """The loss is (first * FN + second * FP) / third. Whole numbers make equal losses compare equal."""
    total = n_positive + n_negative
    balanced = (n_negative, n_positive, 2 * n_positive * n_negative)
    return {"simple": (1, 1, total), "balanced": balanced, "penalized": (2, 1, total)}[loss]


class _Sweep(NamedTuple):
    """Every threshold of a few trials, from number `start` on."""

    start: int
    levels: np.ndarray
    """The energies as whole numbers, (trials, rows)."""
    ordered: np.ndarray
    """Twice those, plus 1 for a negative row, sorted."""
    added: np.ndarray
    """The price of a threshold just above each, less that of calling every row positive."""
    lowest: np.ndarray


def _scales(trials: Trials) -> np.ndarray:
    return _LEVELS / np.abs(trials.coefficients).sum(axis=1, keepdims=True)


def _sweeps(
    trials: Trials,
    values: np.ndarray,
    positive: np.ndarray,
    miss: float,
    false_positive: float,
    weights: np.ndarray | None,
    shots: int | None,
    rng: np.random.Generator,
) -> Iterator[_Sweep]:
    scales = _scales(trials)
    for part in slices(len(trials), max(_CELLS_AT_ONCE // len(positive), 1)):
        energies = trials[part].energies(values, shots, rng)
        energies *= scales[part]
        levels = np.rint(energies, out=energies).astype(np.int32)
        # Positives sort first among equal energies, so no cut between equals can be the best.
        keys = 2 * levels + ~positive
        ordered = np.sort(keys)
        prices = miss - (ordered & 1) * np.array(miss + false_positive)
        added = np.cumsum(prices if weights is None else prices * weights[keys.argsort()], axis=1)
        yield _Sweep(part.start, levels, ordered, added, np.minimum(added.min(axis=1), 0))


def best_cut(
    trials: Trials,
    values: np.ndarray,
    positive: np.ndarray,
    loss: CutLoss,
    shots: int | None,
    rng: np.random.Generator,
    weights: np.ndarray | None = None,
) -> Cut:
    """The exact optimum over these trials and all thresholds. `values` is (strings, rows).

    Of trials with the same loss, the one whose energy correlates best with the class wins. On a long table, only
    the trials that do best on a sample are tried on all the rows.
    """

    def size(rows: np.ndarray) -> float:
        return int(rows.sum()) if weights is None else float(weights[rows].sum())

    n_positive = size(positive)
    n_negative = size(~positive)
    n_trials = len(trials)
    miss, false_positive, divisor = _prices(loss, n_positive, n_negative)
    if len(positive) > 2 * SAMPLE_OF_A_CLASS and n_trials > FINALISTS:
        sample = of_each_stratum(SAMPLE_OF_A_CLASS, ~positive, rng)
        sampled = np.isin(np.arange(len(positive)), sample)
        prices = miss * n_positive / size(sampled & positive), false_positive * n_negative / size(sampled & ~positive)
        of_sample = None if weights is None else weights[sample]
        sweeps = _sweeps(trials, values.take(sample, axis=1), positive[sample], *prices, of_sample, shots, rng)
        lowest = np.concatenate([sweep.lowest for sweep in sweeps])
        trials = trials[np.sort(np.argsort(lowest, kind="stable")[:FINALISTS])]

    best: tuple[float, float] = (np.inf, 0)
    sweeps = _sweeps(trials, values, positive, miss, false_positive, weights, shots, rng)
    for start, levels, ordered, added, lowest in sweeps:
        if lowest.min() > best[0]:
            continue
        tied = np.flatnonzero(lowest == lowest.min())
        agreement = _correlations(levels[tied].astype(float), positive)
        if (rank := (lowest.min(), -agreement.max())) < best:
            i = tied[agreement.argmax()]
            best = rank
            trial = start + i
            found = levels[i]
            level = _level_between(ordered[i] >> 1, int(np.r_[0, added[i]].argmin()))

    hits = size(positive & (found >= level))
    false_positives = size(~positive & (found >= level))
    return Cut(
        trials.hamiltonian(trial),
        threshold=float(level / _scales(trials)[trial, 0]),
        loss=(miss * (n_positive - hits) + false_positive * false_positives) / divisor,
        sensitivity=hits / n_positive,
        specificity=1 - false_positives / n_negative,
        n_trials=n_trials,
        pairs=tuple(tuple(pair) for pair in trials.pool.pairs[trials.draws[trial]].tolist() if pair),
    )


def _level_between(ordered: np.ndarray, n_below: int) -> float:
    """Halfway between two neighbours, or out of any patient's reach if all fall on one side."""
    if n_below in (0, len(ordered)):
        return 2.0 * _LEVELS * (1 if n_below else -1)
    return float(ordered[n_below - 1 : n_below + 1].mean())


def _correlations(energies: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Up to a factor that they share."""
    return (energies[:, positive].mean(axis=1) - energies.mean(axis=1)) / (energies.std(axis=1) + 1)
