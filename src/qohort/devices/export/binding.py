"""Angles and Pauli terms in another library's terms."""

from typing import Any

import numpy as np

from qohort.circuits import Input, Operation, Weight
from qohort.circuits.paulis import PauliString


def angles_of(operation: Operation, weights: np.ndarray, inputs: Any) -> list:
    """None or one. `inputs` holds whatever stands for each input: a symbol, a number or a column."""
    match angle := operation.angle:
        case Input():
            return [inputs[angle.index] if angle.scale == 1 else angle.scale * inputs[angle.index]]
        case Weight():
            return [float(angle.scale * weights[angle.index])]
    return [] if angle is None else [angle]


def sparse_term(coefficient: float, string: PauliString) -> tuple[str, list[int], float]:
    """Letters, qubits and coefficient, as Qiskit lists a term."""
    return "".join(letter for _, letter in string), [int(qubit) for qubit, _ in string], float(coefficient)
