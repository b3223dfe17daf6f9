"""A sample drawn by outcome, and an existing score, against the risks that made the outcomes."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import qohort


def population(n_rows, intercept):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.normal(60, 10, n_rows).round(2), "bmi": rng.normal(27, 4, n_rows).round(2)})
    risk = expit(intercept + (table.age - 60) / 9)
    return table.assign(died=1 * (rng.random(n_rows) < risk)), risk


EVERYONE, TRUE_RISK = population(20_000, -4)
SAMPLE = pd.concat([EVERYONE.query("died == 1"), EVERYONE.query("died == 0")[:600]])
PREVALENCE = EVERYONE.died.mean()
BY_NAME = make_pipeline(make_column_transformer(("passthrough", ["age"])), LogisticRegression())


@pytest.fixture(scope="module")
def corrected(tmp_path_factory):
    out = tmp_path_factory.mktemp("corrected")
    models = ["hamiltonian", "logistic", ("own", BY_NAME)]
    return qohort.study(SAMPLE, "died", prevalence=PREVALENCE, models=models, repeats=1, jobs=1, out=out), out


@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_risks_and_figures_are_those_of_the_population(corrected):
    result, out = corrected
    for name, model in result.models.items():
        assert np.abs(model.predict(EVERYONE).risk - TRUE_RISK).mean() < 0.006
        assert model.thresholds[1] == pytest.approx(PREVALENCE)
        there = qohort.validate(model, EVERYONE).results["performance"]
        for figure in ("brier", "precision", "net_benefit", "calibration_intercept", "accuracy"):
            here = result.results["models"][name][figure]
            assert here["low"] < there[figure]["estimate"] < here["high"]
    assert "case-control sample" in result.report.html
    assert min(result.results["exhibits"]["effects"]["curves"][1]["predictions"]) < 0.06
    assert (
        qohort.study(out / "study.toml", table=SAMPLE, models="logistic", jobs=1).results["data"]["prevalence"]
        == PREVALENCE
    )


def test_the_correction_is_saved_run_with_shots_and_validated(corrected):
    result, out = corrected
    model, risks = qohort.load(out / "models/hamiltonian.qohort"), result.models["hamiltonian"].predict(SAMPLE).risk
    assert model.predict(SAMPLE).risk.equals(risks)
    assert model.predict(SAMPLE, device=qohort.Device(shots=10**6)).risk.to_numpy() == pytest.approx(risks, abs=0.01)
    assert "calibration" in (qohort.export(model, out.parent / "exported") / "model.json").read_text()
    assert "risks are too low" in " ".join(qohort.validate(model, SAMPLE).verdict)
    assert "risks are too" not in " ".join(qohort.validate(model, SAMPLE, prevalence=PREVALENCE).verdict)


def test_a_final_test_with_another_share_of_cases_is_weighted_to_the_same_prevalence():
    place = np.arange(len(SAMPLE))
    table = SAMPLE.assign(site=np.where(place % np.where(SAMPLE.died, 12, 2) == 0, "held", "other"))
    result = qohort.study(
        table, "died", prevalence=PREVALENCE, holdout=("site", "held"), models="hamiltonian", repeats=1, jobs=1
    )
    assert abs(result.results["models"]["hamiltonian"]["holdout"]["calibration_intercept"]["estimate"]) < 0.2


COHORT, RISK = population(1500, -1)


def against(column, score):
    return qohort.study(
        COHORT.assign(**{column: score}), "died", baseline=column, models="hamiltonian", twins=False, repeats=1, jobs=1
    )


@pytest.mark.parametrize(
    ("column", "score"),
    [
        ("score", RISK / 4),
        ("risk_pct_10y", 25 * RISK),
        ("score", (25 * RISK).map("{:.4f}%".format)),
        ("survival", 1 - RISK / 4),
    ],
    ids=["share", "heading", "cells", "reversed"],
)
def test_a_risk_is_judged_as_supplied(column, score):
    result = against(column, score)
    baseline = result.results["baseline"]
    assert baseline["brier"]["estimate"] == pytest.approx(np.mean((RISK / 4 - COHORT.died) ** 2), rel=1e-4)
    assert baseline["calibration_intercept"]["low"] > 1
    assert "risks are too low" in " ".join(result.verdict)
    exhibits = result.results["exhibits"]
    assert all("baseline" in chart["lines"] for chart in exhibits["charts"].values())
    assert max(exhibits["calibration"]["baseline"]["predicted"]) < 0.25


@pytest.mark.parametrize(("column", "divisor"), [("points", 5), ("HbA1c (%)", 9), ("troponin_ng_ml", 500)])
def test_other_scores_get_no_credit_for_the_calibration_of_their_refit(column, divisor):
    result = against(column, COHORT.age / divisor)
    assert result.results["baseline"]["calibration_slope"]["estimate"] is None
    assert "its calibration was not judged" in " ".join(result.verdict)
    assert list(result.results["exhibits"]["calibration"]) == ["hamiltonian"]


def test_the_verdict_says_where_the_score_wins():
    table = COHORT.drop(columns="age").assign(score=RISK)
    result = qohort.study(table, "died", baseline="score", models="hamiltonian", repeats=1, jobs=1)
    assert "hamiltonian did clearly worse" in " ".join(result.verdict)
