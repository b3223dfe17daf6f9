"""Shots on qohort's own engine."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import qiskit_expectation, random_circuit, random_observable
from qiskit.quantum_info import SparsePauliOp
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import qohort
from qohort import Device, InputError
from qohort.circuits import CNOT, RY, Circuit, Input, pauli
from qohort.devices.recipes import recipe_of
from qohort.devices.resources import resources_of
from qohort.devices.sampling import sampled
from qohort.models.recipe import CircuitRun

ONE_INPUT = np.array([[0]])


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_many_shots_approach_qiskits_expectations(seed, n_qubits):
    rng = np.random.default_rng(seed)
    circuit = Circuit(1, [RY(0, angle=Input(2))]) + random_circuit(rng, n_qubits, 12)
    observables = tuple(random_observable(rng, n_qubits) for _ in range(3))
    weights, row = rng.normal(size=circuit.n_weights), rng.normal(size=3)
    (found,) = sampled([CircuitRun(circuit, observables, np.array([[0, 1, 2]]), weights)], row[None], 10**12, rng)
    assert found[0] == pytest.approx([qiskit_expectation(circuit, o, weights, row) for o in observables], abs=1e-4)


def test_strings_of_one_setting_share_their_shots():
    bell = Circuit(2, [RY(0, angle=Input(0)), CNOT(0, 1)])
    run = CircuitRun(bell, (pauli("Z", 0), pauli("Z", 1)), ONE_INPUT)
    (found,) = sampled([run], np.full((20_000, 1), 1.0), 50, np.random.default_rng(0))
    np.testing.assert_allclose(found[:, 0], found[:, 1], atol=1e-12)
    assert found[:, 0].std() == pytest.approx(np.sin(1) / np.sqrt(50), rel=0.02)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_model_converges_on_its_exact_risks(fitted, name, n_classes, rows):
    model = fitted(name, n_classes)
    np.testing.assert_allclose(Device(shots=10**14).predict_proba(model, rows), model.predict_proba(rows), 0, 1e-4)


def test_the_sampling_error_is_the_size_of_the_real_error(fitted, name, rows):
    run = Device(shots=500).run(fitted(name), rows)
    np.testing.assert_allclose(run.exact, fitted(name).predict_proba(rows), 0, 1e-12)
    assert np.sqrt(np.mean(((run.probabilities - run.exact) / run.errors) ** 2)) == pytest.approx(1, abs=0.2)


def test_float32_rows_work_with_shots(fitted, name, rows):
    model, single = fitted(name), rows[:20].astype(np.float32)
    found = Device(shots=10**10).predict_proba(model, single)
    np.testing.assert_allclose(found.sum(axis=1), 1, 0, 1e-12)
    np.testing.assert_allclose(found, model.predict_proba(rows[:20]), 0, 2e-3)


def test_the_seed_fixes_the_shots(fitted, rows):
    first, again, other = (Device(shots=100, seed=s).predict_proba(fitted("qcnn"), rows) for s in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_a_pipeline_runs_its_last_step_on_the_device(rows):
    model = make_pipeline(StandardScaler(), qohort.HamiltonianClassifier()).fit(rows, rows[:, 0] > rows[:, 3])
    np.testing.assert_allclose(Device(shots=10**14).predict_proba(model, rows), model.predict_proba(rows), 0, 1e-4)


def test_resources_are_those_that_qiskit_counts(fitted, name):
    found, circuits = resources_of(recipe_of(fitted(name))), qohort.to_qiskit(fitted(name))
    assert found.qubits == max(circuit.num_qubits for circuit, _ in circuits)
    assert found.depth == max(circuit.depth() for circuit, _ in circuits)
    assert found.two_qubit_gates == max(circuit.num_nonlocal_gates() for circuit, _ in circuits)
    if "kernel" not in name and name != "hamiltonian":  # the others run a circuit once a patient
        groups = (SparsePauliOp.sum(each).paulis.group_qubit_wise_commuting() for _, each in circuits)
        assert found.circuits_per_patient == sum(map(len, groups))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shots": 0}, "whole number"),
        ({"shots": 2.5}, "whole number"),
        ({"shots": 10**19}, "whole number"),
        ({"seed": None}, "whole number"),
        ({"shots": 10, "mitigation": "zne"}, "--backend"),
        ({"backend": "aer", "mitigation": "zen"}, "Did you mean 'zne'"),
        ({"backend": "fake_manila", "noise": 0.1}, "--backend aer"),
        ({"backend": "aer", "noise": float("nan")}, "error rate"),
        ({"shots": 1000, "max_shots": 1000}, "budget is 1,000"),
        ({"backend": "fake_manilla"}, "Did you mean 'fake_manila'"),
        ({"backend": "fake_armonk"}, "needs 4 qubits"),
        ({"backend": "fake_manila", "layout": [0, 1, 2, 9]}, "from 0 to 4"),
        ({"backend": "fake_manila", "mitigation": "pec"}, "only on real devices"),
        ({"backend": "aer", "shots": 10**9}, "up to 10,000,000"),
        ({"backend": object()}, "V2 estimator"),
    ],
)
def test_bad_choices_are_refused(fitted, rows, options, message):
    with pytest.raises(InputError, match=message):
        Device(**options).predict_proba(fitted("qcnn"), rows[:2])


def test_gaps_and_wrong_widths_are_refused_as_by_the_model(fitted, rows):
    for bad in rows[:, :3], np.full((1, 4), np.nan):
        with pytest.raises(ValueError, match=r"features|NaN"):
            Device(shots=10).predict_proba(fitted("qcnn"), bad)
