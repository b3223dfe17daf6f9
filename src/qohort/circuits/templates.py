"""Layers that models build their circuits from."""

from qohort.circuits.angles import Input, Weight
from qohort.circuits.circuit import Circuit
from qohort.circuits.gates import CNOT, RX, RY, RZ, Gate


def angle_encoding(n_qubits: int, gate: Gate = RY) -> Circuit:
    """Input i turns qubit i."""
    return Circuit(n_qubits, (gate(q, angle=Input(q)) for q in range(n_qubits)))


def rotations(n_qubits: int, *gates: Gate) -> Circuit:
    """The `gates` in turn on every qubit, each with a weight of its own, numbered qubit by qubit."""
    places = ((qubit, gate) for qubit in range(n_qubits) for gate in gates)
    return Circuit(n_qubits, (gate(qubit, angle=Weight(i)) for i, (qubit, gate) in enumerate(places)))


def ring(n_qubits: int, reach: int = 1) -> Circuit:
    """A CNOT from each qubit to the one `reach` further on, around the end."""
    controls = range(n_qubits if n_qubits > 1 else 0)
    return Circuit(n_qubits, (CNOT(q, (q + reach) % n_qubits) for q in controls))


def basic_layer(n_qubits: int) -> Circuit:
    """A layer of PennyLane's `BasicEntanglerLayers`, whose ring on two qubits is a single CNOT."""
    return rotations(n_qubits, RX) + (Circuit(2, [CNOT(0, 1)]) if n_qubits == 2 else ring(n_qubits))


def strong_layer(n_qubits: int, layer: int = 0) -> Circuit:
    """Layer number `layer` of PennyLane's `StronglyEntanglingLayers`."""
    return rotations(n_qubits, RZ, RY, RZ) + ring(n_qubits, layer % max(n_qubits - 1, 1) + 1)
