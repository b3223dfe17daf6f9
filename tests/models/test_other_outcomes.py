"""The survival and regression form of every model, on cohorts whose truth is known."""

from functools import cache

import followed
import numpy as np
import patients
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import expm
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

import qohort
from qohort import InputError, events_and_times
from qohort.engine import expectations
from qohort.models.fitting.hazards import Hazards
from qohort.studies.catalogue import CATALOGUES

QUANTUM = ["multi-vqc", "qcnn", "hamiltonian", "kernel"]
SLOW = {"forest", "boosting", "mlp"}


def every(kind):
    names = [pytest.param(name, marks=[pytest.mark.slow] if name in SLOW else []) for name in CATALOGUES[kind]]
    return pytest.mark.parametrize("name", names)


@cache
def fitted(kind, name, competing=False):
    X, y, _ = followed.cohort(4000, 5, competing) if kind == "survival" else followed.stays(1000)
    return clone(CATALOGUES[kind][name].estimator).set_params(random_state=0).fit(X, y)


@every("survival")
@pytest.mark.parametrize("competing", [False, True])
def test_risks_are_near_the_truth_never_fall_and_never_pass_one(name, competing):
    model, new = fitted("survival", name, competing), followed.cohort(3000, 1, competing)
    assert 0.57 < (new.y["event"] == 0).mean() < 0.63
    for time in 1, followed.HORIZON:
        errors = model.predict_risk(new.X, time)[:, 0] - new.risk(time)
        assert abs(errors.mean()) < 0.02
        assert np.abs(errors).mean() < 0.06
    times = np.linspace(0, model.hazards_.end, 12)
    risks = np.array(
        [model.predict_risk(new.X[:200] * [1, 9, 1, 1], times, cause + 1) for cause in range(1 + competing)]
    )
    assert (np.diff(risks) >= 0).all()
    assert risks.sum(axis=0).max() <= 1 + 1e-12
    assert model.score(new.X, new.y) > 0.69


@pytest.mark.parametrize("family", ["forest", "boosting"])
def test_trees_follow_a_hazard_that_a_line_cannot_and_not_the_censoring(family):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 2))
    ends, left = rng.exponential(np.where(np.abs(X[:, 0]) > 1, 0.3, 2)), rng.exponential(np.where(X[:, 1] > 0, 0.7, 9))
    model = qohort.ClassicalSurvival(family, random_state=0).fit(
        X, events_and_times(ends < left, np.minimum(ends, left))
    )
    new = rng.normal(size=(2000, 2))
    errors = model.predict_risk(new, 0.5)[:, 0] - (1 - np.exp(-0.5 / np.where(np.abs(new[:, 0]) > 1, 0.3, 2)))
    assert np.abs(errors).mean() < 0.1
    assert abs(errors[new[:, 1] > 0].mean() - errors[new[:, 1] < 0].mean()) < 0.07


@every("continuous")
def test_a_regressor_finds_the_mean_and_its_intervals_hold_long_and_short_stays(name):
    model, (X, y, mean) = fitted("continuous", name), followed.stays(4000, 1)
    assert np.mean((model.predict(X) - mean) ** 2) < (0.3 if name == "tree" else 0.13) * mean.var()
    low, high = model.predict_interval(X).T
    inside = (low <= y) & (y <= high)
    assert 0.925 < inside.mean() < 0.97
    assert min(inside[mean > 10].mean(), inside[mean < 4].mean()) > 0.85
    assert min(low.min(), model.predict(X * [0, 0, 1, 0]).min()) >= 0


@pytest.mark.parametrize("name", QUANTUM)
def test_shots_come_near_the_exact_predictions(name):
    X, device = followed.stays(20)[0], qohort.Device(shots=100_000)
    survival, regressor = fitted("survival", name, True), fitted("continuous", name)
    assert 0 < np.abs(device.predict_risk(survival, X, [1, 2]) - survival.predict_risk(X, [1, 2])).max() < 0.06
    assert 0 < np.abs(device.predict(regressor, X) - regressor.predict(X)).max() < 0.6
    with pytest.raises(InputError, match="has no predict_proba"):
        device.predict_proba(survival, X)


@given(st.integers(0, 10**6), st.integers(1, 3))
def test_incidences_are_those_of_the_markov_process(seed, n_causes):
    rng = np.random.default_rng(seed)
    rates, scores = rng.exponential(size=(n_causes, 2)), rng.normal(0, 2, (1, n_causes))
    hazards = Hazards(np.array([0.0, 1, 2]), np.c_[np.zeros(n_causes), rates.cumsum(axis=1)])
    generators = np.zeros((2, 1 + n_causes, 1 + n_causes))
    generators[:, 0, 1:] = rates.T * np.exp(scores)
    generators[:, 0, 0] = -generators[:, 0].sum(axis=1)
    expected = (expm(generators[0]) @ expm(0.3 * generators[1]))[0, 1:]
    assert_allclose(
        [hazards.incidence(scores, 1.3, cause + 1).item() for cause in range(n_causes)], expected, atol=1e-9
    )


def test_unpenalised_cox_is_scikit_survivals_and_weights_count_as_rows():
    X, y, _ = followed.cohort(500)
    own, theirs = qohort.ClassicalSurvival("cox-unpenalised").fit(X, y), CoxPHSurvivalAnalysis().fit(X, y)
    assert_allclose(own.coef_[0], theirs.coef_, atol=1e-6)
    expected = [1 - curve(1.5) for curve in theirs.predict_survival_function(X[:20])]
    assert_allclose(own.predict_risk(X[:20], 1.5)[:, 0], expected, atol=0.01)
    weights = 1 + 2 * y["event"]
    weighted = clone(own).fit(X, y, sample_weight=weights)
    repeated = clone(own).fit(X.loc[X.index.repeat(weights)], y.repeat(weights))
    assert_allclose(weighted.predict_risk(X, 1.5), repeated.predict_risk(X, 1.5), atol=0.02)


def test_events_that_are_found_at_planned_visits_come_at_once():
    X, y, _ = followed.cohort(600)
    model = qohort.HamiltonianSurvival().fit(X, events_and_times(y["event"], np.ceil(y["time"])))
    before, at_visit, later = model.predict_risk(X, [0.9, 1, 1.9]).mean(axis=0)
    assert (before, later) == pytest.approx((0, at_visit))
    assert at_visit > 0.1


@pytest.mark.parametrize("name", ["hamiltonian", "cox"])
def test_competing_events_in_whole_years_give_the_right_incidence(name):
    X, y, _ = followed.cohort(2000, competing=True, censored=False)
    y = events_and_times(y["event"], np.ceil(y["time"] / 3))
    risks = clone(CATALOGUES["survival"][name].estimator).fit(X, y).predict_risk(X, 1)
    assert risks.mean() == pytest.approx(np.mean((y["event"] == 1) & (y["time"] == 1)), abs=0.02)


def test_the_learned_hamiltonian_joins_a_pair_and_its_expectation_is_the_score():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 3))
    signal = X[:, 0] * X[:, 2]
    y = events_and_times(np.ones(600, bool), rng.exponential(np.exp(-signal)))
    stays = 500 + 80 * signal + rng.normal(0, 40, 600)
    for model in qohort.HamiltonianSurvival(1).fit(X, y), qohort.HamiltonianRegressor(1).fit(X, stays):
        assert model.interactions() == [("x0", "x2")]
        circuit, hamiltonian = model.hamiltonian()
        energies = expectations(circuit, hamiltonian, inputs=model.angles(X[:4]))
        assert_allclose([energies.ravel(), model.contributions(X[:4]).sum(axis=1)], [model.predict(X[:4])] * 2)


@pytest.mark.parametrize("name", [*QUANTUM, "spline"])
def test_the_unit_of_time_or_of_the_outcome_changes_nothing(name):
    def fit(kind, X, y):
        return clone(CATALOGUES[kind][name].estimator).set_params(random_state=0).fit(X, y)

    X, y, _ = followed.cohort(120)
    in_days = fit("survival", X, events_and_times(y["event"], 512 * y["time"]))
    assert_allclose(in_days.predict_risk(X, 512), fit("survival", X, y).predict_risk(X, 1), atol=1e-6)
    X, y, _ = followed.stays(120)
    assert_allclose(fit("continuous", X, y / 1024).predict(X) * 1024, fit("continuous", X, y).predict(X), rtol=1e-5)


def test_a_swarm_finds_the_predictors_of_either_outcome():
    selector = qohort.SwarmSelector(method="exhaustive", n_features_to_select=2, n_jobs=1, random_state=0)
    for X, y, _ in followed.cohort(400), followed.stays(400):
        assert clone(selector).fit(X, y).get_feature_names_out().tolist() == ["age", "marker"]


def test_a_grid_search_takes_scikit_survivals_y():
    X, y, _ = followed.cohort(150)
    search = GridSearchCV(qohort.HamiltonianSurvival(), {"entangle": [True, False]}, cv=2)
    assert search.fit(X, Surv.from_arrays(y["event"], y["time"], "died", "days")).best_score_ > 0.6


def test_mistakes_are_named():
    X, y, _ = followed.cohort(100)
    model = qohort.HamiltonianSurvival()
    for wrong, message in (
        (y["time"], "structured array"),
        (y[["time", "event"]], "comes before the time"),
        (events_and_times(np.zeros(100), y["time"]), "at least one event"),
    ):
        with pytest.raises(InputError, match=message):
            model.fit(X, wrong)
    with pytest.raises(InputError, match="not negative"):
        events_and_times([1], [-1])
    with pytest.raises(InputError, match="past the follow-up"):
        model.fit(X, y).predict_risk(X, [1, 9])
    with pytest.raises(InputError, match="cause must be from 1 to 1"):
        model.predict_risk(X, 1, cause=2)
    with pytest.raises(InputError, match="class_weight is for classifiers"):
        qohort.QCNNSurvival(class_weight="balanced").fit(X, y)


@parametrize_with_checks(
    [qohort.HamiltonianRegressor(), qohort.QCNNRegressor(n_members=2), qohort.ClassicalRegressor()],
    expected_failed_checks=lambda estimator: patients.NOT_AS_REPEATED_ROWS,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)
