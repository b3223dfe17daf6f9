"""The flat program that kernels interpret, and the memory that they work in.

The *tape* holds a pack for every number in a network: its weights, a zero, its inputs, and then each
stage's outputs. `slopes` has the same shape and holds the derivative of the loss by each of them.
"""

from typing import Any, NamedTuple

import numpy as np

Record = Any
"""One entry of an array with the fields below."""

MEASURE, AFFINE, RELU, DROPOUT = range(4)


def _fields(whole: str, real: str = "") -> np.dtype:
    return np.dtype([(name, "i8") for name in whole.split()] + [(name, "f8") for name in real.split()])


STAGE = _fields(
    "kind source target width"  # where it reads the tape, and where and how much it writes
    " passes_back"  # whether the slopes of its inputs are wanted
    " weights fan_in stride"  # AFFINE: output o reads fan_in inputs from o * stride on
    " state size first_turn end_turn first_gate first_learning_gate end_gate first_term end_term",  # MEASURE
    "rate",  # DROPOUT
)
TURN = _fields("rotor source", "scale offset x y z")
"""A rotation about (x, y, z) by the angle scale * tape[source] + offset."""
PRODUCT = _fields("rotor first first_learning end")
"""The rotors factors[first:end], first applied first. Those before first_learning need no slope."""
GATE = _fields("first first_learning end flip mask size")
"""A product applied to the amplitudes below size. It pairs p with p ^ flip; p & mask is odd in the |1>."""
TERM = _fields("target flip mask", "real imag")
"""A Pauli string: it takes amplitude p to p ^ flip, times (real + i imag), negated if p & mask is odd."""

TABLES = {
    "stages": STAGE,
    "shared_turns": TURN,
    "row_turns": TURN,
    "products": PRODUCT,
    "gates": GATE,
    "factors": np.dtype("i8"),
    "terms": TERM,
}


class Program(NamedTuple):
    stages: np.ndarray
    shared_turns: np.ndarray
    """Constants and weights: the same for all rows, so worked out once for each set of weights."""
    row_turns: np.ndarray
    products: np.ndarray
    """Runs of shared turns."""
    gates: np.ndarray
    factors: np.ndarray
    terms: np.ndarray
    inputs: int
    """Where the inputs start on the tape."""


class Workspace(NamedTuple):
    """Arrays of packs, for one block of rows."""

    tape: np.ndarray
    slopes: np.ndarray
    rotors: np.ndarray
    torques: np.ndarray
    """For each rotor, the derivative of the loss by a small further turn about x, y and z."""
    states: np.ndarray
    """Each circuit keeps its own for the backward pass."""
    adjoint: np.ndarray
