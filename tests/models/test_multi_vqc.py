import itertools

import numpy as np
import patients
import pennylane as qml
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.decomposition import PCA
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from qohort import InputError, MultiVQCClassifier
from qohort.engine import TooWideError
from qohort.models.variational.depth_search import search_depth

X, y, _ = patients.linear(150)
PUBLISHED = {"projection": "pca", "rescale": False, "alpha": 0, "n_members": 1, "random_state": 0}


def risks(**settings):
    return (
        MultiVQCClassifier(**{"random_state": 0, "max_epochs": 30, "n_members": 5} | settings)
        .fit(X, y)
        .predict_proba(X)
    )


@pytest.mark.parametrize(
    ("encoding", "ansatz", "reupload"), list(itertools.product("xy", ["basic", "strong"], [False, True]))
)
def test_the_published_model_is_pennylanes_templates_in_series(encoding, ansatz, reupload):
    design = {"encoding": encoding, "ansatz": ansatz, "reupload": reupload}
    model = MultiVQCClassifier(3, 3, 3, max_epochs=2, **design, **PUBLISHED).fit(X, y)

    @qml.qnode(qml.device("default.qubit"))
    def circuit(angles, weights):
        for layer, of_layer in enumerate(weights):
            if reupload or layer == 0:
                qml.AngleEmbedding(angles, range(3), rotation=encoding.upper())
            if ansatz == "basic":
                qml.BasicEntanglerLayers(of_layer.reshape(1, 3), range(3))
            else:
                qml.StronglyEntanglingLayers(of_layer.reshape(1, 3, 3), range(3), ranges=[layer % 2 + 1])
        return [qml.expval(qml.Z(wire)) for wire in range(3)]

    values = make_pipeline(MinMaxScaler(), PCA(3), MinMaxScaler((0, np.pi))).fit_transform(X)
    for weights in model.members_[0].weights.reshape(3, 3, -1):
        values = np.transpose(circuit(values, weights))
    assert_allclose(model.predict_proba(X), softmax(values[:, :2], axis=1), atol=1e-10)


def test_a_plain_fit_is_exactly_max_epochs_full_batch_steps():
    def fit(epochs):
        settings = {"projection": None, "early_stopping": False, "batch_size": None, "random_state": 0}
        return MultiVQCClassifier(max_epochs=epochs, **settings).fit(X, y)

    one, two, many = fit(1), fit(2), fit(400)
    assert len(many.loss_curve_) == many.n_iter_ == 400
    assert (len(many.members_), many.stop_reason_) == (1, "max_epochs")
    # Each entry is the loss of all rows just before that epoch's one step.
    assert many.loss_curve_[1:3] == pytest.approx([log_loss(y, m.predict_proba(X)) for m in (one, two)], abs=1e-12)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"n_qubits": 7, "n_members": 1},
        {"n_qubits": 7, "early_stopping": False, "batch_size": None},
        {"n_layers": "search", "n_qubits": 2},
        {"encoding": "search", "ansatz": "search"},
    ],
    ids=str,
)
def test_the_model_is_the_same_for_any_n_jobs(settings):
    serial = risks(n_jobs=1, **settings)
    for n_jobs in (2, 3, -1):
        assert_array_equal(risks(n_jobs=n_jobs, **settings), serial)


def test_only_rescaling_lets_risks_leave_the_range_of_bare_expectations():
    easy = X[:, 0] > 50
    bare, scaled = (MultiVQCClassifier(rescale=r, random_state=0).fit(X, easy).predict_proba(X) for r in (False, True))
    assert bare.min() > 0.119
    assert scaled.min() < 0.02


def test_balanced_weights_are_each_the_other_class_share_and_inflate_risk():
    rows, rare, _ = patients.linear(600, intercept=-3)
    shares = {0: rare.mean(), 1: 1 - rare.mean()}
    plain, balanced, by_shares = (
        MultiVQCClassifier(class_weight=weights, max_epochs=20, random_state=0).fit(rows, rare).predict_proba(rows)
        for weights in (None, "balanced", shares)
    )
    assert_allclose(balanced, by_shares, atol=1e-6)
    assert balanced[:, 1].mean() > 2 * plain[:, 1].mean()


def test_small_batches_of_one_class_train():
    rows, rare, _ = patients.linear(200, intercept=-4)
    assert np.isfinite(MultiVQCClassifier(batch_size=8, random_state=0).fit(rows, rare).loss_curve_).all()


def test_early_stopping_is_recorded():
    model = MultiVQCClassifier(patience=3, tol=0, random_state=0).fit(X, y)
    assert model.stop_reason_ == "no improvement"
    assert np.argmin(model.validation_loss_curve_) + 1 + 3 == model.n_iter_


@pytest.mark.parametrize(
    ("n_rows", "patience", "waited"), [(500, "auto", 20), (160_000, "auto", 10), (160_000, 12, 12)]
)
def test_automatic_patience_is_shorter_on_a_long_table(n_rows, patience, waited):
    X, y, _ = patients.linear(n_rows)
    model = MultiVQCClassifier(1, 2, 1, n_members=1, patience=patience, tol=10, random_state=0).fit(X, y)
    assert model.n_iter_ == 1 + waited


def test_the_depth_search_waits_for_its_patience_after_the_best():
    losses = [5, 4, 4.5, 3, 3.5, 3, 4, 0]
    assert list(search_depth(lambda depth: losses[depth - 1], 3)) == [1, 2, 3, 4, 5, 6, 7]


def test_the_full_search_tries_eight_combinations_and_keeps_the_best():
    everything = dict.fromkeys(("n_layers", "encoding", "ansatz", "reupload"), "search")
    model = MultiVQCClassifier(1, 2, max_epochs=10, **everything, **PUBLISHED).fit(X, y)
    by_combination = {}
    for result in model.search_results_:
        by_combination.setdefault((result["encoding"], result["ansatz"], result["reupload"]), []).append(result)
    assert len(by_combination) == 8
    for tried in by_combination.values():
        assert np.argmin([result["validation_loss"] for result in tried]) + 1 + 2 == len(tried)
    best = min(model.search_results_, key=lambda result: result["validation_loss"])
    assert best == vars(model.design_) | {"validation_loss": best["validation_loss"]}
    assert model.validation_loss_curve_[model.members_[0].best_epoch - 1] == best["validation_loss"]


def test_widths_that_cannot_work_are_refused():
    with pytest.raises(InputError, match="3 classes needs a qubit"):
        MultiVQCClassifier(n_qubits=2).fit(X, np.arange(150) % 3)
    with pytest.raises(InputError, match="20 classes need a qubit each"):
        MultiVQCClassifier().fit(X, np.arange(150) % 20)
    with pytest.raises(InputError, match="5 features needs a qubit"):
        MultiVQCClassifier(n_qubits=3, projection=None).fit(X, y)
    with pytest.raises(TooWideError, match=r"40 qubits would need [\d.]+ TiB"):
        MultiVQCClassifier(projection=None).fit(np.tile(X, 8), y)


def test_the_same_seed_gives_the_same_numbers_from_release_to_release():
    assert risks()[:3, 1] == pytest.approx([0.6652373, 0.5061202, 0.2385699], abs=1e-6)
