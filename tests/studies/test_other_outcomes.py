"""A time to event and a measurement, from a file to a report and a saved model."""

import json
import re

import followed
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.linear_model import CoxPHSurvivalAnalysis
from typer.testing import CliRunner

import qohort
from qohort import InputError
from qohort.cli import app
from qohort.report.study import study_report
from qohort.studies.results import Results

COHORT = followed.cohort(600, competing=True)
X, STAYS, MEANS = followed.stays(600)
PLACES = {"centre": np.resize(["east", "north", "south", "west"], 600), "sex": np.resize(list("ffmmm"), 600)}
TABLES = {
    "survival": COHORT.table.assign(**PLACES, score=COHORT.risk().round(3) / 2),
    "continuous": X.assign(stay=STAYS, **PLACES, score=X.age // 10),
}
OUTCOMES = {
    "survival": {"target": "status", "positive": "relapse", "competing": "died", "time": "years", "horizon": 2},
    "continuous": {"target": "stay"},
}
QUICK = {"repeats": 1, "folds": 3, "jobs": 1}
each_kind = pytest.mark.parametrize("kind", TABLES)


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    """With every option that adds to a report."""
    options = {"site": "centre", "holdout": ("centre", "west"), "subgroup": "sex", "baseline": "score"}
    found = {}
    for kind, table in TABLES.items():
        folder = tmp_path_factory.mktemp(kind)
        table.to_csv(folder / "table.csv", index=False)
        models = "hamiltonian,logistic,hamiltonian-search"
        study = qohort.study(
            folder / "table.csv", **OUTCOMES[kind], **options, models=models, permutations=2, jobs=1, out=folder / "out"
        )
        found[kind] = study, folder
    return found


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


@each_kind
def test_every_part_of_a_study_works(studies, kind):
    study, folder = studies[kind]
    results = json.loads((folder / "out/results.json").read_text())
    regression, names = (
        ("cox", ["auroc", "brier", "c_index", "observed_expected"])
        if kind == "survival"
        else ("linear", ["r2", "rmse", "mae"])
    )
    assert set(results["models"]) == {"hamiltonian", regression}
    model = results["models"]["hamiltonian"]
    for figures in (
        model,
        model["holdout"],
        model["subgroups"]["sex"]["f"],
        model["subgroups"]["centre"]["east"],
        results["baseline"],
    ):
        assert all(figures[name]["low"] < figures[name]["estimate"] < figures[name]["high"] for name in names)
    assert set(list(model["importance"])[:2]) == {"age", "marker"}
    assert model["hardware"]["by_shots"][-1]["risk_error"] < 0.02 < model["hardware"]["by_shots"][0]["risk_error"]
    assert results["permutation_test"]["best"] == pytest.approx(1 / 3)
    assert "Left out for having no form for this kind of outcome: hamiltonian-search." in study.verdict
    assert study_report(Results.parse(results)).html == (folder / "out/report.html").read_text("utf-8")
    again = qohort.study(folder / "out/study.toml", jobs=1, models="hamiltonian", permutations=0)
    assert again.results["models"]["hamiltonian"] == model


def test_a_score_of_half_the_true_risk_is_judged_as_supplied(studies):
    study, _ = studies["survival"]
    ratio = study.results["baseline"]["observed_expected"]
    assert 1 < ratio["low"] < 2 < ratio["high"]
    assert "Risks are too low." in " ".join(study.verdict)
    assert "Are the hazards proportional?" in study.report.html
    assert "risk-groups" in study.report.figures


def test_a_measurements_figures_are_scikit_learns_and_its_report_speaks_of_no_risks(studies):
    study, _ = studies["continuous"]
    rows, figures = study.predictions, study.leaderboard.loc["linear"]
    inside = rows.outcome.between(rows.linear_prediction_low, rows.linear_prediction_high)
    expected = [
        r2_score(rows.outcome, rows.linear_prediction),
        mean_absolute_error(rows.outcome, rows.linear_prediction),
        inside.mean(),
    ]
    assert figures[["r2", "mae", "interval_coverage"]].tolist() == pytest.approx(expected)
    text = re.sub(r"<[^>]*>|13 Class imbalance", " ", study.report.html.partition("<main>")[2])
    assert re.findall(r"(?i)\b(?:auroc|risks?|events?|brier|threshold)\b", text) == []


def test_a_saved_model_gives_risks_by_any_time_within_follow_up(studies, tmp_path):
    model, new = studies["survival"][1] / "out/models/hamiltonian.qohort", followed.cohort(300, 1, competing=True)
    new.X.assign(sex="f").to_csv(tmp_path / "new.csv", index=False)
    for options, time in ([], 2), (["--horizon", 0.7], 0.7), (["--horizon", 1, "--shots", 10_000], 1):
        run("predict", model, tmp_path / "new.csv", *options, "--out", tmp_path / "risks.csv", "--overwrite")
        risks = pd.read_csv(tmp_path / "risks.csv")
        assert np.abs(risks.risk - new.risk(time)).mean() < 0.06
        assert (set(risks.horizon), "prediction" in risks) == ({time}, time == 2)
    with pytest.raises(InputError, match="past the follow-up"):
        qohort.predict(model, tmp_path / "new.csv", horizon=4)
    with pytest.raises(InputError, match="takes no --horizon"):
        studies["continuous"][0].models["linear"].predict(X, horizon=1)


def test_validation_takes_other_names_units_and_words_for_censoring(studies):
    model = studies["survival"][0].models["cox"]
    table = followed.cohort(300, 2, competing=True).table.assign(sex="m")
    expected = qohort.validate(model, table).performance
    in_months = table.drop(columns="years").assign(months=12 * table.years)
    in_months.loc[in_months.index[in_months.status == "alive"][:40], "status"] = "lost to follow-up"
    assert_allclose(qohort.validate(model, in_months, time="months").performance, expected)
    with pytest.raises(InputError, match="seems to be in another unit"):
        qohort.validate(model, in_months.rename(columns={"months": "t"}), time="t")
    in_quarters = qohort.validate(model, table.drop(columns="years").assign(t=4 * table.years), time="t")
    assert "Check the unit of time first" in " ".join(in_quarters.verdict)
    for changed, message in (
        (table[table.years < 1.5], "past follow-up"),
        (table.replace("alive", None), "blank or unknown 'status'"),
        (table.assign(status=table.status.mask(table.index < 3, "died after withdrawn care")), "knows only"),
    ):
        with pytest.raises(InputError, match=message):
            qohort.validate(model, changed)


def test_validation_tells_when_stays_have_grown(studies, tmp_path):
    new, stays, _ = followed.stays(300, 2)
    new.assign(stay=stays * 1.5 + 2, sex="f").to_csv(tmp_path / "new.csv", index=False)
    model = studies["continuous"][1] / "out/models/hamiltonian.qohort"
    printed = " ".join(run("validate", model, tmp_path / "new.csv", "--out", tmp_path / "out").split())
    assert "Predictions are too low." in printed
    assert "they are too narrow" in printed
    rows = pd.read_csv(tmp_path / "out/predictions.csv")
    assert ((rows.prediction_low < rows.prediction) & (rows.prediction < rows.prediction_high)).all()


def test_validation_reads_a_code_as_missing_and_doubts_another_unit(studies):
    model, (new, stays, _) = studies["continuous"][0].models["linear"], followed.stays(300, 2)
    coded = qohort.validate(model, new.assign(stay=np.where(new.index < 9, 999, stays), sex="f"))
    assert (coded.results["data"]["rows"], coded.performance.estimate["rmse"] < 4) == (291, True)
    assert qohort.validate(model, new.assign(stay=24 * stays, sex="f")).verdict[0].startswith("Check the unit of stay")


def test_one_slip_in_a_measurement_is_named_and_gives_no_absurd_figure():
    study = qohort.study(X.assign(stay=np.r_[4321.5, STAYS[1:]]), "stay", models="linear", **QUICK)
    assert -0.1 < study.leaderboard.r2.item() < 0.1
    assert "'stay' has 1 value far from the rest" in " ".join(study.verdict)


def test_your_own_models_take_part():
    table = followed.cohort(300).table
    own = {"theirs": make_pipeline(StandardScaler(), CoxPHSurvivalAnalysis()), "ours": "cox-unpenalised"}
    own["piped"] = make_pipeline(StandardScaler(), qohort.ClassicalSurvival("cox-unpenalised"))
    board = qohort.study(table, "status", time="years", models=own, threshold="sensitivity=0.9", **QUICK).leaderboard
    assert np.ptp(board.auroc) < 1e-9 < np.ptp(board.brier) < 0.002
    assert board.sensitivity.between(0.8, 1).all()
    with pytest.raises(InputError, match="if no event competes"):
        qohort.study(COHORT.table, **OUTCOMES["survival"], models=own)
    ridge = qohort.study(X.assign(stay=STAYS), "stay", models=Ridge(), **QUICK).leaderboard
    assert 0.92 < ridge.interval_coverage.item() < 0.98


@each_kind
def test_an_interrupted_study_resumes_in_other_processes(kind, tmp_path):
    def stop(done, total):
        if done == 3:
            raise KeyboardInterrupt

    table, options = TABLES[kind][:200], OUTCOMES[kind] | QUICK | {"models": "hamiltonian", "drop": "score"}
    with pytest.raises(KeyboardInterrupt):
        qohort.study(table, **options, out=tmp_path / "out", progress=stop)
    counts = []
    resumed = qohort.study(table, **options | {"jobs": 2}, out=tmp_path / "out", progress=lambda n, _: counts.append(n))
    assert counts[0] >= 3
    assert resumed.results == qohort.study(table, **options).results


@each_kind
def test_select_finds_the_predictors(kind, tmp_path):
    options = {
        "size": 2,
        "method": "exhaustive",
        "resamples": 0,
        "jobs": 1,
        "drop": ["score", "centre"],
        "out": tmp_path,
    }
    assert qohort.select(TABLES[kind].round({"stay": 0}), **OUTCOMES[kind], **options).chosen == ["age", "marker"]


def test_a_site_that_joined_too_late_for_the_horizon_is_held_out_with_another():
    table = TABLES["survival"].drop(columns="score")
    is_cut = (table.centre == "west") & (table.years > 1.2)
    table = table.assign(years=table.years.mask(is_cut, 1.2), status=table.status.mask(is_cut, "alive"))
    results = qohort.study(table, **OUTCOMES["survival"], site="centre", models="cox", jobs=1).results
    assert (results["method"]["folds"], results["models"]["cox"]["auroc"]["estimate"] > 0.65) == (3, True)
    assert "auroc" not in results["models"]["cox"]["subgroups"]["centre"]["west"]


def test_a_study_of_classes_says_that_its_risks_have_no_horizon():
    table = followed.cohort(300).table.rename(columns={"years": "futime"})
    verdict = qohort.study(table, "status", models="logistic", **QUICK).verdict
    assert any(
        line.endswith("run: qohort study FILE --target status --positive relapse --time futime") for line in verdict
    )
    blanked = table.drop(columns="futime").assign(
        status=table.status.mask((table.status == "alive") & (table.futime < 2))
    )
    study = qohort.study(blanked, "status", models="logistic", **QUICK)
    assert "have no horizon" in " ".join(study.verdict)
    assert "Run the study with --time" in " ".join(qohort.validate(study.models["logistic"], blanked).verdict)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("survival", {"prevalence": 0.1}, "cannot correct a time"),
        ("survival", {"models": "svm"}, "no form of svm"),
        ("survival", {"models": Ridge()}, "predict_risk"),
        ("continuous", {"threshold": 0.2}, "Leave out --threshold"),
        ("continuous", {"models": qohort.HamiltonianClassifier()}, "must be a scikit-learn regressor"),
    ],
)
def test_what_does_not_suit_the_outcome_is_refused(kind, options, message):
    with pytest.raises(InputError, match=message):
        qohort.study(TABLES[kind], **OUTCOMES[kind], **options)
