from dataclasses import is_dataclass
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import qiskit_expectation
from patients import NOT_AS_REPEATED_ROWS
from scipy.special import expit, logit
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.estimator_checks import parametrize_with_checks

from qohort.circuits.patient_state import pauli_strings, spelled
from qohort.errors import InputError
from qohort.features.scaling import apply
from qohort.models.hamiltonian_search import HamiltonianSearchClassifier
from qohort.models.hamiltonian_search.cuts import best_cut
from qohort.models.hamiltonian_search.trials import coefficient_pool, make_trials

LOSSES = {
    "simple": lambda y, said: np.mean(y != said),
    "balanced": lambda y, said: 1 - (said[y].mean() + (~said[~y]).mean()) / 2,
    "penalized": lambda y, said: (2 * np.sum(y & ~said) + np.sum(said & ~y)) / len(y),
}


@pytest.fixture(scope="module")
def qphen(papers):
    return pd.read_csv(papers / "qphen.csv", index_col="id")


def published(target, **changes):
    other = {"GR_1": "TB_1", "TB_1": "GR_1"}[target]
    return HamiltonianSearchClassifier(
        n_terms=1,
        encode=["vl_diff", "cd_diff", other, "nearest_payoff"],
        encoding="full-turn",
        coefficients="correlations",
        max_trials=10_000,
        calibration_folds=0,
        random_state=0,
    ).set_params(**changes)


def cohort(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 6)) * [1, 10, 100, 1, 1, 1]
    return X, rng.random(n_rows) < expit(X[:, 0] - X[:, 2] / 100 - 1.5)


@parametrize_with_checks([HamiltonianSearchClassifier()], expected_failed_checks=lambda estimator: NOT_AS_REPEATED_ROWS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("target", "optimum", "word", "sign", "sensitivity"),
    [("GR_1", 0.8095, "XX", 1, 0.875), ("TB_1", 0.6804, "YX", -1, 4 / 6)],
)
def test_the_optima_on_the_fitted_rows(qphen, target, optimum, word, sign, sensitivity):
    X, y = qphen.drop(columns=target), qphen[target]
    model = published(target).fit(X, y)
    ((coefficient, string),) = model.hamiltonian_.terms
    assert (spelled(string, 2), np.sign(coefficient)) == (word, sign)
    assert balanced_accuracy_score(y, model.classify(X)) == pytest.approx(optimum, abs=5e-5)
    assert 1 - model.loss_ == pytest.approx(optimum, abs=5e-5)
    assert recall_score(y, model.classify(X)) == model.cuts_[0].sensitivity == sensitivity


def test_the_published_coefficients_are_in_the_pool(qphen):
    pool = coefficient_pool("correlations", qphen.to_numpy(), 1, np.random.default_rng(0))
    found = {frozenset(qphen.columns[pair]): value for pair, value in zip(pool.pairs, pool.values, strict=True)}
    expected = {
        ("n", "str2_7"): 0.2171959,
        ("str2_5", "payoffs"): -0.102438,
        ("str1_3", "GR_1"): -0.1041764,
        ("str1_3", "vlogs_diff_mean"): -0.0747964,
    }
    assert [found[frozenset(pair)] for pair in expected] == pytest.approx(list(expected.values()), abs=1e-7)


def test_measuring_every_trial_anew_beats_the_optimum_by_luck(qphen):
    X, y = qphen.drop(columns="GR_1"), qphen["GR_1"]
    lucky = published("GR_1", shots=300, remeasure=True).fit(X, y)
    assert lucky.cuts_[0].n_trials == 10_000
    assert 0.82 < 1 - lucky.loss_ < 0.92
    assert balanced_accuracy_score(y, lucky.set_params(shots=None).classify(X)) < 0.81
    assert published("GR_1", shots=300).fit(X, y).cuts_[0].n_trials == 30


@pytest.mark.parametrize("target", ["GR_1", "TB_1"])
def test_fitted_row_scores_are_high_by_chance_and_fall_on_new_rows(qphen, target):
    X, y, rng = qphen.drop(columns=target), qphen[target].to_numpy(), np.random.default_rng(0)
    shuffled = [1 - published(target).fit(X, rng.permutation(y)).loss_ for _ in range(20)]
    assert 0.68 < np.mean(shuffled) < 0.78
    held_out = [
        balanced_accuracy_score(y[test], published(target).fit(X.iloc[train], y[train]).classify(X.iloc[test]))
        for seed in range(5)
        for train, test in StratifiedKFold(3, shuffle=True, random_state=seed).split(X, y)
    ]
    assert np.mean(held_out) < 1 - published(target).fit(X, y).loss_ - 0.1


def test_the_outcome_is_neither_encoded_nor_behind_a_coefficient(qphen):
    with pytest.raises(InputError, match="'GR_1' is the outcome"):
        published("GR_1").fit(qphen, qphen["GR_1"])
    X, y = qphen.drop(columns="GR_1"), qphen["GR_1"]
    with pytest.raises(InputError, match="no column 'GR_1'"):
        published("TB_1").fit(X, y)
    (cut,) = published("GR_1", n_terms=3, max_trials=500).fit(X, y).cuts_
    for (coefficient, _), (a, b) in zip(cut.hamiltonian.terms, cut.pairs, strict=True):
        assert coefficient == pytest.approx(np.corrcoef(X.iloc[:, a], X.iloc[:, b])[0, 1])


@pytest.mark.parametrize(("place", "share", "encode"), list(product(range(4), [0.05, 0.5], [None, [0, 1, 2, 3]])))
def test_one_yes_no_column_is_learned_perfectly_at_any_angle(place, share, encode):
    rng = np.random.default_rng(place)
    X = rng.lognormal(size=(1200, 4))
    X[:, place] = y = rng.random(1200) < share
    model = HamiltonianSearchClassifier(encode=encode, random_state=0).fit(X[:200], y[:200])
    assert (model.classify(X[200:]) == y[200:]).all()
    assert (model.predict(X[200:]) == y[200:]).all()


def test_the_published_encoding_cannot_learn_a_yes_no_column():
    X = np.array(list(product([0.0, 1], repeat=4)) * 3)
    model = HamiltonianSearchClassifier(encoding="full-turn", random_state=0).fit(X, X[:, 0])
    assert model.loss_ == 0.5
    np.testing.assert_allclose(model.predict_proba(X), 0.5, atol=1e-3)


@given(st.integers(0, 10**6), st.sampled_from(list(LOSSES)), st.integers(1, 2))
def test_the_cut_is_the_best_of_all_trials_and_thresholds(seed, loss, n_terms):
    rng = np.random.default_rng(seed)
    values, y = rng.integers(-2, 3, size=(3, 14)) / 2, np.r_[True, False, rng.random(12) < 0.3]
    strings = pauli_strings(1)
    trials = make_trials(strings, coefficient_pool("grid", values, n_terms, rng), n_terms, 20, rng)

    def energy(hamiltonian):
        return sum(c * values[strings.index(string)] for c, string in hamiltonian.terms)

    every = (energy(trials.hamiltonian(i)) for i in range(len(trials)))
    least = min(LOSSES[loss](y, e >= threshold) for e in every for threshold in [*e, np.inf])
    cut = best_cut(trials, values, y, loss, None, rng)
    assert cut.loss == pytest.approx(least)
    assert LOSSES[loss](y, energy(cut.hamiltonian) >= cut.threshold) == pytest.approx(least)


@pytest.mark.parametrize("loss", LOSSES)
def test_on_a_long_table_the_finalists_hold_the_best_trial(loss, monkeypatch):
    rng = np.random.default_rng(0)
    values, strings = rng.uniform(-1, 1, (15, 40_000)), pauli_strings(2)
    y = rng.logistic(size=40_000) < 3 * values[0] - 2 * values[4] + values[9] - 3
    trials = make_trials(strings, coefficient_pool("grid", values, 3, rng), 3, 600, rng)
    shortlisted = best_cut(trials, values, y, loss, None, rng)
    monkeypatch.setattr("qohort.models.hamiltonian_search.cuts.FINALISTS", 600)
    assert shortlisted == best_cut(trials, values, y, loss, None, rng)


def test_small_spaces_are_enumerated_and_large_ones_drawn_evenly():
    rng, strings = np.random.default_rng(0), pauli_strings(2)
    pool = coefficient_pool("grid", np.empty((0, 0)), 2, rng)
    every = make_trials(strings, pool, 2, 10_000, rng)
    assert len(every) == len({every.hamiltonian(i) for i in range(len(every))}) == 105 * 36
    drawn = make_trials(strings, pool, 5, 30_000, rng).picks
    assert (np.diff(drawn) > 0).all()
    np.testing.assert_allclose(np.bincount(drawn.ravel()), 10_000, rtol=0.04)


@pytest.mark.parametrize(("n_qubits", "entangle"), [(1, True), (2, False), (3, True)])
def test_energies_agree_with_qiskit(n_qubits, entangle):
    X, y = cohort(80)
    model = HamiltonianSearchClassifier(n_qubits=n_qubits, entangle=entangle, random_state=0).fit(X, y)
    (circuit,) = model.circuits_
    assert sum(len(op.qubits) == 2 for op in circuit.operations) == entangle * (n_qubits - 1)
    expected = [qiskit_expectation(circuit, model.hamiltonian_, (), row) for row in apply(model.steps_, X[:5])]
    assert model.energies(X[:5]) == pytest.approx(expected)


def test_probabilities_are_calibrated():
    model = HamiltonianSearchClassifier(random_state=0).fit(*cohort(1500))
    X, y = cohort(20_000, seed=1)
    risk = model.predict_proba(X)[:, 1]
    assert {0, 2} <= set(model.encoded_)
    assert risk.mean() == pytest.approx(y.mean(), abs=0.03)
    assert LogisticRegression(C=1e6).fit(logit(risk)[:, None], y).coef_[0, 0] == pytest.approx(1, abs=0.15)


def test_noise_gives_no_confidence_even_when_patients_repeat():
    rng = np.random.default_rng(0)
    groups = np.arange(40).repeat(6)
    X, y = rng.normal(size=(40, 200))[groups], (np.arange(40) % 2)[groups]
    grouped = HamiltonianSearchClassifier(random_state=0).fit(X, y, groups)
    leaky = HamiltonianSearchClassifier(random_state=0).fit(X, y)
    assert grouped.predict_proba(X).std() < 0.15 < leaky.predict_proba(X).std()


def test_shots_add_repeatable_noise_of_the_right_size():
    X, y = cohort(2000)
    model = HamiltonianSearchClassifier(1, shots=100, random_state=0).fit(X, y)
    noisy = model.energies(X)
    assert (noisy == model.energies(X)).all()
    exact = model.set_params(shots=None).energies(X)
    assert np.std(noisy - exact) == pytest.approx(np.sqrt(np.mean(1 - exact**2) / 100), rel=0.1)


def test_three_classes_get_a_hamiltonian_each():
    X, y = load_wine(return_X_y=True)
    y = np.array(["a", "b", "c"])[y]
    model = HamiltonianSearchClassifier(random_state=0).fit(X[::2], y[::2])
    assert len(model.hamiltonian_) == len(model.threshold_) == 3
    assert model.score(X[1::2], y[1::2]) > 0.85
    assert np.mean(model.classify(X[1::2]) == y[1::2]) > 0.85


def test_the_fitted_state_is_plain_and_holds_no_rows():
    def leaves(value):
        if is_dataclass(value):
            value = [getattr(value, name) for name in value.__dataclass_fields__]
        return [x for part in value for x in leaves(part)] if isinstance(value, tuple | list) else [value]

    state = leaves(list(vars(HamiltonianSearchClassifier().fit(*cohort(500))).values()))
    assert all(isinstance(x, int | float | str | np.ndarray | None) for x in state)
    assert max(np.size(x) for x in state) < 100
