import numpy as np
import patients
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit.quantum_info import Statevector
from scipy.spatial.distance import pdist
from sklearn.metrics import roc_auc_score

from qohort import QCNNClassifier
from qohort.circuits import feature_maps
from qohort.circuits.convolution import convolutional_network
from qohort.engine import differentiate, states
from qohort.features.scaling import PairProducts, apply
from qohort.models.qcnn import ZZ_RANGE

MAPS = ["zz", "real_amplitudes", "efficient_su2"]
X, y, _ = patients.linear(200, 4)


def qiskit_state(circuit, values=()):
    return Statevector(circuit.assign_parameters(values)).reverse_qargs().data


def zz_states(rows):
    return states(feature_maps.zz_feature_map(rows.shape[1]), inputs=PairProducts(np.pi)(rows))


@pytest.mark.parametrize("n_qubits", [2, 3, 4, 5])
def test_feature_maps_are_qiskits(n_qubits):
    rng = np.random.default_rng(n_qubits)
    row = rng.uniform(0, 6, n_qubits)
    assert_allclose(zz_states(row[None])[0], qiskit_state(library.zz_feature_map(n_qubits), row), atol=1e-10)
    for name in MAPS[1:]:
        ours, theirs = getattr(feature_maps, name)(n_qubits), getattr(library, name)(n_qubits)
        angles = rng.uniform(0, 6, theirs.num_parameters)
        assert_allclose(states(ours, inputs=[angles])[0], qiskit_state(theirs, angles), atol=1e-10)


def test_convolution_pooling_and_ansatz_on_five_qubits():
    circuit, kept = convolutional_network(5, 1)
    weights = np.random.default_rng(0).uniform(0, 6, circuit.n_weights)
    theirs, angle = QuantumCircuit(5), iter(weights)
    for active, pairs in (([0, 1, 2, 3, 4], [(0, 1), (2, 3)]), ([1, 3, 4], [(1, 3)])):
        for qubit in active:
            for gate in (theirs.rx, theirs.ry, theirs.rz):
                gate(next(angle), qubit)
        theirs.cz(active[:-1], active[1:])
        for first, second in pairs:
            theirs.rx(next(angle), first)
            theirs.ry(next(angle), second)
            theirs.cx(first, second)
    for layer in range(2):
        if layer:
            theirs.cz(3, 4)
        theirs.ry(next(angle), 3)
        theirs.ry(next(angle), 4)
    assert kept == [3, 4]
    assert_allclose(states(circuit, weights=weights)[0], qiskit_state(theirs), atol=1e-10)


@pytest.mark.parametrize("n_features", [2, 3, 4])
def test_the_default_zz_range_keeps_patients_apart_and_zero_to_pi_does_not(n_features):
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 5)] * n_features), -1).reshape(-1, n_features)

    def least_ratio(low, high):
        psi = zz_states(low + grid * (high - low))
        apart = 1 - np.abs(psi @ psi.conj().T)[np.triu_indices(len(grid), 1)] ** 2
        return (apart / pdist(grid, "sqeuclidean")).min()

    assert least_ratio(*ZZ_RANGE) > 0.01
    assert least_ratio(0, np.pi) < 1e-9
    angles = apply(QCNNClassifier("zz", max_epochs=1).fit(X, y).steps_, X * 2)[:, :4]
    assert ZZ_RANGE[0] - 1e-9 <= angles.min() <= angles.max() <= ZZ_RANGE[1] + 1e-9


@pytest.mark.parametrize("feature_map", MAPS)
@pytest.mark.parametrize("n_qubits", range(2, 13))
def test_every_weight_has_an_effect_at_any_width(feature_map, n_qubits):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(16, n_qubits))
    model = QCNNClassifier(feature_map, n_qubits, early_stopping=False, max_epochs=1).fit(rows, np.arange(16) % 3)
    network = model.network_
    weights = rng.normal(size=network.n_weights)
    gradient = differentiate(network, weights, apply(model.steps_, rows), rng.normal(size=(16, 3))).weights
    assert model.circuits_[0].n_qubits == n_qubits
    assert np.abs(gradient).min() > 1e-9


@pytest.mark.parametrize("feature_map", MAPS)
@pytest.mark.parametrize("head", [{}, {"hidden_units": 8, "dropout": 0.2}], ids=str)
def test_each_map_and_head_learns_and_records_its_curves(feature_map, head):
    model = QCNNClassifier(feature_map, random_state=0, **head).fit(X, y)
    new, truth, _ = patients.linear(1000, 4, seed=1)
    assert roc_auc_score(truth, model.predict_proba(new)[:, 1]) > 0.75
    curves = model.loss_curve_, model.accuracy_curve_, model.validation_loss_curve_, model.validation_accuracy_curve_
    assert np.isfinite(curves).all()
    assert model.loss_curve_[-1] < model.loss_curve_[0]


def test_the_linear_map_starts_with_feature_i_on_qubit_i():
    model = QCNNClassifier(early_stopping=False, max_epochs=1, learning_rate=1e-9, random_state=0).fit(X, y)
    matrix = model.members_[0].weights[:64].reshape(16, 4)
    turned = {op.angle.index: op.qubits[0] for op in feature_maps.real_amplitudes(4).operations if op.angle}
    assert [turned[angle] for angle in matrix.argmax(axis=0)] == [0, 1, 2, 3]


def test_cobyla_learns_repeats_and_stops():
    settings = {"optimizer": "cobyla", "n_members": 1, "max_epochs": 12, "random_state": 0}
    first, second = (QCNNClassifier("zz", **settings).fit(X[:, :2], y) for _ in range(2))
    assert_array_equal(first.predict_proba(X[:, :2]), second.predict_proba(X[:, :2]))
    assert first.n_iter_ == len(first.validation_accuracy_curve_) == 12
    assert first.loss_curve_[-1] < first.loss_curve_[0]
    assert roc_auc_score(y, first.predict_proba(X[:, :2])[:, 1]) > 0.75
    assert QCNNClassifier("zz", **settings | {"max_epochs": 500, "patience": 2}).fit(X[:, :2], y).n_iter_ < 100


def test_dropout_is_the_same_for_any_n_jobs():
    settings = {"n_qubits": 7, "dropout": 0.3, "n_members": 1, "max_epochs": 4, "random_state": 0}
    serial, shared = (QCNNClassifier(n_jobs=n, **settings).fit(X, y).predict_proba(X) for n in (1, 2))
    assert_array_equal(serial, shared)
    assert not np.allclose(serial, QCNNClassifier(**settings | {"dropout": 0.0}).fit(X, y).predict_proba(X))
