"""A study's models, from its folder to new patients."""

import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from stored_models import made_up_patients
from typer.testing import CliRunner

import qohort
from qohort import InputError
from qohort.cli import app

TRAINING, NEW = made_up_patients(150, 0), made_up_patients(200, 1)


def quick_study(table, target="status", models=("logistic",), **options):
    return qohort.study(table, target, models=models, folds=2, repeats=1, jobs=1, **options)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return quick_study(TRAINING, models=["logistic", "svm", GaussianNB()], out=folder), folder


@pytest.fixture(scope="module")
def path(saved):
    return saved[1] / "models" / "logistic.qohort"


@pytest.fixture(scope="module")
def model(path):
    return qohort.load(path)


def test_a_study_says_which_models_it_did_not_save(saved, tmp_path):
    study, folder = saved
    assert [file.name for file in (folder / "models").iterdir()] == ["logistic.qohort"]
    assert json.loads((folder / "results.json").read_text())["unsaved"] == study.unsaved
    assert "--save-patient-rows" in study.unsaved["svm"] and "qohort's own" in study.unsaved["GaussianNB"]
    with pytest.raises(InputError, match="already exists"):
        study.save(folder)

    study.save(tmp_path, save_patient_rows=True)
    assert list(study.unsaved) == ["GaussianNB"]
    loaded = qohort.load(tmp_path / "models" / "svm.qohort")
    np.testing.assert_allclose(loaded.predict_proba(NEW), study.models["svm"].predict_proba(NEW), 0, 1e-12)


def test_a_new_process_gives_the_same_risks_from_a_raw_file(saved, path, tmp_path):
    NEW.iloc[:, ::-1].rename(columns=str.upper).to_csv(tmp_path / "new.txt", sep=";", decimal=",", index=False)
    subprocess.run([sys.executable, "-m", "qohort", "predict", path, "new.txt"], cwd=tmp_path, check=True)
    written = pd.read_csv(tmp_path / "qohort-predictions.csv", dtype={"MRN": str})
    expected = saved[0].models["logistic"].predict(NEW)
    np.testing.assert_allclose(written.risk, expected.risk, rtol=0, atol=1e-12)
    assert list(written) == ["row", "MRN", "risk", "prediction", "positive", "out_of_range", "imputed"]
    assert (written.MRN.tolist(), set(written.positive)) == (NEW.MRN.tolist(), {"dead"})
    assert ((written.risk >= (TRAINING.status == "dead").mean()) == (written.prediction == "dead")).all()


def test_one_row_scores_as_it_does_among_many_and_keeps_its_index(model):
    alone = model.predict(NEW[4:5])
    assert (alone.index.tolist(), alone.imputed.tolist()) == ([4], ["marker"])
    assert alone.risk[4] == pytest.approx(model.predict_proba(NEW)[4, 1], abs=1e-12)


def test_odd_rows_are_scored_flagged_and_told(model):
    odd = NEW[:4].assign(age=[600, 6, 92, -1], ward=["east", "attic", None, "west"])
    with pytest.warns(UserWarning) as told:
        table = model.predict(odd, missing={"age": -1})
    assert table.out_of_range.tolist() == ["age", "age", "", ""]
    assert table.imputed.tolist() == ["", "ward", "ward", "age"]
    assert table.risk.between(0, 1).all()
    assert [str(warning.message)[:17] for warning in told] == ["'ward' has 1 cell", "'age' is outside "]


def test_predict_overwrites_nothing(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NEW.to_csv("new.csv", index=False)
    assert "status = dead" in run("predict", path, "new.csv")
    assert "qohort-predictions-2.csv" in run("predict", path, "new.csv")
    refusals = {"qohort-predictions.csv": "already exists", "risks.xlsx": "ends in .csv"}
    for out, message in refusals.items():
        with pytest.raises(InputError, match=message):
            qohort.predict(path, "new.csv", out=out)
    with pytest.raises(InputError, match="is an input"):
        qohort.predict(path, "new.csv", out="./new.csv", overwrite=True)
    with pytest.raises(InputError, match="lacks: 'ward'"):
        qohort.predict(path, NEW.drop(columns="ward"), out="risks.csv")
    assert len(list(tmp_path.iterdir())) == 3


def test_a_bare_estimator_is_not_taken_for_a_study_model(model, tmp_path):
    with pytest.raises(InputError, match="bare ClassicalClassifier"):
        qohort.predict(qohort.save(model.estimator, tmp_path / "bare.qohort"), NEW)


def test_nothing_in_the_file_singles_out_a_patient(tmp_path):
    table = TRAINING.assign(ward=["leprosy", "plague", "plague", *TRAINING.ward[3:]], MRN="P" + TRAINING.MRN)
    model = quick_study(table, keep="MRN").models["logistic"]
    with zipfile.ZipFile(qohort.save(model, tmp_path / "model.qohort")) as archive:
        document, *arrays = (archive.read(name) for name in archive.namelist())
    assert b"north" in document
    assert not any(word.encode() in document for word in ["leprosy", "plague", *table.MRN])
    assert max(np.load(io.BytesIO(array)).size for array in arrays) < len(table)
    with pytest.warns(UserWarning, match="rare or absent"):
        assert model.predict(table).imputed[:4].tolist() == ["MRN; ward"] * 3 + ["MRN"]


def test_a_kept_identifier_that_repeats_is_saved_only_on_request(tmp_path):
    table = TRAINING.assign(MRN=[f"P{number // 5:03}" for number in range(150)])
    with pytest.raises(InputError, match="identifiers"):
        qohort.save(
            quick_study(table.assign(row_id=range(150)), keep="MRN", patient="row_id").models["logistic"],
            tmp_path / "model.qohort",
        )


def test_validation_reports_performance_and_differences(model, tmp_path):
    shifted = NEW.assign(age=NEW.age + 20, died=NEW.status.mask(NEW.index < 3)).drop(columns="status")
    result = qohort.validate(model, shifted, target="died", out=tmp_path)
    results, risks = json.loads((tmp_path / "results.json").read_text()), model.predict(shifted).risk
    auroc = results["performance"]["auroc"]
    assert auroc["low"] < auroc["estimate"] < auroc["high"]
    assert auroc["estimate"] == pytest.approx(roc_auc_score(NEW.status[3:] == "dead", risks[3:]))
    assert (results["data"]["rows"], results["data"]["rows_without_outcome"]) == (197, 3)
    assert result.differences.column[0] == "age"
    assert result.differences.standardised_difference[0] == pytest.approx(20 / NEW.age.std(), abs=0.25)
    page = (tmp_path / "report.html").read_text()
    assert "risks are too high" in page and "differs markedly from training in age." in page
    assert NEW.MRN[10] not in page
    assert pd.read_csv(tmp_path / "predictions.csv").outcome.tolist() == NEW.status[3:].tolist()


def test_validation_knows_its_training_table_and_needs_two_outcomes(model):
    assert "validate nothing" in qohort.validate(model, TRAINING[::-1]).verdict[0]
    assert "validate nothing" not in qohort.validate(model, NEW[:150]).verdict[0]
    with pytest.raises(InputError, match="Every row has status = dead"):
        qohort.validate(model, NEW[NEW.status == "dead"])


def test_several_classes_even_if_a_cohort_lacks_one():
    model = quick_study(TRAINING, "ward").models["logistic"]
    table = model.predict(NEW)
    np.testing.assert_allclose(table[["risk_east", "risk_north", "risk_west"]].sum(axis=1), 1)
    assert table.risk.tolist() == [row[f"risk_{row.prediction}"] for _, row in table.iterrows()]
    assert qohort.validate(model, NEW).performance.notna().all(axis=None)
    assert "No row is west" in qohort.validate(model, NEW[NEW.ward != "west"]).report.html


def test_names_and_labels_that_look_like_markup_or_formulas_stay_text(tmp_path):
    label, column = "=1+<b>x</b>", "<script>[bold]age"
    table = TRAINING.rename(columns={"age": column}).replace({"dead": label}).assign(MRN="@" + TRAINING.MRN)
    table.to_csv(file := tmp_path / "table.csv", index=False)
    assert column in run("check", file, "--target", "status", "--positive", label)
    quick_study(file, positive=label, out=tmp_path / "study")
    assert label in run("validate", tmp_path / "study/models/logistic.qohort", file, "--out", tmp_path / "other")
    for folder in (tmp_path / "study", tmp_path / "other"):
        page = (folder / "report.html").read_text()
        assert "&lt;script&gt;" in page and "<script>" not in page and "<b>x" not in page
        cells = pd.read_csv(folder / "predictions.csv", dtype=str).fillna("").stack()
        assert f"'{label}" in set(cells) and not cells.str.match("[=@]").any()
