"""Random circuits, and what PennyLane and Qiskit say of them. Nothing here uses the engine."""

import numpy as np
import pennylane as qml
from qiskit import QuantumCircuit
from qiskit.quantum_info import SparsePauliOp, Statevector

from qohort.circuits import GATES, Circuit, Input, PauliSum, Weight, pauli

PENNYLANE_GATES = {
    "h": qml.Hadamard, "x": qml.X, "y": qml.Y, "z": qml.Z, "s": qml.S, "t": qml.T, "p": qml.PhaseShift,
    "rx": qml.RX, "ry": qml.RY, "rz": qml.RZ, "rzz": qml.IsingZZ, "cx": qml.CNOT, "cz": qml.CZ,
}  # fmt: skip


def random_circuit(rng, n_qubits, n_gates):
    """Few weights and inputs, so that many are used more than once."""
    gates = [gate for gate in GATES.values() if len(gate.marks) <= n_qubits]

    def angle():
        scale = rng.choice([1.0, -1.0, 2.5])
        choices = [rng.uniform(-7, 7), Weight(rng.integers(6), scale), Input(rng.integers(3), scale)]
        return choices[rng.choice(3, p=[0.2, 0.4, 0.4])]

    def operation(gate):
        qubits = rng.choice(n_qubits, len(gate.marks), replace=False).tolist()
        return gate(*qubits, angle=angle() if gate.fixed_angle is None else None)

    return Circuit(n_qubits, [operation(gates[rng.integers(len(gates))]) for _ in range(n_gates)])


def random_observable(rng, n_qubits):
    strings = ("".join(rng.choice(list("IXYZ"), n_qubits, p=[0.55, 0.15, 0.15, 0.15])) for _ in range(3))
    return sum((rng.normal() * pauli(string) for string in strings), PauliSum())


def _angles(op, weights, row):
    if isinstance(op.angle, Weight | Input):
        return [op.angle.scale * (weights if isinstance(op.angle, Weight) else row)[op.angle.index]]
    return [] if op.angle is None else [op.angle]


def _pennylane(circuit, measurement, **options):
    @qml.qnode(qml.device("default.qubit", wires=circuit.n_qubits), **options)
    def run(weights, row):
        for op in circuit.operations:
            PENNYLANE_GATES[op.gate.name](*_angles(op, weights, row), wires=op.qubits)
        return measurement()

    return run


def pennylane_state(circuit, weights, row):
    return _pennylane(circuit, qml.state)(weights, row)


def pennylane_expectation(circuit, observable):
    """A differentiable function of the weights and one row."""
    words = {qml.pauli.PauliWord(dict(string)): c for c, string in observable.terms}
    operator = qml.pauli.PauliSentence(words).operation(wire_order=range(circuit.n_qubits))
    return _pennylane(circuit, lambda: qml.expval(operator), diff_method="backprop")


def pennylane_gradient(circuit, observable, weights, row):
    return qml.grad(pennylane_expectation(circuit, observable), argnums=[0, 1])(weights, row)


def _qiskit_state(circuit, angles):
    theirs = QuantumCircuit(circuit.n_qubits)
    for op, angle in zip(circuit.operations, angles, strict=True):
        getattr(theirs, op.gate.name)(*angle, *op.qubits)
    return Statevector(theirs)


def _qiskit_mean(state, observable):
    terms = [("".join(p for _, p in s), [q for q, _ in s], c) for c, s in observable.terms]
    return state.expectation_value(SparsePauliOp.from_sparse_list(terms, state.num_qubits)).real


def qiskit_state(circuit, weights, row):
    """With qubit 0 as the most significant bit."""
    return _qiskit_state(circuit, [_angles(op, weights, row) for op in circuit.operations]).reverse_qargs().data


def qiskit_expectation(circuit, observable, weights, row):
    state = _qiskit_state(circuit, [_angles(op, weights, row) for op in circuit.operations])
    return _qiskit_mean(state, observable)


def qiskit_gradient(circuit, observable, weights, row):
    """By the parameter-shift rule, which is exact."""
    angles = [_angles(op, weights, row) for op in circuit.operations]
    slopes = {Weight: np.zeros(len(weights)), Input: np.zeros(len(row))}
    for i, op in enumerate(circuit.operations):
        for sign in (1, -1) if type(op.angle) in slopes else ():
            shifted = [*angles[:i], [angles[i][0] + sign * np.pi / 2], *angles[i + 1 :]]
            mean = _qiskit_mean(_qiskit_state(circuit, shifted), observable)
            slopes[type(op.angle)][op.angle.index] += sign * op.angle.scale * mean / 2
    return slopes[Weight], slopes[Input]
