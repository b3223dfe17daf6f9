"""Estimates under censoring, against scikit-survival, statsmodels and slow, obvious versions."""

import followed
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sksurv import metrics as theirs
from sksurv.nonparametric import cumulative_incidence_competing_risks, kaplan_meier_estimator
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight

from qohort import events_and_times
from qohort.outcomes.incidence import LifeTable, incidence_by
from qohort.outcomes.survival import TimeToEvent
from qohort.statistics.continuous import sample_size as of_measurements
from qohort.statistics.estimates import single_sample
from qohort.statistics.scored import Scored
from qohort.statistics.survival import charts
from qohort.statistics.survival.cox import PartialLikelihood, RiskSets, fit_cox
from qohort.statistics.survival.metrics import AtHorizon, figures
from qohort.statistics.survival.proportionality import proportionality
from qohort.statistics.survival.sample_size import riley

seeds = given(st.integers(0, 10**6))


def tied(seed, n_causes=1, n_rows=60):
    rng = np.random.default_rng(seed)
    return rng.integers(n_causes + 1, size=n_rows), rng.integers(1, 15, n_rows).astype(float), rng


def scored(y, risks, horizon=followed.HORIZON):
    names = ("censored", "event", "other")[: y["event"].max() + 1]
    return Scored.at(TimeToEvent(y, horizon, names), np.c_[1 - risks, risks], np.array([0.7, 0.3]))


@seeds
@settings(max_examples=10)
def test_cox_matches_statsmodels_with_efrons_ties(seed):
    events, times, rng = tied(seed)
    X = rng.normal(size=(60, 3))
    fit, other = fit_cox(RiskSets(events == 1, times), X), PHReg(times, X, events, ties="efron").fit()
    assert_allclose([fit.coefficients, fit.standard_errors], [other.params, other.bse], atol=1e-6)


@seeds
def test_the_slopes_of_a_weighted_likelihood_are_its_derivatives(seed):
    events, times, rng = tied(seed)
    sets, scores = RiskSets(events == 1, times, rng.uniform(0.5, 2, 60)), rng.normal(size=60)
    numerical = approx_fprime(scores, lambda at: PartialLikelihood(sets, at).loss)
    assert_allclose(PartialLikelihood(sets, scores).slopes, numerical, atol=1e-4)


@seeds
def test_incidence_is_kaplan_and_meiers_with_greenwoods_variance_or_aalen_and_johansens(seed):
    causes, times, _ = tied(seed, 2)
    assert_allclose(LifeTable.of(causes, times).incidence[0], cumulative_incidence_competing_risks(causes, times)[1][1])
    table = LifeTable.of(np.minimum(causes, 1), times)
    assert_allclose(1 - table.incidence[0], kaplan_meier_estimator(causes > 0, times)[1], atol=1e-12)
    curve = SurvfuncRight(np.minimum(times, 9), (causes > 0) & (times <= 9))
    variance = LifeTable.until(9, np.minimum(causes, 1), times).variance[0]
    assert variance == pytest.approx(curve.surv_prob_se[-1] ** 2)


def test_weights_and_pseudo_values_both_give_the_incidence_and_the_latter_are_the_jackknifes():
    causes, times, _ = tied(0, 2, 400)
    rows = AtHorizon(TimeToEvent(events_and_times(causes, times), 9, ("0", "1", "2")))
    event = rows.event(times)
    assert event.mean(event.happened) == pytest.approx(rows.incidence)
    without = [incidence_by(9, np.delete(causes, row), np.delete(times, row)) for row in range(400)]
    assert_allclose(rows.pseudo_values, 400 * rows.incidence - 399 * np.array(without), atol=0.01)


def test_merging_times_for_many_groups_changes_next_to_nothing():
    y = followed.cohort(40_000, competing=True).y
    groups = np.arange(len(y)) % 60
    merged = LifeTable.until(2, y["event"], y["time"], groups, 60).and_above()
    assert len(merged.times) < len(y) / 2
    assert merged.incidence[0, -1] == pytest.approx(incidence_by(2, y["event"], y["time"]), abs=1e-4)


@seeds
@settings(max_examples=10)
def test_the_figures_match_scikit_survival(seed):
    cohort = followed.cohort(300, seed)
    y, risks = cohort.y, cohort.risk().round(2)
    own = figures(scored(y, risks))
    assert own["c_index"] == pytest.approx(theirs.concordance_index_censored(y["event"], y["time"], risks)[0])
    assert own["uno_c"] == pytest.approx(theirs.concordance_index_ipcw(y, y, risks, tau=2)[0])
    assert own["auroc"] == pytest.approx(theirs.cumulative_dynamic_auc(y, y, risks, [2])[0][0])
    assert own["brier"] == pytest.approx(theirs.brier_score(y, y, 1 - risks, [2])[1][0])


@seeds
def test_harrells_c_counts_tied_times_and_puts_competing_events_last(seed):
    causes, times, rng = tied(seed, 2)
    risks = rng.integers(1, 9, 60) / 10
    expected = theirs.concordance_index_censored(causes == 1, np.where(causes == 2, 99, times), risks)[0]
    assert figures(scored(events_and_times(causes, times), risks, 9))["c_index"] == pytest.approx(expected)


@pytest.mark.parametrize("competing", [False, True])
def test_censoring_changes_no_figure_at_the_horizon_and_intervals_cover_them(competing):
    whole = followed.cohort(60_000, 1, competing, censored=False)
    truth = figures(scored(whole.y, whole.risk()))
    del truth["c_index"]  # it depends on the length of follow-up
    assert (truth["observed_expected"], truth["calibration_slope"]) == pytest.approx((1, 1), abs=0.02)
    covered = []
    for seed in range(60):
        cohort = followed.cohort(500, seed + 2, competing)
        intervals = single_sample(scored(cohort.y, cohort.risk()), None)
        covered += [intervals[name].low <= value <= intervals[name].high for name, value in truth.items()]
    assert np.mean(covered) >= 0.92


def test_follow_up_that_ends_before_the_horizon_gives_no_figures():
    cohort = followed.cohort(200)
    y = events_and_times(cohort.y["event"] & (cohort.y["time"] < 1), np.minimum(cohort.y["time"], 1))
    assert np.isnan(list(figures(scored(y, cohort.risk())).values())).all()


def test_the_curves_of_true_risks_lie_where_they_should():
    cohort = followed.cohort(20_000, competing=True)
    true = scored(cohort.y, cohort.risk())
    chart = charts.calibration({"true": [true]})["true"]
    assert_allclose([*chart.observed, *chart.smooth.y], [*chart.predicted, *chart.smooth.x], atol=0.035)
    decisions = charts.decision_curves({"true": [true]})
    expected = [np.maximum(cohort.risk() - (1 - cohort.risk()) * t / (1 - t), 0).mean() for t in decisions.x]
    assert_allclose(decisions.lines["true"], expected, atol=0.012)
    groups = charts.risk_groups("true", true, None).groups
    assert_allclose([group.incidence[-1] for group in groups], [group.predicted for group in groups], atol=0.02)
    assert sum(group.at_risk[-1] for group in groups) == (cohort.y["time"] >= 2).sum()


def test_proportional_hazards_are_doubted_as_often_as_they_should_be():
    def check(seed, fading):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(300, 2))
        times = rng.exponential(size=300) / np.exp(X @ [1, 0.5])
        if fading:  # the first column stops mattering
            times = np.where(times < 0.3, times, 0.3 + rng.exponential(size=300) / np.exp(X[:, 1] / 2))
        return proportionality(X, np.array(["a", "b"]), times < 2, np.minimum(times, 2).round(2), 1.0)

    assert 0.02 <= np.mean([check(seed, False).p < 0.05 for seed in range(200)]) <= 0.09
    assert np.mean([check(seed, True).drifting == ["a"] for seed in range(20)]) >= 0.9


def test_sample_sizes_are_those_of_rileys_examples():
    """BMJ 2020;368:m441: recurrent thrombosis, and fat-free mass in children."""
    thrombosis = riley(30, rate=0.065, mean_follow_up=2.07, horizon=2, r_squared=0.051, cautious_share=0)
    assert thrombosis.needed == 5143
    assert of_measurements.riley(20, 0.9, 8.7 / 26.7).needed == 254
    assert of_measurements.riley(25, 0.2, 0.6 / 1.9).needed == 918
