"""Every model in simulated cohorts whose true risks are known."""

import numpy as np
import pytest
from known_risks import COHORTS, TEXTBOOK, drawn, errors
from sklearn.base import clone

import qohort
from qohort.features.jumps import find_jumps
from qohort.studies.catalogue import CATALOGUES

SLOW = ("qcnn", "forest", "svm", "mlp")
MODELS = [pytest.param(name, marks=[pytest.mark.slow] if name in SLOW else []) for name in CATALOGUES["classes"]]


@pytest.mark.parametrize("cohort", COHORTS)
@pytest.mark.parametrize("model", MODELS)
def test_risks_are_near_the_truth_or_as_near_as_the_textbook_versions(model, cohort):
    worst, excess_loss = errors(CATALOGUES["classes"][model].estimator, cohort)
    can_follow = model in ("hamiltonian", "boosting") or (model == "spline" and cohort != "interaction")
    if can_follow:
        assert worst < 0.1
    elif worst >= 0.1:
        textbook_worst, textbook_loss = errors(TEXTBOOK[model], cohort)
        assert worst < textbook_worst + 0.02 or excess_loss < textbook_loss


@pytest.mark.parametrize("model", ["hamiltonian", "spline", "logistic"])
def test_the_highest_normal_values_keep_a_normal_risk(model):
    training, _ = drawn("rare_high_value", 0)
    fitted = clone(CATALOGUES["classes"][model].estimator).set_params(random_state=0).fit(training.table, training.y)
    risks = fitted.predict_proba(training.table[:4].assign(age=60, bmi=27, troponin=[35, 45, 500, 3000]))[:, 1]
    assert risks[:2] == pytest.approx(0.05, abs=0.07)
    assert model == "logistic" or risks[2:] == pytest.approx(0.85, abs=0.1)


@pytest.mark.parametrize(("n_rows", "n_with"), [(3000, 30), (22_000, 50)])
def test_the_kernel_sees_a_rare_sign(n_rows, n_with):
    rng = np.random.default_rng(0)
    X = np.c_[np.arange(n_rows) < n_with, rng.normal(size=(n_rows, 7))]
    y = rng.random(n_rows) < np.where(X[:, 0], 0.9, 0.08)
    risks = qohort.QuantumKernelClassifier(random_state=0).fit(X, y).predict_proba(X[:n_with])[:, 1]
    assert risks.mean() == pytest.approx(y[:n_with].mean(), abs=0.15)


@pytest.mark.parametrize("seed", range(5))
def test_a_jump_is_found_where_it_is_and_nowhere_else(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.normal(size=(2000, 20)), rng.integers(9, size=2000)]
    steady = 1 * (rng.logistic(size=2000) < X[:, 0])
    in_file_order = np.argsort(steady)
    assert find_jumps(X[in_file_order], steady[in_file_order], None) == []
    assert find_jumps(X, 1 * (rng.logistic(size=2000) < 5 * X[:, 0]), None) == []
    ((column, below, above),) = find_jumps(X, 1 * (rng.random(2000) < np.where(X[:, 3] > 1.5, 0.8, 0.1)), None)
    assert (column, below, above) == (3, pytest.approx(1.5, abs=0.07), pytest.approx(1.5, abs=0.07))


def test_sixty_patients_far_off_are_found_in_a_long_table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300_000, 2))
    X[:60, 1] += 12
    ((column, below, above),) = find_jumps(X, 1 * (rng.random(len(X)) < np.where(X[:, 1] > 7, 0.85, 0.05)), None)
    assert column == 1 and 3.5 < below < 7 < above < 11
