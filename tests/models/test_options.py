"""Every option of every quantum classifier can be set by `set_params`, and changes what is fitted."""

import numpy as np
import patients
import pytest
from sklearn.base import clone

import qohort
from qohort.studies.catalogue import CATALOGUES

X, y = patients.interacting(200)
TRAINING = {
    "entangle": False, "alpha": 0.1, "class_weight": {0: 3, 1: 1}, "learning_rate": 0.1, "max_epochs": 3,
    "batch_size": 8, "early_stopping": False, "patience": 1, "tol": 0.5, "validation_fraction": 0.5, "n_members": 7,
    "random_state": 1,
}  # fmt: skip
CHANGES = {
    qohort.MultiVQCClassifier(random_state=0): TRAINING | {
        "n_circuits": 1, "n_qubits": 3, "n_layers": 1, "encoding": "x", "ansatz": "basic", "reupload": False,
        "projection": "pca", "rescale": False,
    },
    qohort.QCNNClassifier(n_members=1, max_epochs=12, random_state=0): TRAINING | {
        "feature_map": "zz", "n_qubits": 3, "n_layers": 2, "feature_range": (0, 1), "hidden_units": 3, "dropout": 0.3,
        "optimizer": "cobyla",
    },
    qohort.HamiltonianClassifier(): {"max_interactions": 0, "entangle": False},
    qohort.QuantumKernelClassifier(n_landmarks=100, random_state=0): {
        "kernel": "fidelity", "bandwidth": 0.33, "n_qubits": 2, "n_landmarks": 20, "entangle": False, "random_state": 1,
    },
    qohort.HamiltonianSearchClassifier(shots=50, max_trials=200, random_state=0): {
        "n_terms": 2, "loss": "penalized", "encode": [1, 3], "n_qubits": 3, "encoding": "full-turn",
        "coefficients": "correlations", "max_trials": 5, "shots": None, "remeasure": True, "calibration_folds": 0,
        "random_state": 1,
    },
}  # fmt: skip
# The search reads its strings through the CNOTs, so those change its Hamiltonian's letters and not its energies.
NO_EFFECT = {qohort.HamiltonianClassifier: {"random_state"}, qohort.HamiltonianSearchClassifier: {"entangle"}}


@pytest.mark.parametrize("model", CHANGES, ids=lambda model: type(model).__name__)
def test_every_option_changes_the_model(model):
    def risks(**change):
        return clone(model).set_params(**change).fit(X, y).predict_proba(X)

    usual = risks()
    assert CHANGES[model].keys() == model.get_params().keys() - {"n_jobs"} - NO_EFFECT.get(type(model), set())
    assert [name for name, value in CHANGES[model].items() if np.allclose(risks(**{name: value}), usual)] == []


def test_the_options_of_nested_stages_survive_a_clone_and_reach_their_fits():
    nested = {"selector__n_features_to_select": 2, "selector__max_subsets": 3, "estimator__n_qubits": 3}
    fitted = clone(clone(CATALOGUES["classes"]["qcnn"].estimator).set_params(**nested)).fit(X, y)
    assert (len(fitted.selected_features_), fitted.estimator_.n_qubits_) == (2, 3)
