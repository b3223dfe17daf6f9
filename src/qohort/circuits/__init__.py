"""Immutable circuits over one gate table, and the Pauli sums that are measured on them."""

from qohort.circuits.angles import Angle, Input, Weight
from qohort.circuits.circuit import Circuit
from qohort.circuits.gates import CNOT, CZ, GATES, PHASE, RX, RY, RZ, RZZ, Gate, H, Operation, S, T, X, Y, Z
from qohort.circuits.paulis import PauliSum, pauli

__all__ = [
    "CNOT", "CZ", "GATES", "PHASE", "RX", "RY", "RZ", "RZZ", "Angle", "Circuit", "Gate", "H", "Input",
    "Operation", "PauliSum", "S", "T", "Weight", "X", "Y", "Z", "pauli",
]  # fmt: skip
