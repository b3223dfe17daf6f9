import copy
import dataclasses
import pickle

import numpy as np
import oracles
import pennylane as qml
import pytest

from qohort.circuits import CNOT, CZ, RX, RY, RZZ, Circuit, H, Input, PauliSum, Weight, pauli
from qohort.circuits.templates import basic_layer, strong_layer
from qohort.errors import InputError

SMALL = Circuit(3, [H(0), RY(1, angle=2 * Input(0)), CNOT(0, 2), RZZ(1, 2, angle=-Weight(1)), CZ(0, 1)])


def test_a_circuit_cannot_be_changed_and_is_equal_to_its_copies():
    with pytest.raises(dataclasses.FrozenInstanceError):
        SMALL.n_qubits = 4
    assert len({SMALL, copy.deepcopy(SMALL), pickle.loads(pickle.dumps(SMALL))}) == 1
    assert Weight(0) != Input(0)


def test_adding_shares_weights_and_then_renumbers_them():
    assert (SMALL + SMALL).n_weights == 2
    assert SMALL.then(SMALL).operations[-2].angle == -Weight(3)
    assert SMALL.then(SMALL).n_inputs == 1


def test_a_circuit_moves_to_other_qubits():
    assert Circuit(2, [CNOT(0, 1)]).on([4, 2]) == Circuit(5, [CNOT(4, 2)])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: CNOT(1, 1), "2 different"),
        (lambda: H(-1), "from 0 up"),
        (lambda: RX(0, 0.3), "1 different"),
        (lambda: RX(0), "needs angle="),
        (lambda: RX(0, angle=float("nan")), "finite"),
        (lambda: H(0, angle=1.0), "takes no angle"),
        (lambda: Weight(-1), "from 0 up"),
        (lambda: Circuit(2, [H(2)]), "does not fit"),
        (lambda: Circuit(0), "at least one"),
        (lambda: SMALL.on([0, 0, 1]), "3 different"),
        (lambda: pauli("XQ"), "I, X, Y and Z"),
        (lambda: pauli("XZ", 1), "2 different"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_pauli_sums_add_like_terms():
    total = 0.5 * pauli("ZIX") + pauli("XZ", 2, 0) - 2 * pauli("Y", 1) + pauli("II")
    assert str(total) == "1.5 Z0 X2 - 2 Y1 + 1 I"
    assert total.n_qubits == 3
    assert total - total == PauliSum()


@pytest.mark.parametrize("n_qubits", range(1, 6))
@pytest.mark.parametrize(
    ("layer", "template"),
    [(lambda n, _: basic_layer(n), qml.BasicEntanglerLayers), (strong_layer, qml.StronglyEntanglingLayers)],
)
def test_layers_are_pennylanes(layer, template, n_qubits):
    weights = np.random.default_rng(0).uniform(0, 6, template.shape(6, n_qubits))
    circuit = Circuit(n_qubits)
    for number in range(6):
        circuit = circuit.then(layer(n_qubits, number))
    theirs = qml.matrix(template(weights, wires=range(n_qubits)), wire_order=range(n_qubits))[:, 0]
    np.testing.assert_allclose(oracles.qiskit_state(circuit, weights.ravel(), []), theirs, atol=1e-12)


def test_text_drawing():
    assert str(SMALL).splitlines() == [
        "q0: ────H─────●───────────●─",
        "              │           │",
        "q1: ─RY(2x0)──┼──ZZ(-w1)──●─",
        "              │     │",
        "q2: ──────────⊕──ZZ(-w1)────",
    ]


def test_long_drawings_fold_and_lose_no_gate():
    circuit = Circuit(2, [RX(0, angle=Weight(i)) for i in range(60)])
    assert max(map(len, str(circuit).splitlines())) <= 100
    assert str(circuit).count("RX") == 60
    labels = [text.get_text() for text in circuit.plot().axes[0].texts]
    assert [label for label in labels if label.startswith("RX")] == [f"RX\nw{i}" for i in range(60)]
    assert labels.count("q0") == 3
