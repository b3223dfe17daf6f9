from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.base import clone
from stored_models import made_up_patients

import qohort
from qohort.devices.backends import ibm
from qohort.devices.remote import checkpoint, waiting

QUICK = {"n_members": 2, "max_epochs": 25, "learning_rate": 0.05, "random_state": 0}
MODELS = {
    "multi-vqc": qohort.MultiVQCClassifier(**QUICK),
    "published chain": qohort.MultiVQCClassifier(3, 3, 1, encoding="x", projection="pca", rescale=False, **QUICK),
    "qcnn": qohort.QCNNClassifier(hidden_units=3, dropout=0.1, **QUICK),
    "qcnn zz": qohort.QCNNClassifier("zz", 3, **QUICK),
    "selecting": qohort.SelectingClassifier(
        qohort.SwarmSelector(n_features_to_select=3, max_subsets=3),
        qohort.QCNNClassifier("efficient_su2", **QUICK),
        random_state=0,
    ),
    "hamiltonian": qohort.HamiltonianClassifier(max_interactions=1),
    "hamiltonian-search": qohort.HamiltonianSearchClassifier(max_trials=200, random_state=0),
    "projected kernel": qohort.QuantumKernelClassifier(bandwidth=0.8, n_qubits=3, n_landmarks=20, random_state=0),
    "fidelity kernel": qohort.QuantumKernelClassifier("fidelity", 0.8, n_qubits=3, n_landmarks=4, random_state=0),
}


@pytest.fixture(autouse=True)
def no_account(monkeypatch):
    """No test may look for a saved account. pytest.fail is not an Exception, so no retry can swallow it."""
    monkeypatch.setattr(ibm, "QiskitRuntimeService", lambda: pytest.fail("IBM would have been contacted"))


@pytest.fixture(autouse=True)
def cache_folder(monkeypatch, tmp_path_factory):
    """In place of the user's."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(checkpoint, "pooch", SimpleNamespace(os_cache=lambda name: folder))
    return folder


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(waiting, "sleep", lambda seconds: None)


@pytest.fixture(scope="session")
def rows():
    return np.random.default_rng(0).normal(size=(200, 4)) * [1, 10, 100, 0.1]


@pytest.fixture(scope="session")
def fitted(rows):
    """The model of this name, for an outcome with an interaction."""

    @cache
    def fit(name, n_classes=2):
        z = rows / rows.std(axis=0)
        score = 2 * z[:, 0] - z[:, 2] + 3 * z[:, 1] * z[:, 3] + np.random.default_rng(1).logistic(size=len(z))
        labels = np.digitize(score, np.quantile(score, np.arange(1, n_classes) / n_classes))
        return clone(MODELS[name]).fit(rows, np.array(["a", "b", "c"])[labels])

    return fit


@pytest.fixture(params=MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="session")
def studied(tmp_path_factory):
    """A study and its folder of models."""
    folder = tmp_path_factory.mktemp("study")
    models = [("chain", MODELS["multi-vqc"]), "hamiltonian-search", "kernel", "logistic"]
    study = qohort.study(
        made_up_patients(120, 0), "status", models=models, folds=2, repeats=1, twins=False, jobs=1, out=folder,
        save_patient_rows=True,
    )  # fmt: skip
    return study, folder / "models"
