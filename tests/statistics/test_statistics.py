import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit, logit, softmax
from sklearn import metrics
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from qohort import InputError
from qohort.outcomes.classes import CaseControl, Classes
from qohort.statistics.classes import curves
from qohort.statistics.classes.metrics import figures
from qohort.statistics.classes.sample_size import riley
from qohort.statistics.comparisons import above_chance, compare, paired
from qohort.statistics.estimates import main_interval, of_subgroup, picked_best, pooled_figures, single_sample
from qohort.statistics.intervals import holm_factors, p_value, t_interval, wilson
from qohort.statistics.kinds import ASSESSMENTS
from qohort.statistics.permutation import permutation_p
from qohort.statistics.scored import Scored
from qohort.statistics.thresholds import ThresholdRule

seeds = given(st.integers(0, 10**6))


def binary(seed, n_rows=200, threshold=0.3):
    rng = np.random.default_rng(seed)
    risk = expit(rng.normal(-0.5, 1.5, n_rows)).round(2).clip(0.01, 0.99)  # rounding makes ties
    labels = (rng.random(n_rows) < expit(0.7 * logit(risk) + 0.2)).astype(int)
    return Scored(Classes.numbered(labels), np.c_[1 - risk, risk], np.tile([1 - threshold, threshold], (n_rows, 1)))


@seeds
def test_figures_match_scikit_learn_and_statsmodels(seed):
    scored = binary(seed)
    y, risk = scored.outcome.y, scored.predictions[:, 1]
    called = risk >= 0.3
    (_, false_alarms), (_, hits) = metrics.confusion_matrix(y, called)
    assert figures(scored) == pytest.approx(
        {
            "auroc": metrics.roc_auc_score(y, risk),
            "aucpr": metrics.average_precision_score(y, risk),
            "brier": metrics.brier_score_loss(y, risk),
            "log_loss": metrics.log_loss(y, risk),
            "calibration_slope": sm.Logit(y, sm.add_constant(logit(risk))).fit(disp=0).params[1],
            "calibration_intercept": sm.GLM(y, np.ones(200), sm.families.Binomial(), offset=logit(risk))
            .fit()
            .params[0],
            "net_benefit": hits / 200 - false_alarms / 200 * 0.3 / 0.7,
            "sensitivity": metrics.recall_score(y, called),
            "specificity": metrics.recall_score(y, called, pos_label=0),
            "precision": metrics.precision_score(y, called),
            "f1": metrics.f1_score(y, called),
            "accuracy": metrics.accuracy_score(y, called),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, called),
        },
        abs=1e-6,
    )
    assert curves.net_benefit([scored], np.array([0.3])) == pytest.approx(figures(scored)["net_benefit"])
    assert np.trapezoid(curves.roc([scored]), curves.GRID) == pytest.approx(figures(scored)["auroc"], abs=0.01)
    assert curves.precision_recall([scored]).mean() == pytest.approx(figures(scored)["aucpr"], abs=0.02)


def test_figures_of_three_classes_are_means_of_each_against_the_rest():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=150)
    probabilities = softmax(rng.normal(size=(150, 3)) + np.eye(3)[y], axis=1)
    ours, called = (
        figures(Scored(Classes.numbered(y), probabilities, np.full((150, 3), 1 / 3))),
        probabilities.argmax(axis=1),
    )
    assert ours["auroc"] == pytest.approx(metrics.roc_auc_score(y, probabilities, multi_class="ovr"))
    assert ours["f1"] == pytest.approx(metrics.f1_score(y, called, average="macro"))
    assert ours["log_loss"] == pytest.approx(metrics.log_loss(y, probabilities))
    assert ours["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(y, called))


@pytest.mark.parametrize("risk", [[0.1, 0.2, 0.8, 0.9], [0.3] * 4], ids=["separated", "constant"])
def test_a_slope_that_does_not_exist_is_not_made_up(risk):
    probabilities = np.c_[1 - np.array(risk), risk]
    assert np.isnan(
        figures(Scored(Classes.numbered(np.array([0, 0, 1, 1])), probabilities, np.full((4, 2), 0.5)))[
            "calibration_slope"
        ]
    )


def test_nadeau_and_bengios_correction_in_a_worked_example():
    values = np.array([[0.70, 0.80, 0.75, 0.85, 0.90], [0.80, 0.80, 0.70, 0.90, 0.80]])
    # Mean 0.8, variance 0.005, and (1/10 + 1/4) × 0.005 = 0.00175. Student's t with 9 degrees is 2.262157.
    interval = t_interval(values)
    assert (interval.low, interval.high) == pytest.approx(0.8 + np.array([-1, 1]) * 2.262157 * 0.00175**0.5)
    plain = stats.ttest_1samp(values.ravel(), 0.75).statistic
    assert p_value(values - 0.75) == pytest.approx(2 * stats.t.sf(plain * (0.1 / 0.35) ** 0.5, 9))
    assert (p_value(np.zeros((2, 5))), p_value(np.ones((1, 2)))) == (1, stats.binomtest(2, 2).pvalue)


def test_an_auroc_near_chance_gets_fewer_degrees_of_freedom():
    values, labels = np.random.default_rng(0).normal(0, 0.05, (3, 5)), Classes.numbered(np.arange(40) % 2)
    clear, doubtful = (main_interval(mean + values, labels) for mean in (0.8, 0.55))
    assert clear == t_interval(0.8 + values)
    assert (doubtful.high - doubtful.low) / (clear.high - clear.low) == pytest.approx(2.446912 / 2.144787)


def test_perfect_folds_are_not_certainty():
    interval = main_interval(np.ones((3, 5)), Classes.numbered(np.arange(40) % 2))
    assert (interval.estimate, interval.low) == pytest.approx((1, proportion_confint(20, 20, method="wilson")[0]))


def test_a_brier_interval_adds_the_doubt_about_prevalence_to_that_of_the_folds():
    repeats, folds = [binary(0)] * 2, np.array([np.arange(200) % 5, np.arange(200) // 40])
    y, losses = repeats[0].outcome.y, (repeats[0].predictions[:, 1] - repeats[0].outcome.y) ** 2
    by_fold = [losses[of_row == f].mean() for of_row in folds for f in range(5)]
    by_prevalence = (losses[y == 1].mean() - losses[y == 0].mean()) ** 2 * y.var() / 200
    error = np.sqrt((1 / 10 + 1 / 4) * np.var(by_fold, ddof=1) + by_prevalence)
    interval = pooled_figures(repeats, folds, None)["brier"]
    assert interval.estimate == pytest.approx(losses.mean())
    assert interval.high - interval.estimate == pytest.approx(stats.t.ppf(0.975, 5) * error, rel=0.01)


def test_with_equal_risks_a_brier_interval_is_that_of_the_share_of_events():
    y = (np.arange(400) < 40).astype(int)
    interval = single_sample(Scored(Classes.numbered(y), np.tile([0.9, 0.1], (400, 1)), np.full((400, 2), 0.5)), None)[
        "brier"
    ]
    assert interval.high - interval.estimate == pytest.approx(stats.t.ppf(0.975, 19) * 0.8 * stats.sem(y), rel=0.05)


def test_copies_within_a_group_do_not_narrow_an_interval():
    scored, groups = binary(0, 100), np.repeat(np.arange(100), 9)

    def width(interval):
        return interval.high - interval.low

    alone, grouped, naive = (
        width(single_sample(*given)["auroc"])
        for given in ((scored, None), (scored[groups], groups), (scored[groups], None))
    )
    assert grouped == pytest.approx(alone, rel=0.3)
    assert naive < 0.5 * alone


@settings(max_examples=10)  # statsmodels collects garbage at each call
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12), st.integers(0, 30))
def test_holm_and_wilson_match_statsmodels(p_values, hits):
    adjusted = np.minimum(np.multiply(p_values, holm_factors(p_values)), 1)
    assert_allclose(adjusted, multipletests(p_values, method="holm")[1], atol=1e-12)
    interval = wilson(hits / 30, 30)
    assert_allclose([interval.low, interval.high], proportion_confint(hits, 30, method="wilson"), atol=1e-12)


def test_rileys_criteria_give_the_example_of_pmsampsize():
    size = riley(parameters=24, prevalence=0.174, r_squared=0.288)
    assert (size.for_shrinkage, size.for_optimism, size.for_overall_risk) == (623, 662, 221)


def test_rileys_fourth_criterion_gives_the_papers_example():
    size = riley(parameters=10, prevalence=0.3, r_squared=0.5)
    assert (size.for_overall_risk, size.for_prediction_error, size.needed) == (323, 461, 461)
    assert riley(10, 0.7, 0.5).needed == 461


@seeds
def test_an_interval_leaves_out_zero_just_where_its_adjusted_p_is_small(seed):
    rng = np.random.default_rng(seed)
    differences = {("best", str(k)): rng.normal(rng.uniform(0, 0.06), 0.02, (3, 5)) for k in range(11)}
    for test in paired(differences) + paired({("a", "b"): np.full((1, rng.integers(2, 9)), 0.1)}):
        assert test.is_clear == (test.difference.low > 0 or test.difference.high < 0)


@seeds
def test_a_subgroups_auroc_interval_is_no_narrower_than_a_bootstraps(seed):
    scored, rng = binary(seed, 270), np.random.default_rng(seed)
    inside = np.arange(270) < 90
    interval = of_subgroup([scored], rng.permutation(270)[None] % 5, None, inside)["auroc"]
    samples = (scored[rng.integers(90, size=90)] for _ in range(300))
    aurocs = [ASSESSMENTS["classes"].score(sample.outcome, sample.predictions) for sample in samples]
    assert interval.high - interval.low > 0.85 * np.ptp(np.quantile(aurocs, [0.025, 0.975]))


def test_a_case_control_sample_has_the_figures_of_its_population():
    sample = binary(0)
    y = sample.outcome.y
    population = sample[np.repeat(np.arange(200), np.where(y, 1, 7))]
    drawn = CaseControl(population.outcome.y.mean(), y.mean()).of(sample.outcome)
    weighted = Scored(drawn, sample.predictions, sample.thresholds)
    assert figures(weighted) == pytest.approx(figures(population))
    assert_allclose(curves.precision_recall([weighted]), curves.precision_recall([population]), atol=0.02)
    assert_allclose(
        curves.net_benefit([weighted], curves.GRID[1:-1]),
        curves.net_benefit([population], curves.GRID[1:-1]),
        atol=1e-12,
    )


def test_picking_the_best_of_equal_models_is_not_flattered():
    rng = np.random.default_rng(0)
    studies = rng.normal(0.7, 0.05, (400, 10, 3, 5))
    assert np.mean([study.mean(axis=(1, 2)).max() for study in studies]) > 0.715
    assert np.mean([picked_best(study).mean() for study in studies]) == pytest.approx(0.7, abs=0.002)


def test_the_best_of_many_equals_seldom_beats_one():
    rng, labels = np.random.default_rng(0), Classes.numbered(np.arange(100) % 2)
    # Each model's luck in a cohort is shared by its folds, as far as Nadeau and Bengio allow for.
    studies = rng.normal(0.8, 0.04, (100, 8, 3, 5)) + rng.normal(0, 0.02, (100, 8, 1, 1))
    tests = [compare(dict(zip("abcdefgh", study, strict=True)), labels).comparisons for study in studies]
    assert all(test.is_clear == (test.difference.low > 0) for own in tests for test in own)
    assert np.mean([any(test.is_clear for test in own) for own in tests]) < 0.1


def test_a_winner_must_beat_every_other_model():
    rng, labels = np.random.default_rng(0), Classes.numbered(np.arange(100) % 2)

    def models(*means):
        return {name: rng.normal(mean, 0.02, (3, 5)) for name, mean in zip("abc", means, strict=True)}

    assert compare(models(0.7, 0.9, 0.7), labels).best.is_winner
    tied = compare(models(0.9, 0.9, 0.7), labels).best
    assert (tied.is_winner, tied.beats) == (False, ["c"])
    assert above_chance(models(0.5, 0.8, 0.3), labels) == ["b"]


@seeds
def test_shuffles_keep_the_structure_of_groups(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(12, size=50)

    def contents(labels):
        return sorted(sorted(labels[groups == group].tolist()) for group in set(groups))

    by_patient, by_row = groups % 2, rng.integers(2, size=50)
    assert all(len(set(labels)) == 1 for labels in contents(Classes.numbered(by_patient).shuffled(groups, rng).y))
    assert contents(shuffled := Classes.numbered(by_row).shuffled(groups, rng).y) == contents(by_row)
    assert (shuffled != by_row).any()
    assert permutation_p(0.8, np.array([0.5, 0.8, 0.9])) == 0.75


def test_threshold_rules():
    labels, risks = np.r_[np.ones(19, int), np.zeros(57, int)], np.r_[np.arange(1, 20) / 20, np.zeros(57)]

    def threshold(rule):
        return ASSESSMENTS["classes"].thresholds(
            ThresholdRule.parse(rule), Classes.numbered(labels), lambda: np.c_[1 - risks, risks]
        )[1]

    rules = ("Balanced", "cost=4", 0.1, "sensitivity = 0.9", "sensitivity=0.99")
    assert list(map(threshold, rules)) == pytest.approx([0.25, 0.2, 0.1, 0.1, 0.05])
    for bad in ("youden", "cost=0", "sensitivity=90", 1.5, "nan"):
        with pytest.raises(InputError, match="--threshold takes"):
            ThresholdRule.parse(bad)
