"""Quantum kernels. Features go to blocks of a few qubits, and a patient's state is the blocks' product.

So each row is simulated once, a block at a time, and kernels are matrix products.
"""

from functools import cache
from itertools import pairwise

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from qohort.circuits import CZ, RX, RY, Circuit, pauli
from qohort.circuits.templates import angle_encoding
from qohort.engine import expectations, states


@cache
def block_circuit(n_qubits: int, entangle: bool) -> Circuit:
    """The CZs come between two uploads: after the last, no fidelity could see them."""
    chain = Circuit(n_qubits, [CZ(a, b) for a, b in pairwise(range(n_qubits)) if entangle])
    return angle_encoding(n_qubits, RY) + chain + angle_encoding(n_qubits, RX)


def in_blocks(angles: np.ndarray, n_qubits: int) -> np.ndarray:
    """A row for each block of each patient. Spare qubits of the last block are not turned."""
    return np.pad(angles, ((0, 0), (0, -angles.shape[1] % n_qubits))).reshape(-1, n_qubits)


def block_states(circuit: Circuit, angles: np.ndarray) -> np.ndarray:
    """(blocks, rows, amplitudes)."""
    amplitudes = states(circuit, inputs=in_blocks(angles, circuit.n_qubits))
    return amplitudes.reshape(len(angles), -1, amplitudes.shape[1]).transpose(1, 0, 2)


def fidelities(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """|<ψ|φ>|² between two sets of block states."""
    kernel = np.ones((first.shape[1], second.shape[1]))
    for a, b in zip(first, second, strict=True):
        overlaps = a @ b.conj().T
        kernel *= overlaps.real**2 + overlaps.imag**2
    return kernel


def bloch_vectors(circuit: Circuit, angles: np.ndarray) -> np.ndarray:
    """<X>, <Y> and <Z> of every qubit, a row for each patient."""
    observables = [pauli(letter, qubit) for qubit in range(circuit.n_qubits) for letter in "XYZ"]
    return expectations(circuit, observables, inputs=in_blocks(angles, circuit.n_qubits)).reshape(len(angles), -1)


def projected(first: np.ndarray, second: np.ndarray, gamma: float) -> np.ndarray:
    """exp(−γ Σ ‖ρ − σ‖²) over the qubits' own states (Huang et al., 2021), from Bloch vectors."""
    return np.exp(-gamma / 2 * euclidean_distances(first, second, squared=True))
