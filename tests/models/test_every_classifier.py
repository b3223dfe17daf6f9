"""What every exported classifier and transformer must do."""

import inspect
import pickle
import sys
import tracemalloc

import numpy as np
import pandas as pd
import patients
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import qohort
from qohort.outcomes import folds
from qohort.studies.catalogue import CATALOGUES

SELECTOR = qohort.SwarmSelector(n_features_to_select=2, n_iterations=1, population=3, cv=2, n_jobs=1)
QUANTUM = [
    qohort.MultiVQCClassifier(),
    qohort.QCNNClassifier(),
    qohort.HamiltonianClassifier(),
    qohort.HamiltonianSearchClassifier(),
    qohort.QuantumKernelClassifier(),
]
CLASSIFIERS = [*QUANTUM, qohort.ClassicalClassifier(), qohort.SelectingClassifier(SELECTOR, qohort.QCNNClassifier())]
each = pytest.mark.parametrize("model", QUANTUM, ids=lambda model: type(model).__name__)


def seeded(model, seed=0, **settings):
    return clone(model).set_params(random_state=seed, **settings)


def test_no_exported_classifier_is_left_out():
    exported = {item for name in qohort.__all__ if inspect.isclass(item := getattr(qohort, name))}
    assert {kind for kind in exported if hasattr(kind, "predict_proba") and hasattr(kind, "fit")} == {
        type(model) for model in CLASSIFIERS
    }


@parametrize_with_checks(
    [
        *(model for model in CLASSIFIERS if not isinstance(model, qohort.HamiltonianSearchClassifier)),
        qohort.QuantumKernelClassifier("fidelity"),
        SELECTOR,
        qohort.GapImputer(),
        qohort.SkewCorrector(),
    ],
    expected_failed_checks=lambda estimator: patients.NOT_AS_REPEATED_ROWS,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@each
@pytest.mark.parametrize(("n_rows", "intercept"), [(300, 0.0), (2000, -4.7)], ids=["balanced", "rare"])
def test_defaults_learn_from_unscaled_columns_and_are_calibrated(model, n_rows, intercept):
    X, y, truth = patients.linear(n_rows + 8000, intercept=intercept)
    risk = seeded(model).fit(X[:n_rows], y[:n_rows]).predict_proba(X[n_rows:])[:, 1]
    assert roc_auc_score(y[n_rows:], risk) > roc_auc_score(y[n_rows:], truth[n_rows:]) - 0.05
    assert risk.mean() == pytest.approx(y[:n_rows].mean(), rel=0.15)
    assert np.abs(risk - truth[n_rows:]).mean() < 0.45 * np.abs(truth - truth.mean()).mean()


@each
@pytest.mark.parametrize("labels", [["B", "M"], [False, True], [1, 2], [-1, 1], ["a", "b", "c"], [3, 5, 7, 9]], ids=str)
def test_any_labels(model, labels):
    X = np.random.default_rng(0).normal(size=(160, 3))
    y = pd.Series(pd.qcut(X[:, 0], len(labels), labels=labels))
    fitted = seeded(model).fit(X, y)
    probabilities = fitted.predict_proba(X)
    assert fitted.classes_.tolist() == labels
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(fitted.predict(X), fitted.classes_[probabilities.argmax(axis=1)])
    assert fitted.score(X, y) > 0.7


@each
def test_awkward_columns_and_single_rows(model):
    X, y, _ = patients.linear(60)
    table = pd.DataFrame({"whole": X[:, 0].round().astype(int), "flag": X[:, 1] > 50, "same": 7, "zero": 0.0})
    fitted = seeded(model).fit(table, y)
    together = fitted.predict_proba(table)
    assert_allclose(np.vstack([fitted.predict_proba(table[i : i + 1]) for i in range(4)]), together[:4], atol=1e-12)
    assert np.isfinite(fitted.predict_proba(table * 0)).all()
    assert np.isfinite(fitted.predict_proba(table.assign(whole=1e300, same=-1e300))).all()
    assert_allclose(seeded(model).fit(table[["same"]], y).predict_proba(table[["same"]])[:, 1], y.mean(), atol=0.05)


@each
def test_many_more_columns_than_rows(model):
    X, y, _ = patients.linear(40, 600)
    assert np.isfinite(seeded(model).fit(X, y).predict_proba(X)).all()


@each
def test_predicting_many_rows_needs_no_more_working_memory(model):
    X, y, _ = patients.linear(100_000)
    fitted = seeded(model).fit(X[:60], y[:60])

    def peak(n_rows):
        tracemalloc.start()
        size = fitted.predict_proba(X[:n_rows]).nbytes
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most - 2 * size

    assert peak(100_000) < 1.1 * peak(20_000)


@each
def test_a_seed_fixes_the_model_and_the_global_generator_is_untouched(model):
    X, y, _ = patients.linear(80)
    before = np.random.get_state()[1:3]  # noqa: NPY002
    first, second = (pickle.loads(pickle.dumps(seeded(model).fit(X, y))).predict_proba(X) for _ in range(2))
    clone(model).fit(X, y)
    assert_array_equal(first, second)
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002


@each
def test_the_twin_has_no_two_qubit_gate(model):
    X, y = patients.interacting(300)

    def widest(entangle):
        circuits = seeded(model, entangle=entangle).fit(X, y).circuits_
        return max(len(op.qubits) for circuit in circuits for op in circuit.operations)

    assert (widest(True), widest(False)) == (2, 1)


@each
def test_it_works_inside_scikit_learns_own_tools(model):
    X, y, _ = patients.linear(120)
    assert is_classifier(model)
    tools = VotingClassifier([("a", seeded(model))], voting="soft"), CalibratedClassifierCV(seeded(model), cv=2)
    for tool in tools:
        assert cross_val_score(make_pipeline(StandardScaler(), tool), X, y, cv=2, scoring="roc_auc").mean() > 0.7


def test_a_grid_search_in_processes_equals_one_without():
    X, y, _ = patients.linear(80)
    grid = {"n_qubits": [2, 3], "n_layers": [1, 2]}
    searches = (GridSearchCV(seeded(QUANTUM[0]), grid, cv=2, scoring="neg_log_loss", n_jobs=n) for n in (1, 2))
    serial, parallel = (search.fit(X, y).cv_results_["mean_test_score"] for search in searches)
    assert_array_equal(serial, parallel)
    assert len(set(serial)) == 4


@pytest.mark.parametrize("name", ["multi-vqc", "qcnn", "hamiltonian-search", "logistic"])
def test_groups_reach_every_inner_split(name, monkeypatch):
    X, y, _ = patients.linear(90, 8)
    calls, real = [], folds.stratified_folds
    for module in [module for name, module in sys.modules.items() if name.startswith("qohort.")]:
        if vars(module).get("stratified_folds") is real:
            monkeypatch.setattr(module, "stratified_folds", lambda *given: calls.append(given[1]) or real(*given))
    seeded(CATALOGUES["classes"][name].estimator).fit(X, y, groups=np.repeat(np.arange(30), 3))
    assert calls
    assert all(groups is not None and np.bincount(groups).max() == 3 for groups in calls)


every = pytest.mark.parametrize("name", CATALOGUES["classes"])


@every
def test_weights_move_risks_as_repeated_rows_would(name):
    X, y, _ = patients.linear(150, 2)
    weights = np.where(y, 0.4, 1.6)
    risk = seeded(CATALOGUES["classes"][name].estimator).fit(X, y, sample_weight=weights).predict_proba(X)[:, 1]
    assert np.average(risk, weights=weights) == pytest.approx(np.average(y, weights=weights), abs=0.05)


@pytest.mark.parametrize("model", CLASSIFIERS, ids=lambda model: type(model).__name__)
def test_weights_choose_between_two_populations_and_a_weight_of_zero_leaves_a_row_out(model):
    X, y, _ = patients.linear(240, 2)
    counted = np.arange(240) < 100
    y = np.where(counted, y, 1 - y)

    def risks(*rows, **weights):
        return seeded(model).fit(*rows, **weights).predict_proba(X[counted])[:, 1]

    assert_array_equal(risks(X, y, sample_weight=1.0 * counted), risks(X[counted], y[counted]))
    assert roc_auc_score(y[counted], risks(X, y, sample_weight=np.where(counted, 2, 0.02))) > 0.75


@pytest.mark.parametrize(("weights", "message"), [([1, 2], "one number"), ([-1] * 40, "negative"), ([0] * 40, "zero")])
def test_bad_weights_are_named(weights, message):
    with pytest.raises(qohort.InputError, match=message):
        qohort.HamiltonianClassifier().fit(*patients.linear(40)[:2], sample_weight=weights)


def test_a_forest_draws_as_many_rows_whatever_the_weights_sum_to():
    X, y, _ = patients.linear(100, 2)
    forest = qohort.ClassicalClassifier("forest", random_state=0).fit(X, y, sample_weight=np.full(100, 0.01))
    assert roc_auc_score(y, forest.predict_proba(X)[:, 1]) > 0.75
