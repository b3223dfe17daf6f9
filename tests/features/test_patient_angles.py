from itertools import product

import numpy as np
import pandas as pd
import pytest
from qiskit.quantum_info import Pauli, Statevector
from scipy.spatial.distance import pdist

from qohort.circuits import pauli
from qohort.circuits.patient_state import patient_state, pauli_strings, spelled, through_cnots
from qohort.engine import expectations, states
from qohort.engine.shots import string_expectations
from qohort.features.patient_angles import choose_columns, patient_angles


def test_the_state_is_the_papers_closed_form():
    def qubit(theta, phi):
        c, s = np.cos(theta / 2), np.sin(theta / 2)
        return np.array([[c, -1j * s], [-1j * s, c]]) @ [np.cos(phi / 2), np.sin(phi / 2)]

    angles = [0.3, 1.1, 2.0, -0.7]
    (a1, b1), (a2, b2) = qubit(*angles[:2]), qubit(*angles[2:])
    expected = [a1 * a2, a1 * b2, b1 * b2, b1 * a2]
    np.testing.assert_allclose(states(patient_state(4), inputs=[angles])[0], expected)


@pytest.mark.parametrize("n_features", [1, 4, 7, 12])
def test_the_cnots_only_rename_the_strings(n_features):
    circuit, angles = patient_state(n_features), np.random.default_rng(0).normal(size=(1, n_features))
    strings = pauli_strings(circuit.n_qubits)
    assert len(set(strings)) == {1: 3, 4: 15, 7: 255, 12: 693}[n_features]
    before = string_expectations(patient_state(n_features, entangle=False), strings, inputs=angles)[0]
    state = Statevector(states(circuit, inputs=angles)[0])
    after = [state.expectation_value(Pauli(spelled(through_cnots(s, circuit), circuit.n_qubits))) for s in strings]
    np.testing.assert_allclose(np.abs(after), np.abs(before), atol=1e-12)


def test_the_published_encoding_and_how_it_loses_yes_no_columns(papers):
    table = pd.read_csv(papers / "qphen.csv", index_col="id")[["vl_diff", "cd_diff", "TB_1", "GR_1"]]
    X = table.to_numpy()
    published, default = patient_angles(X, "full-turn")(X), patient_angles(X)(X)
    assert published[table.index.get_loc(150), :2] == pytest.approx([2.69, 1.77], abs=0.005)
    np.testing.assert_allclose(expectations(patient_state(4), pauli("ZZ"), inputs=published), 1)
    zz = expectations(patient_state(4), pauli("ZZ"), inputs=default)[:, 0]
    assert ((zz < 0) == table["TB_1"]).all()


def test_the_default_gives_different_patients_different_states():
    X = np.array(list(product([0.0, 1, 2, 3], repeat=4)))
    values = string_expectations(patient_state(4), pauli_strings(2), inputs=patient_angles(X)(X))
    assert pdist(values).min() > 0.3


def test_choosing_passes_over_noise_and_copies():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 30))
    X[:, 8] = 3 * X[:, 7]
    labels = (2 * X[:, 7] + X[:, 20] > 0).astype(int)
    theta, phi = choose_columns(X, labels, 2, rng)
    assert phi in (7, 8)
    assert theta == 20
