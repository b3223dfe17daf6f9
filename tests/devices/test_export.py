"""Exports are followed as their README says, by Qiskit and with none of qohort's code."""

import json
import subprocess
import sys
from itertools import combinations

import followed
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import qiskit_state, random_circuit, random_observable
from qiskit import qasm3
from qiskit.quantum_info import SparsePauliOp, Statevector
from scipy.special import log_expit, softmax
from stored_models import made_up_patients

import qohort
from qohort import InputError
from qohort.circuits import CNOT, RY, Circuit, Input, X
from qohort.devices.export.pennylane_objects import qnode
from qohort.devices.export.qasm import input_names, qasm
from qohort.devices.export.qiskit_objects import qiskit_circuit, qiskit_observable
from qohort.devices.recipes import recipe_of, runs_of
from qohort.engine import expectations
from qohort.models.recipe import CircuitRun


def measure(run, x, circuits):
    circuit = circuits[run["file"]]
    assert [parameter.name for parameter in circuit.parameters] == run["inputs"]
    for line in run["reads"]:
        state = Statevector(circuit.assign_parameters(x[line]))
        for terms in run["observables"]:
            yield state.expectation_value(SparsePauliOp.from_sparse_list(terms, circuit.num_qubits)).real


def take(s, x, circuits):
    return np.array(
        {
            "warp": lambda: [np.interp(*each) for each in zip(x, s["knots"], s["levels"], strict=True)],
            "columns": lambda: x[s["numbers"]],
            "projection": lambda: x @ s["matrix"] + s["offset"],
            "pair_products": lambda: [*x, *((s["centre"] - a) * (s["centre"] - b) for a, b in combinations(x, 2))],
            "beside": lambda: np.concatenate([take(part, x, circuits) for part in s["steps"]]),
            "append": lambda: [*x, *s["values"]],
            "scale": lambda: s["factor"] * x,
            "at_least": lambda: np.maximum(x, s["floor"]),
            "circuits": lambda: [value for run in s["runs"] for value in measure(run, x, circuits)],
            "likeness": lambda: np.exp(-s["rate"] * ((x - s["landmarks"]) ** 2).sum(axis=1)),
            "products": lambda: x.reshape(-1, s["size"]).prod(axis=1),
            "calibration": lambda: x * s["slope"] + s["offsets"],
            "class_scores": lambda: [0, x[0]] if len(x) == 1 else log_expit(x),
        }[s["kind"]]()
    )


def follow_export(folder, rows, ending=softmax):
    steps, guide = json.loads((folder / "model.json").read_text())["steps"], (folder / "README.md").read_text()
    circuits = {f"circuits/{file.name}": qasm3.load(file) for file in (folder / "circuits").iterdir()}
    assert all(f"| `{step['kind']}` |" in guide for step in steps)
    for x in rows:
        for step in steps:
            x = take(step, np.array(x, float), circuits)
        yield ending(x)


@pytest.mark.parametrize("model", [qohort.HamiltonianSurvival(), qohort.QCNNSurvival(n_members=1, max_epochs=20)])
def test_the_guide_gives_the_risks_of_competing_events(model, tmp_path):
    X, y, _ = followed.cohort(300, competing=True)
    qohort.export(model.fit(X, y), tmp_path)
    hazards = json.loads((tmp_path / "model.json").read_text())["hazards"]

    def risk(scores):
        free, total = 1.0, 0.0
        for h in np.exp(scores) * np.diff(hazards["cumulative"], prepend=0).T[:21]:
            total += free * (1 - np.exp(-h.sum())) * h[0] / (h.sum() or 1)
            free *= np.exp(-h.sum())
        return total

    expected = model.predict_risk(X[:2], hazards["times"][20])[:, 0]
    np.testing.assert_allclose(list(follow_export(tmp_path, X[:2].to_numpy(), risk)), expected, 0, 1e-9)


def test_the_guide_gives_a_regressors_interval(tmp_path):
    X, y, _ = followed.stays(200)
    qohort.export(model := qohort.MultiVQCRegressor(n_members=1, max_epochs=20).fit(X, y), tmp_path)
    own = json.loads((tmp_path / "model.json").read_text())["interval"]

    def high(scores):
        prediction = max(scores[0], own["floor"])
        return prediction + own["above"] * max(
            own["least_spread"], own["spread_at_zero"] + own["spread_slope"] * prediction
        )

    np.testing.assert_allclose(
        list(follow_export(tmp_path, X[:2].to_numpy(), high)), model.predict_interval(X[:2])[:, 1]
    )


@pytest.mark.parametrize("n_classes", [2, 3])
def test_qiskit_reproduces_every_model_from_its_export(fitted, name, n_classes, rows, tmp_path):
    model, new = fitted(name, n_classes), np.vstack([rows[:2], 5 * rows[2]])
    qohort.export(model, tmp_path, save_patient_rows=True)
    np.testing.assert_allclose(list(follow_export(tmp_path, new)), model.predict_proba(new), 0, 1e-9)
    assert np.ptp(model.predict_proba(rows)[:, 1]) > 0.02


def test_the_hamiltonian_under_test_has_an_entangled_pair(fitted):
    assert fitted("hamiltonian").interactions() == [("x1", "x3")]


def test_a_studys_export_starts_from_the_raw_table(studied, tmp_path):
    table = made_up_patients(6, 5).assign(ward=["east", "north", "west", None, "annex", "east"])
    qohort.export(studied[1] / "chain.qohort", tmp_path)
    document = json.loads((tmp_path / "model.json").read_text())
    known = {column["name"]: column["categories"] for column in document["columns"]}

    def number(row, column, fill, category):
        value = row[column]
        if fill is None:
            return pd.isna(value)
        if category is not None:
            return value == category if value in known[column] else fill
        return fill if pd.isna(value) else {"yes": 1, "no": 0}.get(value, value)

    numbers = [[number(row, **feature) for feature in document["features"]] for _, row in table.iterrows()]
    risks = np.array(list(follow_export(tmp_path, numbers)))[:, 1]
    with pytest.warns(UserWarning, match="ward"):
        expected = studied[0].models["chain"].predict(table)
    np.testing.assert_allclose(risks, expected.risk, 0, 1e-9)
    assert [document["labels"][int(r >= document["thresholds"][1])] for r in risks] == expected.prediction.tolist()


def test_gates_stay_on_their_qubits_beside_an_idle_one():
    circuit = Circuit(4, [X(3), RY(2, angle=Input(0)), CNOT(2, 0)])
    state = Statevector(qasm3.loads(qasm(circuit, ())).assign_parameters([1.0]))
    assert state.probabilities_dict() == pytest.approx({"1000": np.cos(0.5) ** 2, "1101": np.sin(0.5) ** 2}, abs=1e-9)


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_any_circuit_keeps_its_state_and_expectations_in_every_form(seed, n_qubits):
    rng = np.random.default_rng(seed)
    circuit, observable = random_circuit(rng, n_qubits, 10), random_observable(rng, n_qubits)
    weights, row = rng.normal(size=circuit.n_weights), rng.normal(size=circuit.n_inputs)
    loaded, built = qasm3.loads(qasm(circuit, weights)), qiskit_circuit(circuit, weights)
    by_name = dict(zip(input_names(circuit), row, strict=True))
    written = Statevector(loaded.assign_parameters([by_name[p.name] for p in loaded.parameters]))
    np.testing.assert_allclose(written.reverse_qargs().data, qiskit_state(circuit, weights, row), 0, 1e-9)

    ours = expectations(circuit, observable, weights=weights, inputs=[row])[0, 0]
    state = Statevector(built.assign_parameters([row[p.index] for p in built.parameters]))
    assert state.expectation_value(qiskit_observable(observable, n_qubits)) == pytest.approx(ours, abs=1e-9)
    assert qnode(CircuitRun(circuit, (observable,), None, weights), "default.qubit")(row)[0] == pytest.approx(
        ours, abs=1e-9
    )


def test_every_model_gives_qiskit_and_pennylane_objects(fitted, name):
    model = fitted(name)
    forms = zip(runs_of(recipe_of(model)), qohort.to_qiskit(model), qohort.to_pennylane(model), strict=True)
    for run, (circuit, observables), node in forms:
        inputs = np.random.default_rng(0).normal(size=(2, run.circuit.n_inputs))
        ours = expectations(run.circuit, run.observables, weights=run.weights, inputs=inputs)
        state = Statevector(circuit.assign_parameters(inputs[0]))
        np.testing.assert_allclose([state.expectation_value(each) for each in observables], ours[0], 0, 1e-9)
        np.testing.assert_allclose(np.transpose(node(inputs)), ours, 0, 1e-9)


@pytest.mark.parametrize("kernel", ["projected kernel", "fidelity kernel"])
def test_landmarks_are_written_only_on_request(fitted, kernel, tmp_path):
    with pytest.raises(InputError, match="--save-patient-rows"):
        qohort.export(fitted(kernel), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_what_has_no_circuits_is_refused(studied, tmp_path):
    with pytest.raises(InputError, match="no quantum circuit"):
        qohort.export(studied[1] / "logistic.qohort", tmp_path)
    with pytest.raises(ValueError, match="Call its fit"):
        qohort.to_qiskit(qohort.QCNNClassifier())


def test_column_names_stay_out_of_the_circuits_and_the_guide(rows, tmp_path):
    table = pd.DataFrame(rows).add_prefix("*/ reset q; <b>")
    qohort.export(qohort.HamiltonianClassifier().fit(table, rows[:, 0] > 0), tmp_path)
    holding = [file.name for file in tmp_path.rglob("*.*") if "reset q" in file.read_text()]
    assert holding == ["model.json"]


CORE_ONLY = """
import sys
sys.modules.update(dict.fromkeys(["qiskit", "qiskit_aer", "qiskit_ibm_runtime", "pennylane"]))
import qohort
from qohort.cli import app
model, table = sys.argv[1:]
app(["export", model], standalone_mode=False)
app(["predict", model, table, "--shots", "100"], standalone_mode=False)
on_a_fake = lambda model: qohort.predict(model, table, device=qohort.Device("fake_manila"))
for needs_extra in qohort.to_qiskit, qohort.to_pennylane, on_a_fake:
    try:
        needs_extra(model)
    except qohort.InputError as error:
        print(error)
"""


def test_the_core_exports_and_samples_alone_and_names_the_missing_extra(studied, tmp_path):
    made_up_patients(5, 1).to_csv(tmp_path / "new.csv", index=False)
    command = [sys.executable, "-c", CORE_ONLY, studied[1] / "chain.qohort", "new.csv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.count('pip install ".[devices]"') == 3
    assert len(list((tmp_path / "qohort-export" / "circuits").iterdir())) == 4
    assert pd.read_csv(tmp_path / "qohort-predictions.csv").sampling_error.min() > 0
