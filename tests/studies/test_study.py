import json

import numpy as np
import pandas as pd
import patients
import pytest
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline as resampling_pipeline
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import qohort
from qohort import InputError
from qohort.selection.swarms import METHODS
from qohort.studies.fitting import Task, run_task

TABLE = patients.clinic()


def study(table=TABLE, **options):
    return qohort.study(table, "outcome", **{"models": ["hamiltonian"], "repeats": 1, "jobs": 1} | options)


class Spy(ClassifierMixin, BaseEstimator):
    """Remembers the rows that it was fitted to, by their marker, and refuses to score one of them."""

    seen = []  # noqa: RUF012

    def fit(self, X, y):
        self.known_, self.classes_ = set(X.marker), np.unique(y)
        self.seen.append(X)
        return self

    def predict_proba(self, X):
        assert self.known_.isdisjoint(X.marker)
        return np.full((len(X), 2), 0.5)


class Broken(GaussianNB):
    def fit(self, X, y):
        raise ValueError(f"no good\n{X}")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("study") / "out"
    study(models=["multi-vqc", "logistic"], repeats=2, out=out)
    return out


def test_a_study_writes_its_files_and_nothing_else(folder):
    assert {path.name for path in folder.iterdir()} == {
        "report.html",
        "results.json",
        "study.toml",
        "predictions.csv",
        "models",
        "figures",
        ".written.json",
    }
    data = json.loads((folder / "results.json").read_text())["data"]
    assert (data["rows"], data["events"], data["positive"]) == (120, (TABLE.outcome == "yes").sum(), "yes")
    assert data["features"] == ["age", "marker", "weight", "sex", "site"]
    assert list(data["excluded"]) == ["patient_id"]


def test_the_auroc_and_its_interval_follow_from_the_predictions(folder):
    predictions, results = pd.read_csv(folder / "predictions.csv"), json.loads((folder / "results.json").read_text())
    assert (predictions.outcome == TABLE.outcome[predictions.row - 1].to_numpy()).all()
    assert predictions.groupby("repeat").row.nunique().tolist() == [120, 120]
    for name, model in results["models"].items():
        folds = [roc_auc_score(f.outcome, f[f"{name}_risk"]) for _, f in predictions.groupby(["repeat", "fold"])]
        half = stats.t.ppf(0.975, 9) * np.sqrt((1 / 10 + 1 / 4) * np.var(folds, ddof=1))
        mean = np.mean(folds)
        assert model["auroc"] == pytest.approx({"estimate": mean, "low": mean - half, "high": min(mean + half, 1)})
        assert mean > 0.75


def test_results_do_not_depend_on_jobs_or_on_the_other_models_but_do_on_the_seed():
    alone, together = study(models=["multi-vqc"]), study(models=["hamiltonian", "multi-vqc"], jobs=2)
    assert alone.results["models"]["multi-vqc"] == together.results["models"]["multi-vqc"]
    assert not alone.predictions.equals(study(models=["multi-vqc"], seed=1).predictions)


def test_test_rows_reach_neither_the_model_nor_its_imputation():
    Spy.seen.clear()
    table = TABLE.drop_duplicates("marker")
    assert study(table, models=[Spy()]).results["models"]["Spy"]["status"] == "finished"
    assert len(Spy.seen) == 6
    for X in Spy.seen:
        gaps = X["weight is missing"] == 1
        known = np.sort(X.weight[~gaps])
        start = round((len(known) - 5) / 2)
        assert X.weight[gaps].to_numpy() == pytest.approx(known[start : start + 5].mean())


def test_resampling_draws_on_training_rows_only():
    Spy.seen.clear()
    model = resampling_pipeline(RandomOverSampler(), Spy())
    result = study(TABLE.drop_duplicates("marker"), models=[("resampled", model)])
    assert result.results["models"]["resampled"]["status"] == "finished"
    assert [X.marker.duplicated().any() for X in Spy.seen] == [True] * 6
    assert result.predictions.row.is_unique


def test_a_column_may_be_empty_in_the_training_rows_of_a_fold():
    held = study().design.folds[0] == 0
    table = TABLE.assign(ferritin=np.where(held, TABLE.weight * 3.1, np.nan), ward=TABLE.site.where(held))
    result = study(table, models=["hamiltonian", "multi-vqc", "logistic"])
    assert {"ferritin", "ward"} <= set(result.results["data"]["features"])
    assert (result.design.folds[0] == 0).tolist() == held.tolist()
    assert (result.leaderboard.auroc > 0.7).all()


def test_every_optimiser_and_search_repeats_in_worker_processes_and_counts_its_progress():
    qcnn = qohort.QCNNClassifier("zz", 2, max_epochs=2, n_members=1)
    models = {name: clone(qcnn).set_params(optimizer=name) for name in ("adam", "cobyla")}
    for method in METHODS:
        models[method] = qohort.SelectingClassifier(qohort.SwarmSelector(qcnn, method, 2, max_subsets=8), qcnn)
    counts, options = [], {"models": models, "folds": 2, "twins": False}
    spread = study(jobs=2, progress=lambda done, total: counts.append((done, total)), **options)
    assert set(spread.leaderboard.status) == {"finished"}
    assert spread.results == study(**options).results
    assert counts == [(done, 18) for done in range(19)]


def test_a_test_rows_outcome_changes_nothing_about_its_own_fold():
    design = study(models=["hamiltonian"], threshold="sensitivity=0.8").design
    before = run_task(design, Task("hamiltonian", 0, 0))
    design.development.outcome.y[design.folds[0] == 0] ^= 1
    after = run_task(design, Task("hamiltonian", 0, 0))
    assert (before.predictions == after.predictions).all()
    assert (before.thresholds == after.thresholds).all()


def test_repeated_visits_do_not_inflate_the_result():
    rng = np.random.default_rng(0)
    visits = pd.DataFrame(np.repeat(rng.normal(size=(60, 4)), 4, axis=0) + rng.normal(0, 0.01, (240, 4))).add_prefix(
        "x"
    )
    visits["outcome"] = np.repeat(rng.integers(2, size=60), 4)
    by_row, by_patient = (
        study(table, models=[KNeighborsClassifier(1)]).leaderboard.auroc.item()
        for table in (visits, visits.assign(patient=np.repeat(np.arange(60), 4)))
    )
    assert by_row > 0.95
    assert by_patient < 0.65


def test_on_noise_every_model_is_at_chance_and_the_verdict_says_so():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(200, 500))).add_prefix("x").assign(outcome=rng.integers(2, size=200))
    result = study(noise, models=["qcnn", "hamiltonian", "hamiltonian-search", "logistic"], twins=False)
    assert ((result.leaderboard.auroc_low < 0.5) & (result.leaderboard.auroc < 0.62)).all()
    assert result.verdict[0].startswith("No model did clearly better than chance.")
    assert sum(result.results["models"]["qcnn"]["selection"]["share_of_folds"].values()) == pytest.approx(6)


def test_entanglement_is_credited_where_it_helps():
    X, y = patients.interacting(300)
    result = study(pd.DataFrame(X).add_prefix("x").assign(outcome=y), models=["hamiltonian", "logistic"])
    assert "hamiltonian beat the best classical model, logistic" in result.verdict[1]
    assert "not a quantum advantage" in result.verdict[1]
    assert "entanglement helped hamiltonian" in result.verdict[2]
    assert set(list(result.results["models"]["hamiltonian"]["importance"])[:2]) == {"x1", "x3"}


def test_a_model_that_joined_no_pair_is_no_evidence_about_entanglement():
    result = study(TABLE[["age", "outcome"]], models=["hamiltonian", "kernel"])
    assert result.results["models"]["hamiltonian"]["entangled_folds"] == 0
    assert result.results["entanglement"] == []
    assert "hamiltonian used no entanglement in any fold" in " ".join(result.verdict)
    assert "Entanglement made no" not in " ".join(result.verdict)


def test_only_the_verdicts_comparisons_are_made():
    guessing = [qohort.ModelSpec(kind, DummyClassifier(), kind) for kind in ("quantum", "classical")]
    tests = study(models=[*guessing, ("mine", GaussianNB()), ("other", DummyClassifier())]).comparisons
    assert tests["first"].tolist() == ["mine", "mine", "mine", "quantum"]
    assert tests["second"].tolist() == ["quantum", "classical", "other", "classical"]


def test_a_model_that_fails_is_reported_and_the_others_finish(tmp_path):
    result = study(models=["hamiltonian", ("mine", Broken())], out=tmp_path)
    assert result.leaderboard.status.to_dict() == {"hamiltonian": "finished", "mine": "failed"}
    assert result.verdict[-1] == "mine failed: ValueError: no good"
    assert "Failed: ValueError: no good" in (tmp_path / "report.html").read_text()
    assert "No model finished." in study(models=[Broken()]).report.html


@pytest.mark.parametrize(("events", "folds"), [(5, 2), (7, 3), (10, 5)])
def test_few_events_give_fewer_folds(events, folds):
    result = study(TABLE.assign(outcome=np.isin(np.arange(120), np.arange(events) * 11)))
    assert result.results["method"]["folds"] == folds


def test_the_threshold_follows_its_rule():
    table = patients.clinic(600)
    balanced, costly, sensitive = (
        study(table, threshold=rule, twins=False).results["models"]["hamiltonian"]
        for rule in ("balanced", "cost=9", "sensitivity=0.95")
    )
    assert balanced["thresholds"][1] == pytest.approx((table.outcome == "yes").mean())
    assert costly["thresholds"][1] == pytest.approx(0.1)
    assert balanced["sensitivity"]["estimate"] < 0.85
    assert sensitive["sensitivity"]["estimate"] == pytest.approx(0.95, abs=0.025)


def test_the_report_flags_a_model_that_only_guesses():
    page = study(models=["hamiltonian", DummyClassifier()], threshold=0.9).report.html
    assert "Not clearly better than chance:</b> DummyClassifier." in page
    assert "DummyClassifier is never right about one of the outcomes" in page


def test_subgroups_have_their_own_rows_figures():
    result = study(subgroup=["sex", "age"], drop="sex")
    subgroups, predictions = result.results["models"]["hamiltonian"]["subgroups"], result.predictions
    women = predictions[(TABLE.sex == "female").to_numpy()]
    assert subgroups["sex"]["female"]["rows"] == len(women)
    assert subgroups["sex"]["female"]["auroc"]["estimate"] == pytest.approx(
        roc_auc_score(women.outcome, women.hamiltonian_risk)
    )
    assert sum(band["rows"] for band in subgroups["age"].values()) == 120
    assert "By sex" in result.report.html


def test_a_baseline_score_is_compared_with_and_kept_out_of_the_models():
    result = study(baseline="Marker")
    assert "marker" not in result.results["data"]["features"] + result.models["hamiltonian"].columns
    folds = result.predictions.assign(marker=TABLE.marker).groupby("fold")
    alone = np.mean([roc_auc_score(fold.outcome, fold.marker) for _, fold in folds])
    assert result.results["baseline"]["auroc"]["estimate"] == pytest.approx(alone)
    assert "Against the existing score" in result.report.html
    assert "marker" in study(baseline="marker", keep="marker").results["data"]["features"]


def test_a_holdout_is_scored_once_by_a_model_that_saw_none_of_its_patients():
    table = TABLE.assign(family=np.where(np.arange(120) < 20, np.arange(120) // 2, np.arange(120)))
    north = table[table.site == "north"]
    related = (table.family.isin(north.family) & (table.site != "north")).sum()
    result = study(table, holdout=("site", "North"), group="family")
    data = result.results["data"]
    assert related > 0
    assert (data["holdout"]["rows"], data["rows"]) == (len(north), 120 - len(north) - related)
    risk = result.models["hamiltonian"].predict_proba(north)[:, 1]
    assert result.results["models"]["hamiltonian"]["holdout"]["auroc"]["estimate"] == pytest.approx(
        roc_auc_score(north.outcome, risk)
    )
    assert "The final test" in result.report.html


def test_a_year_can_be_held_out_by_a_date_or_a_number():
    dated = TABLE.assign(seen=pd.date_range("2020-01-01", periods=120, freq="10D"))
    for table in (dated, dated.assign(seen=dated.seen.dt.year)):
        assert (
            study(table, holdout=("seen", 2022)).results["data"]["holdout"]["rows"]
            == (dated.seen.dt.year == 2022).sum()
        )


def test_the_permutation_test_tells_signal_from_noise():
    shuffled = TABLE.assign(outcome=np.random.default_rng(0).permutation(TABLE.outcome))
    real, null = (
        study(t, models=[GaussianNB()], permutations=19).results["permutation_test"] for t in (TABLE, shuffled)
    )
    assert real["best"] == real["models"]["GaussianNB"] == 0.05
    assert null["best"] > 0.1


def test_three_classes():
    grades = pd.qcut(TABLE.marker * TABLE.age + np.random.default_rng(0).normal(0, 30, 120), 3, ["low", "mid", "high"])
    result = study(TABLE.assign(outcome=grades), models=["hamiltonian", "multi-vqc"], subgroup="sex")
    risks = result.predictions.filter(like="hamiltonian_risk")
    assert risks.shape[1] == 3
    np.testing.assert_allclose(risks.sum(axis=1), 1)
    assert (result.leaderboard.auroc > 0.65).all()
    assert "each set against the rest" in result.report.html


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["multivqc"]}, "Did you mean 'multi-vqc'"),
        ({"models": []}, "at least one model"),
        ({"models": [GaussianNB(), GaussianNB()]}, "different name"),
        ({"models": [("../up", GaussianNB())]}, "cannot name a model"),
        ({"models": [GaussianNB]}, "must be a scikit-learn classifier"),
        ({"folds": 1}, "--folds takes"),
        ({"repeats": 10**8}, "--repeats takes a whole number from 1 to 1,000"),
        ({"permutations": 10**9}, "--permutations takes a whole number from 0 to 10,000"),
        ({"prevalence": 2}, "--prevalence takes a share"),
        ({"prevalence": 0.1, "table": TABLE.assign(outcome=TABLE.site)}, "two classes"),
        ({"jobs": 0}, "--jobs takes"),
        ({"holdout": ("site", "east")}, "No row has site = east"),
        ({"subgroup": "patient_id"}, "too many for --subgroup"),
        ({"subgroup": "sexx"}, "Did you mean 'sex'"),
        ({"baseline": "markr"}, "Did you mean 'marker'"),
        ({"table": TABLE.assign(outcome=np.arange(120) < 4)}, "Only 4 row"),
        ({"table": TABLE.assign(outcome=TABLE.site == "north"), "group": "site"}, "one group"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mistakes_are_named_and_leave_nothing_behind(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        study(out=tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_a_few_sites_give_one_repeat_and_figures_of_their_own():
    result = study(group="site", subgroup="site", repeats=3)
    assert (result.results["method"]["folds"], result.results["method"]["repeats"]) == (3, 1)
    north = result.results["models"]["hamiltonian"]["subgroups"]["site"]["north"]["auroc"]
    assert north["high"] - north["low"] > 0.1
    assert "too few events or groups for 5 folds and 3 repeats" in result.report.html


def test_grouping_by_site_still_keeps_each_patient_in_one_fold():
    moved = TABLE.assign(
        site=np.arange(120) // 4, patient_id=[f"P{(row + 1) // 2 if row % 8 else row + 500}" for row in range(120)]
    )
    folds = study(moved, group="site").predictions.fold
    assert folds.groupby(moved.site).nunique().max() == folds.groupby(moved.patient_id).nunique().max() == 1


def test_one_slip_of_the_pen_does_not_ruin_logistic_regression():
    slipped = TABLE.copy()
    slipped.loc[TABLE.index[TABLE.outcome == "no"][0], "age"] = 1957
    clean, dirty = (
        study(table.drop(columns="marker"), models="logistic").leaderboard.auroc.item() for table in (TABLE, slipped)
    )
    assert dirty > clean - 0.05


def test_a_baseline_with_gaps_is_judged_where_it_is_known():
    table = TABLE.assign(score=(np.log(TABLE.marker) + TABLE.age / 18).where(np.arange(120) % 3 > 0))
    result = study(table, baseline="score")
    folds = result.predictions.assign(score=table.score).dropna().groupby("fold")
    baseline = result.results["baseline"]
    assert baseline["rows"] == 80
    assert baseline["auroc"]["estimate"] == pytest.approx(
        np.mean([roc_auc_score(f.outcome, f.score) for _, f in folds])
    )
    ours = np.mean([roc_auc_score(fold.outcome, fold.hamiltonian_risk) for _, fold in folds])
    assert baseline["comparisons"][0]["first_auroc"]["estimate"] == pytest.approx(ours)
    assert "could not be compared" in " ".join(study(table.assign(score=table.score[:9]), baseline="score").verdict)


def test_the_final_tests_outcomes_do_not_sway_the_audit():
    copy = np.where(TABLE.site == "north", np.arange(120) % 2, TABLE.outcome == "yes")
    excluded = study(TABLE.assign(dx=copy), holdout=("site", "north")).results["data"]["excluded"]
    assert "copy of the outcome" in excluded["dx"]
    assert excluded["site"] == "it picks the final test"


def test_subgroups_count_every_row_and_name_no_small_ward():
    table = TABLE.assign(ward=np.where(np.arange(120) < 3, "private", TABLE.site), bmi=TABLE.weight.fillna(999) / 3)
    result = study(table, subgroup=["ward", "bmi"], missing={"bmi": [333]}, drop="ward")
    subgroups = result.results["models"]["hamiltonian"]["subgroups"]
    assert subgroups["ward"]["(rare values)"] == {"rows": 3, "events": None}
    assert subgroups["bmi"]["(missing)"]["rows"] == TABLE.weight.isna().sum()
    assert "private" not in result.report.html


def test_the_cohort_table_withholds_what_rests_on_a_few_patients():
    table = TABLE.assign(outcome=np.arange(120) < 6, rare=np.arange(120) % 20 == 0)
    lines = {line["column"]: line["cells"] for line in study(table).results["cohort"]}
    assert lines["age"][0]["median"] == TABLE.age.median()
    assert lines["age"][2] == lines["rare"][2] == {}


def test_a_quantum_model_in_a_pipeline_is_still_quantum():
    piped = make_pipeline(qohort.SkewCorrector(), qohort.HamiltonianClassifier())
    X, y = patients.interacting(300)
    result = study(pd.DataFrame(X).add_prefix("x").assign(outcome=y), models=[("piped", piped)])
    assert result.leaderboard.kind.item() == "quantum"
    assert "Did entanglement help?" in result.report.html


def test_subgroups_and_a_final_test_need_no_other_column_to_be_readable():
    messy = TABLE.assign(dose=[f"{n} {'mg' if n % 2 else 'ml'}" for n in range(50, 170)], seen="03/04/2021")
    options = {"subgroup": "sex", "holdout": ("site", "north")}
    assert study(messy, drop="dose", **options).results["models"] == study(**options).results["models"]
