"""`study.toml`: written, edited and run."""

import json
import tomllib

import numpy as np
import pandas as pd
import patients
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import qohort
from qohort import InputError

ROWS = np.arange(120)
QUICK = {"models": "hamiltonian", "repeats": 1, "twins": False, "jobs": 1}


@pytest.fixture
def table():
    clinic = patients.clinic()
    return clinic.assign(
        time=np.where(clinic.outcome == "yes", 5, 60) + ROWS % 47,
        pain=np.where(ROWS % 10, ROWS % 3 + 1, 9),
        score=ROWS * 7 % 31,
    )


@pytest.fixture
def file(table, tmp_path):
    table.to_csv(tmp_path / "clinic.csv", index=False)
    qohort.check(tmp_path / "clinic.csv", "outcome", write=tmp_path / "study.toml")
    return tmp_path / "study.toml"


def edit(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), "utf-8")
    return file


def under(file, column, lines):
    return edit(file, f"[columns.{column}]\n", f"[columns.{column}]\n{lines}\n")


def figures(folder):
    results = json.loads((folder / "results.json").read_text("utf-8"))
    return results["models"], results["data"]["sha256"], results["verdict"], (folder / "predictions.csv").read_text()


def test_it_has_the_role_type_and_codes_of_every_column(file):
    columns = tomllib.loads(file.read_text())["columns"]
    roles = {name: rule["role"] for name, rule in columns.items() if rule["role"] != "predictor"}
    assert roles == {"patient_id": "identifier", "outcome": "outcome", "time": "time"}
    assert columns["sex"] == {"role": "predictor", "type": "category", "categories": ["female", "male"]}
    assert columns["pain"]["missing"] == ["9"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"site": "site", "keep": "time", "missing": {"age": 60}, "categorical": "pain", "seed": 3},
        {"baseline": "score", "holdout": ("site", "north"), "subgroup": "sex", "threshold": 0.3, "positive": "no"},
        {"predictors": "age,marker", "group": "score", "folds": 3, "permutations": 2, "missing": 55},
    ],
)
def test_a_studys_own_file_gives_the_same_figures_from_any_folder(file, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    qohort.study("clinic.csv", "outcome", out="first", **QUICK, **options)
    monkeypatch.chdir(tmp_path / "first" / "models")
    qohort.study("../study.toml", out=tmp_path / "again", jobs=1)
    assert figures(tmp_path / "again") == figures(tmp_path / "first")
    assert (tmp_path / "again" / "study.toml").read_text() == (tmp_path / "first" / "study.toml").read_text()


def test_so_does_the_demos_and_that_of_a_study_on_a_device(tmp_path):
    device = qohort.Device("aer", shots=64, mitigation="none", seed=4)
    first = qohort.demo(out=tmp_path, predictors=["mean radius", "mean texture"], folds=2, device=device, **QUICK)
    assert qohort.study(tmp_path / "study.toml", jobs=1).results["models"] == first.results["models"]


def test_a_dataframe_and_own_models_are_asked_for_again(table, tmp_path):
    options = QUICK | {"models": [("logistic", LogisticRegression(max_iter=1000))]}
    first = qohort.study(table, "outcome", out=tmp_path, **options)
    with pytest.raises(InputError, match="--table"):
        qohort.study(tmp_path / "study.toml")
    with pytest.raises(InputError, match="holds no code"):
        qohort.study(tmp_path / "study.toml", table=table)
    assert qohort.study(tmp_path / "study.toml", table=table, **options).results["models"] == first.results["models"]


def test_roles_decide_and_options_overrule_them(file):
    edit(file, 'role = "time"', 'role = "Predictor"')
    edit(file, '[columns.age]\nrole = "predictor"', '[columns.age]\nrole = "left out"')
    assert list(qohort.check(file).cohort.excluded) == ["patient_id", "age"]
    assert "may flatter" in qohort.check(file).findings[0]
    assert list(qohort.check(file, keep="age", drop="time").cohort.excluded) == ["patient_id", "time"]
    assert list(qohort.check(file, predictors="age,sex").cohort.features) == ["age", "sex"]


def test_predictors_names_the_only_columns_and_the_audit_still_applies(table):
    named = table.rename(columns={"marker": "marker, serum"})
    assert list(qohort.check(named, "outcome", predictors="AGE, sex,time").cohort.features) == ["age", "sex"]
    assert list(qohort.check(named, "outcome", predictors=["marker, serum"]).cohort.features) == ["marker, serum"]


def test_another_target_has_its_predictors_audited_afresh(table, tmp_path):
    table.assign(male=table.sex == "male").to_csv(tmp_path / "clinic.csv", index=False)
    qohort.check(tmp_path / "clinic.csv", "outcome", write=(file := tmp_path / "study.toml"))
    assert "sex" in qohort.check(file, "male").cohort.suspects
    edit(file, 'target = "outcome"', 'target = "male"')
    edit(file, 'positive = ["yes"]', "")
    assert "sex" in qohort.check(file).cohort.suspects


def test_so_has_another_event(table, tmp_path):
    table.assign(outcome=["home", "home", "icu", "dead"] * 30, seen=(ROWS % 4 == 3) * 1).to_csv(
        path := tmp_path / "a.csv"
    )
    qohort.check(path, "outcome", positive="icu", keep="seen", write=(file := tmp_path / "study.toml"))
    assert "seen" in qohort.check(file).cohort.features
    assert "seen" in qohort.check(file, positive="dead").cohort.suspects


def test_groups_may_be_named_by_numbers(file, table):
    features = qohort.check(under(file, "score", "cuts = [10, 20]\ngroups = [1, 2, 3]")).cohort.features
    assert features.score.astype(int).tolist() == np.digitize(table.score, [0, 10, 20]).tolist()


def test_an_empty_list_of_missing_codes_keeps_the_values(file):
    assert qohort.check(edit(file, 'missing = ["9"]', "missing = []")).cohort.features.pain.max() == 9
    qohort.check(file, write=(again := file.with_name("again.toml")))
    assert qohort.check(again).cohort.features.pain.max() == 9


def test_renaming_recoding_and_cutting_reach_the_report_and_new_patients(file, table, tmp_path):
    under(file, "age", 'rename = "age band"\ncuts = [55, 65]\nlabel = "Age at <entry>"')
    under(file, "site", 'recode = { NORTH = "elsewhere", west = "elsewhere" }')
    under(file, "weight", 'unit = "kg"')
    study = qohort.study(file, out=tmp_path / "first", **QUICK)
    bands = pd.cut(table.age, [0, 55, 65, 200], right=False, labels=["under 55", "55 to under 65", "65 or more"])
    assert study.cohort.features["age band"].tolist() == bands.tolist()
    assert study.cohort.features["age band"].cat.categories.tolist() == bands.cat.categories.tolist()
    assert set(study.cohort.features.site) == set(table.site.replace(["north", "west"], "elsewhere"))
    assert "Age at &lt;entry&gt;" in study.report.html

    model = qohort.load(tmp_path / "first" / "models" / "hamiltonian.qohort")
    expected = study.models["hamiltonian"].probabilities(study.cohort.features)
    np.testing.assert_allclose(model.predict_proba(table), expected)
    np.testing.assert_allclose(model.predict_proba(table.drop(columns="age").assign(**{"age band": bands})), expected)
    with pytest.raises(InputError, match="mixes units"):
        model.predict(table.assign(weight="150 lb"))
    qohort.study(tmp_path / "first" / "study.toml", out=tmp_path / "again", jobs=1)
    assert figures(tmp_path / "again") == figures(tmp_path / "first")


def test_the_outcome_can_be_cut_from_a_measurement(table, tmp_path):
    table.to_csv(tmp_path / "clinic.csv", index=False)
    text = """file = "clinic.csv"
        positive = "high"
        [columns.score]
        role = "outcome"
        cuts = [20]
        groups = ["low", "high"]"""
    (tmp_path / "own.toml").write_text(text, "utf-8-sig")
    study = qohort.study(tmp_path / "own.toml", **QUICK)
    assert study.cohort.outcome.y.tolist() == (table.score >= 20).tolist()
    assert qohort.validate(study.models["hamiltonian"], table).results["data"]["events"] == (table.score >= 20).sum()


@pytest.fixture
def join(file, tmp_path):
    def join(labs):
        labs.to_csv(tmp_path / "labs.csv", index=False, sep=";", decimal=",")
        return edit(file, "# [[join]]", '[[join]]\nfile = "labs.csv"\non = "patient_id"\ntheir = "ID"\n#')

    return join


def test_a_join_keeps_every_patient_and_counts_what_does_not_match(join, table, tmp_path):
    labs = pd.DataFrame({"ID": table.patient_id.str.lower(), "crp": ROWS % 17 + 1.125, "age": ROWS % 5 + 0.5})
    strangers = pd.DataFrame({"ID": ["x1", "x2", "x2"], "crp": 1.5})
    study = qohort.study(join(pd.concat([labs[7:][::-1], strangers])), out=tmp_path / "first", **QUICK)
    np.testing.assert_equal(study.cohort.features.crp.tolist(), [np.nan] * 7 + labs.crp[7:].tolist())
    assert study.cohort.features.age.tolist() == table.age.tolist()
    assert "age (labs)" in study.cohort.features
    assert "labs.csv lacks 7 patients" in (verdict := " ".join(study.verdict))
    assert "Left out 3 rows of labs.csv" in verdict
    qohort.study(tmp_path / "first" / "study.toml", out=tmp_path / "again", jobs=1)
    assert figures(tmp_path / "again") == figures(tmp_path / "first")


def test_a_join_that_would_repeat_patients_says_how_many(join, table):
    with pytest.raises(InputError, match="would repeat 4 patients"):
        qohort.check(join(pd.DataFrame({"ID": [*table.patient_id, *table.patient_id[:4]], "crp": 1.5})))


def test_a_join_that_matches_nobody_is_refused(join):
    with pytest.raises(InputError, match=r"No 'patient_id' in labs\.csv"):
        qohort.check(join(pd.DataFrame({"ID": ROWS, "crp": 1.5})))


def test_a_file_of_deaths_alone_is_a_leak(join, table):
    dead = table.patient_id[table.outcome == "yes"]
    assert "ward" in qohort.check(join(pd.DataFrame({"ID": dead, "ward": np.arange(len(dead)) % 4}))).cohort.suspects


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("folds = 5", "fold = 5", "no key fold. Did you mean 'folds'"),
        ("folds = 5", "folds = 1", "folds is 1, and should be greater than or equal to 2"),
        ("folds = 5", 'folds = "many"', "folds is 'many', and should be a valid integer"),
        ("folds = 5", "folds = five", r"not valid TOML.*line 1\d"),
        ('role = "time"', 'role = "tme"', r"columns\.time\.role is 'tme', and should be 'outcome', 'predictor'"),
        ('role = "time"', 'rol = "time"', r"no key columns\.time\.rol\. Did you mean 'role'"),
        ('role = "time"', "seed = 1", r"columns\.time\.seed is in the wrong place"),
        ('role = "time"', 'role = "outcome"', r'columns\.time\.role is "outcome", as is'),
        ('role = "time"', "cuts = [3, 2]", r"columns\.time: cuts must rise"),
        ('role = "time"', 'cuts = [3]\ngroups = ["a"]', r"columns\.time: groups needs"),
        ('role = "time"', 'rename = "age"', r"columns\.time\.rename: another column"),
        ("[columns.age]", "[columns.ages]", r"columns\.ages\]\. Did you mean 'age'"),
        ("[columns.sex]", '[columns.sex]\nrecode = { mal = "m" }', r"columns\.sex\.recode: .* Did you mean 'male'"),
        ("[columns.sex]", "[columns.sex]\ncuts = [1]", r"columns\.sex\.cuts: 'sex' holds words"),
        ('type = "category"', 'type = "number"', r'columns\.sex\.type: .* Write type = "category"'),
        ("clinic.csv", "gone.csv", "file is 'gone.csv', which is not there"),
        ("# [[join]]", '[[join]]\nfile = "clinic.csv"\n#', r"join\.1\.on is missing"),
        ('threshold = "balanced"', 'threshold = "high"', "threshold takes balanced"),
    ],
)
def test_a_mistake_gets_its_key_and_the_fix(file, old, new, message):
    with pytest.raises(InputError, match=message):
        qohort.study(edit(file, old, new), **QUICK)


def test_an_edited_file_is_not_overwritten_unasked(file, table):
    with pytest.raises(InputError, match="may hold your edits"):
        qohort.check(table, "outcome", write=file)
    with pytest.raises(InputError, match=r"ends in \.toml"):
        qohort.check(table, "outcome", write=file.with_name("clinic.csv"), overwrite=True)


def test_it_holds_no_patients_values(table, tmp_path):
    visits = table.loc[table.index.repeat(3)].assign(pulse=np.arange(360) % 41)
    visits["who"] = ["Secret" + "".join(chr(97 + int(digit)) for digit in str(n)) for n in visits.index]
    visits["job"] = np.where(visits.index == 0, "secret agent", np.where(visits.index % 2, "clerk", "farmer"))
    visits["weight"] += 0.000777
    qohort.check(visits, "outcome", keep="patient_id", write=tmp_path / "study.toml")
    text = (tmp_path / "study.toml").read_text().lower()
    assert "clerk" in text
    assert [secret for secret in ("secret", "777", table.patient_id[5].lower()) if secret in text] == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.text("a é.\"'\\#=[]\n😀", min_size=1, max_size=8))
def test_any_name_and_category_stay_text(table, tmp_path, odd):
    named = table.rename(columns={"age": f"x{odd}"}).assign(sex=np.where(ROWS % 2, f"b{odd}", "c"))
    first = qohort.check(named, "outcome", write=tmp_path / "study.toml", overwrite=True)
    assert qohort.check(tmp_path / "study.toml", table=named).cohort.sha256 == first.cohort.sha256
