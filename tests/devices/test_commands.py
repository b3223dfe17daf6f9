"""Devices in predict, validate and the study."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from stored_models import made_up_patients
from typer.testing import CliRunner

import qohort
from qohort import Device, InputError
from qohort.cli import app
from qohort.studies import running
from qohort.studies.fitting import Task
from qohort.studies.hardware import SHOTS, shots_needed

NEW = made_up_patients(60, 1)


def run(*arguments, answer=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=answer, catch_exceptions=False).output


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NEW.to_csv("new.csv", index=False)
    return "new.csv"


def test_predict_with_shots_gives_each_risk_its_error_and_exact_value(studied, file):
    said = run("predict", studied[1] / "chain.qohort", file, "--shots", 400, "--out", "risks.csv")
    table, model = pd.read_csv("risks.csv"), studied[0].models["chain"]
    assert "400 shots a circuit: 240 circuits, 96,000 shots" in said
    np.testing.assert_allclose(table.exact_risk, model.predict(NEW).risk, 0, 1e-12)
    np.testing.assert_allclose(table.risk, model.predict_proba(NEW, device=Device(shots=400))[:, 1], 0, 1e-12)
    assert ((table.risk - table.exact_risk) / table.sampling_error).std() == pytest.approx(1, abs=0.3)
    assert ((table.risk >= model.thresholds[1]) == (table.prediction == "dead")).all()
    assert "exact_risk" not in model.predict(NEW, device=Device())


def test_validate_on_a_backend_sets_its_figures_beside_the_exact_ones(studied, file, tmp_path):
    path = studied[1] / "hamiltonian-search.qohort"
    said = run("validate", path, file, "--backend", "aer", "--noise", 0.1, "--mitigation", "none", "--out", "out")
    results, table = json.loads((tmp_path / "out/results.json").read_text()), pd.read_csv("out/predictions.csv")
    device, died = results["device"], NEW.status == "dead"
    assert "aer (noise 0.1) with 4,096 shots a circuit, no mitigation" in said
    assert results["performance"]["auroc"]["estimate"] == pytest.approx(roc_auc_score(died, table.risk))
    assert device["exact_performance"] == qohort.validate(path, NEW).results["performance"]
    assert device["risk_error"] == pytest.approx(np.sqrt(((table.risk - table.exact_risk) ** 2).mean()))
    assert device["risk_error"] > 0.03 and "sampling_error" not in table
    assert "hamiltonian-search, exact" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize("command", ["predict", "validate"])
def test_the_commands_ask_before_a_real_device_and_refuse_classical_models(studied, file, command, tmp_path):
    with pytest.raises(InputError, match="Nothing was sent"):
        run(command, studied[1] / "chain.qohort", file, "--backend", "ibm_fez", "--shots", 64, answer="n\n")
    with pytest.raises(InputError, match="no quantum circuit"):
        run(command, studied[1] / "logistic.qohort", file, "--shots", 100)
    assert [entry.name for entry in tmp_path.iterdir()] == [file]


@pytest.mark.parametrize("command", ["predict", "validate"])
def test_the_commands_keep_to_a_minute_unless_given_more(studied, file, command):
    arguments = [command, studied[1] / "chain.qohort", file, "--backend", "ibm_fez"]
    with pytest.raises(InputError, match=r"budget is 60 seconds.*--shots \d+"):
        run(*arguments)
    said = CliRunner().invoke(app, [*map(str, arguments), "--max-seconds", "900"], input="n\n").output
    assert "seconds of billed time" in said and "stop at 900 seconds" in said


def test_a_studys_hardware_figures_are_of_held_out_rows(studied):
    study = studied[0]
    assert "hardware" not in study.results["models"]["logistic"]
    for name in "chain", "kernel", "hamiltonian-search":
        hardware = study.results["models"][name]["hardware"]
        folds = study.predictions.groupby("fold")
        held_out = np.mean([roc_auc_score(fold.outcome == "dead", fold[f"{name}_risk"]) for _, fold in folds])
        assert (hardware["rows"], hardware["exact_auroc"]) == (120, pytest.approx(held_out))
        errors = [level["risk_error"] for level in hardware["by_shots"]]
        assert errors == sorted(errors, reverse=True) and errors[2] / errors[3] == pytest.approx(10**0.5, rel=0.25)
    assert 'id="hardware"' in study.report.html and "Under the noise" not in study.report.html


def test_the_shots_that_a_study_names_buy_their_precision(studied):
    for name in "chain", "kernel":
        for need in studied[0].results["models"][name]["hardware"]["for_precision"]:
            table = studied[0].models[name].predict(NEW, device=Device(shots=need["shots_per_circuit"]))
            assert np.sqrt((table.sampling_error**2).mean()) == pytest.approx(need["risk_error"], rel=0.4)


@pytest.mark.parametrize(("precision", "shots"), [(0.5, 1), (0.05, 100), (0.01, 2500), (0.001, 250_000)])
def test_shots_follow_the_square_root_law_within_and_beyond_those_measured(precision, shots):
    assert shots_needed(0.5 / np.sqrt(SHOTS), precision) == shots


def test_a_study_on_a_backend_compares_mitigation_and_survives_a_model_that_does_not_fit():
    models = [("narrow", qohort.HamiltonianSearchClassifier(n_qubits=1)), "hamiltonian-search"]
    device, table = Device("fake_armonk", shots=2000), made_up_patients(60, 0)
    study = qohort.study(table, "status", models=models, folds=2, repeats=1, twins=False, jobs=1, device=device)
    narrow, wide = (study.results["models"][name]["hardware"] for name in ("narrow", "hamiltonian-search"))
    exact, raw, mitigated = narrow["backend"]
    assert exact["auroc"]["estimate"] == pytest.approx(study.results["models"]["narrow"]["auroc"]["estimate"])
    assert exact["risk_error"] == 0 < mitigated["risk_error"] < raw["risk_error"]
    assert raw["calibration_slope"]["estimate"] != exact["calibration_slope"]["estimate"]
    assert "needs 2 qubits" in wide["backend_error"] and wide["by_shots"]
    assert "Not run: The model needs 2 qubits" in study.report.html and "fake_armonk" in study.report.html

    fit = study.fits["narrow"].fits[Task("narrow", 0, 0)]
    np.testing.assert_equal(vars(running._load(running._dump(fit)).hardware), vars(fit.hardware))


def test_a_study_takes_shots_only_with_a_backend(file):
    with pytest.raises(InputError, match="--shots goes with --backend"):
        run("study", file, "--target", "status", "--shots", 100)
