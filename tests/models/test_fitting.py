import numpy as np
import patients
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from qohort import ClassicalClassifier
from qohort.models.classical import families
from qohort.models.classical import model as classical
from qohort.models.fitting.any_estimator import fit_estimator
from qohort.models.fitting.calibration import calibrate
from qohort.models.fitting.tuning import enough_to_tune, inner_folds
from qohort.outcomes.classes import Classes
from qohort.outcomes.folds import stratified_folds
from qohort.outcomes.sampling import at_most

cases = given(st.integers(0, 10**6), st.integers(10, 200), st.integers(2, 6), st.integers(2, 4))


@cases
def test_folds_hold_each_row_out_once_and_share_each_class_evenly(seed, n_rows, n_folds, n_classes):
    rng = np.random.default_rng(seed)
    labels = rng.integers(n_classes, size=n_rows)
    folds = stratified_folds(labels, None, n_folds, rng)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(n_rows))
    assert all(sorted([*training, *held]) == list(range(n_rows)) for training, held in folds)
    counts = np.array([np.bincount(labels[held], minlength=n_classes) for _, held in folds])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


@cases
def test_folds_keep_groups_whole(seed, n_rows, n_folds, n_classes):
    rng = np.random.default_rng(seed)
    labels, groups = rng.integers(n_classes, size=n_rows), rng.integers(n_rows // 2, size=n_rows).astype(str)
    folds = stratified_folds(labels, groups, n_folds, rng)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(n_rows))
    assert all(set(groups[training]).isdisjoint(groups[held]) for training, held in folds)


def test_rare_groups_are_spread_over_the_folds():
    groups = np.repeat(np.arange(32), 6)
    folds = stratified_folds((groups < 5).astype(int), groups, 5, np.random.default_rng(0))
    assert [(groups[held] < 5).sum() for _, held in folds] == [6] * 5


def test_a_large_table_is_tuned_on_fewer_folds_and_a_sample_loses_no_class():
    rng, labels = np.random.default_rng(0), (np.arange(20_000) % 3 == 0).astype(int)
    assert [len(enough_to_tune(inner_folds(own, None, rng), own)) for own in (labels[:500], labels)] == [5, 1]
    labels[7] = 2
    assert np.bincount(labels[at_most(90, np.arange(20_000), labels, rng)]).tolist() == [60, 31, 1]


def test_calibration_is_logistic_regression_on_the_score():
    X, y, _ = patients.linear(20_000)
    scores = np.c_[np.zeros(len(y)), X[:, 0]]
    theirs = LogisticRegression(C=np.inf, tol=1e-9).fit(X[:, :1], y).predict_proba(X[:, :1])
    np.testing.assert_allclose(softmax(calibrate(scores, y, np.ones(len(y)))(scores), axis=1), theirs, atol=1e-3)
    assert 0 < calibrate(-scores, y, np.ones(len(y))).slope < 0.01


@pytest.mark.parametrize("family", families.FAMILIES)
def test_each_classical_family_tunes_among_eight_settings_and_is_calibrated(family):
    X, y, truth = patients.linear(4200)
    risk = ClassicalClassifier(family, random_state=0).fit(X[:200], y[:200]).predict_proba(X[200:])[:, 1]
    assert len(families.FAMILIES[family].candidates) == 8
    assert roc_auc_score(y[200:], risk) > (0.72 if family == "tree" else 0.79)
    assert np.abs(risk - truth[200:]).mean() < {"tree": 0.17, "forest": 0.145, "boosting": 0.13}.get(family, 0.125)


def test_tuning_finds_the_setting_that_the_data_need():
    X, y = patients.interacting(400, 4)
    assert ClassicalClassifier("boosting", random_state=0).fit(X, y).best_params_["max_depth"] > 1
    assert ClassicalClassifier("svm", random_state=0).fit(X, y).best_params_["kernel"] in ("rbf", "poly")


def test_a_large_svm_is_approximated_and_says_so(monkeypatch):
    monkeypatch.setattr(classical, "MOST_TRAINING_ROWS", 400)
    X, y = patients.interacting(2600, 4)
    model = ClassicalClassifier("svm", random_state=0).fit(X[:1600], y[:1600])
    assert "Nyström" in model.note_
    assert roc_auc_score(y[1600:], model.predict_proba(X[1600:])[:, 1]) > 0.8


@pytest.mark.parametrize(
    "own", [SVC(), GridSearchCV(LogisticRegression(solver="newton-cholesky"), {"C": [0.1, 1]}, cv=3)], ids=type
)
def test_a_users_own_inner_folds_keep_groups_whole(own):
    X, y, _ = patients.linear(90)
    groups = np.arange(90) % 30
    fitted = fit_estimator(own, X, Classes.numbered(y), groups, seed=0)
    assert fitted.predict_proba(X).shape == (90, 2)
    assert all(set(groups[training]).isdisjoint(groups[held]) for training, held in fitted.cv)
