"""The inverse VQE's patient state, and the Pauli strings that a search measures on it."""

from itertools import combinations, product
from math import comb

from qohort.circuits.angles import Input
from qohort.circuits.circuit import Circuit
from qohort.circuits.gates import CNOT, RX, RY
from qohort.circuits.paulis import PauliString

MAX_QUBITS = 16
_MAX_STRINGS = 1024


def patient_state(n_features: int, *, entangle: bool = True) -> Circuit:
    """Rx(θ)Ry(φ)|0> on each qubit and then a chain of CNOTs. The inputs are θ1, φ1, θ2, φ2 and so on.

    With an odd number of features the last φ is 0.
    """
    n_qubits = (n_features + 1) // 2
    phis = [RY(i // 2, angle=Input(i)) for i in range(1, n_features, 2)]
    thetas = [RX(i // 2, angle=Input(i)) for i in range(0, n_features, 2)]
    chain = [CNOT(q, q + 1) for q in range(n_qubits - 1) if entangle]
    return Circuit(n_qubits, phis + thetas + chain)


def pauli_strings(n_qubits: int) -> list[PauliString]:
    """Every string but the identity, the shortest first.

    There are 4**n, so past five qubits the longest are left out. Those on one or two qubits never are.
    """
    strings: list[PauliString] = []
    for length in range(1, n_qubits + 1):
        if length > 2 and len(strings) + comb(n_qubits, length) * 3**length > _MAX_STRINGS:
            break
        for qubits in combinations(range(n_qubits), length):
            strings += [tuple(zip(qubits, word, strict=True)) for word in product("XYZ", repeat=length)]
    return strings


def through_cnots(string: PauliString, circuit: Circuit) -> PauliString:
    """The string that reads after the circuit's CNOTs what this one reads before them, up to its sign."""
    x, z = ([dict(string).get(q, "I") in kind for q in range(circuit.n_qubits)] for kind in ("XY", "YZ"))
    for control, target in (op.qubits for op in circuit.operations if op.gate is CNOT):
        x[target] ^= x[control]
        z[control] ^= z[target]
    return tuple((q, "IXZY"[x[q] + 2 * z[q]]) for q in range(circuit.n_qubits) if x[q] or z[q])


def spelled(string: PauliString, n_qubits: int) -> str:
    """One letter a qubit, such as "XIZ"."""
    letters = dict(string)
    return "".join(letters.get(qubit, "I") for qubit in range(n_qubits))
