import numpy as np
import oracles
import patients
import pytest
from numpy.testing import assert_allclose
from qiskit.quantum_info import Statevector, partial_trace
from sklearn.datasets import make_circles
from sklearn.metrics import roc_auc_score

from qohort import QuantumKernelClassifier
from qohort.features.scaling import apply
from qohort.models.kernel.model import PROJECTED_ANGLE

X, y, _ = patients.linear(60)


def whole_states(model, scale):
    """Five features on two blocks of three qubits, as one state in Qiskit."""
    block = model.circuits_[0]
    angles = np.pad(scale * apply(model.steps_, X[:4]), ((0, 0), (0, 1)))
    return [np.kron(*(oracles.qiskit_state(block, [], half) for half in np.split(row, 2))) for row in angles]


def test_the_fidelity_kernel_is_the_overlap_of_whole_states():
    model = QuantumKernelClassifier("fidelity", 0.8, n_qubits=3).fit(X, y)
    psi = np.array(whole_states(model, 0.8 * np.sqrt(2 / 5)))
    assert_allclose(model.kernel_matrix(X[:4]), np.abs(psi @ psi.conj().T) ** 2, atol=1e-10)


def test_the_projected_kernel_compares_reduced_states():
    model = QuantumKernelClassifier("projected", 0.8, n_qubits=3).fit(X, y)
    reduced = np.array(
        [
            [partial_trace(Statevector(psi), [q for q in range(6) if q != kept]).data for kept in range(6)]
            for psi in whole_states(model, PROJECTED_ANGLE)
        ]
    )
    distances = (np.abs(reduced[:, None] - reduced) ** 2).sum(axis=(2, 3, 4))
    assert_allclose(model.kernel_matrix(X[:4]), np.exp(-(0.8**2) / 5 / PROJECTED_ANGLE**2 * distances), atol=1e-10)


@pytest.mark.parametrize("kernel", ["fidelity", "projected"])
def test_the_bandwidth_suits_the_data_and_landmarks_stand_in_for_many_rows(kernel):
    rings, ring = make_circles(3000, noise=0.15, factor=0.5, random_state=0)
    curved = QuantumKernelClassifier(kernel, n_landmarks=50, random_state=0).fit(rings[:2500], ring[:2500])
    straight = QuantumKernelClassifier(kernel, random_state=0).fit(*patients.linear(300)[:2])
    assert len(curved.landmarks_) <= 52
    assert roc_auc_score(ring[2500:], curved.predict_proba(rings[2500:])[:, 1]) > 0.97
    assert curved.bandwidth_ > straight.bandwidth_


@pytest.mark.parametrize("kernel", ["fidelity", "projected"])
def test_entanglement_changes_the_kernel(kernel):
    with_it, without = (QuantumKernelClassifier(kernel, 1.0, entangle=e).fit(X, y) for e in (True, False))
    assert np.abs(with_it.kernel_matrix(X) - without.kernel_matrix(X)).max() > 0.01
