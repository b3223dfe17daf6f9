"""Expectations estimated from a finite number of measurements, and how many a precision needs."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import dok_array

from qohort.circuits import Circuit, PauliSum
from qohort.circuits.paulis import PauliString
from qohort.engine.simulation import NO_INPUTS, expectations
from qohort.errors import InputError

MAX_SHOTS = 10**15


def string_expectations(
    circuit: Circuit,
    strings: Sequence[PauliString],
    *,
    weights: ArrayLike = (),
    inputs: ArrayLike = NO_INPUTS,
) -> np.ndarray:
    """The exact expectation of each Pauli string, (rows, strings)."""
    observables = [PauliSum(((1.0, string),)) for string in strings]
    return expectations(circuit, observables, weights=weights, inputs=inputs)


def measured(exact: np.ndarray, shots: int, rng: np.random.Generator) -> np.ndarray:
    """The mean of `shots` outcomes of ±1, for Pauli strings with these expectations.

    The count of +1 is binomial, so one draw stands for all the shots, however many they are.
    """
    if not (isinstance(shots, Integral) and 1 <= shots <= MAX_SHOTS):
        raise InputError(f"shots must be a whole number from 1 to {MAX_SHOTS:.0e}, not {shots!r}.")
    return 2 * rng.binomial(shots, np.clip((1 + exact) / 2, 0, 1)) / shots - 1


def sampled_expectations(
    circuit: Circuit,
    observables: PauliSum | Sequence[PauliSum],
    *,
    weights: ArrayLike = (),
    inputs: ArrayLike = NO_INPUTS,
    shots: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Estimates of `expectations`, (rows, observables). Each different string gets `shots` of its own."""
    several = (observables,) if isinstance(observables, PauliSum) else tuple(observables)
    strings = list(dict.fromkeys(string for each in several for _, string in each.terms))
    places = {string: place for place, string in enumerate(strings)}
    coefficients = dok_array((len(strings), len(several)))
    for column, observable in enumerate(several):
        for coefficient, string in observable.terms:
            coefficients[places[string], column] += coefficient
    exact = string_expectations(circuit, strings, weights=weights, inputs=inputs)
    return measured(exact, shots, rng) @ coefficients.tocsc()


def shots_for(coefficients: ArrayLike, exact: ArrayLike, precision: float) -> np.ndarray:
    """(Σ|c|σ / precision)² over the last axis, where σ² = 1 − <P>² is the variance of one shot.

    That many shots, shared among the terms in proportion to |c|σ, give `precision` as the standard error.
    """
    if not 1e-7 <= precision < np.inf:
        raise InputError(f"The precision must be a number from 1e-7 up, not {precision!r}.")
    variances = np.maximum(1 - np.square(exact), 0).round(14)
    shots = ((np.abs(coefficients) * np.sqrt(variances)).sum(axis=-1) / precision) ** 2
    return np.ceil(shots * (1 - 1e-12))  # so that rounding error never adds a shot


def shot_bound(hamiltonian: PauliSum, precision: float) -> int:
    """Shots that suffice for any state: c²/precision² for one term. The identity needs none."""
    return int(shots_for([c for c, string in hamiltonian.terms if string], 0, precision))


def shot_budget(
    circuit: Circuit,
    hamiltonian: PauliSum,
    precision: float,
    *,
    weights: ArrayLike = (),
    inputs: ArrayLike = NO_INPUTS,
) -> np.ndarray:
    """The shots that each row's own state needs, (rows,). It is never more than `shot_bound`."""
    exact = string_expectations(circuit, [s for _, s in hamiltonian.terms], weights=weights, inputs=inputs)
    return shots_for([c for c, _ in hamiltonian.terms], exact, precision)
