import tracemalloc

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from qohort.circuits import CNOT, GATES, RX, RY, Circuit, H, Input, Weight, pauli
from qohort.circuits.templates import angle_encoding, strong_layer
from qohort.engine import TooWideError, expectations, gradients, states
from qohort.errors import InputError

EXACT = {"atol": 1e-10, "rtol": 0}
seeds = st.integers(0, 2**32 - 1)


def problem(seed, n_qubits, n_rows, n_gates=None):
    rng = np.random.default_rng(seed)
    circuit = oracles.random_circuit(rng, n_qubits, 10 + 6 * n_qubits if n_gates is None else n_gates)
    if n_gates is None:  # off every axis, or most Pauli strings on a wide circuit would be zero
        circuit += Circuit(n_qubits, [gate(q, angle=rng.uniform(0.5, 1)) for q in range(n_qubits) for gate in (RX, RY)])
    observables = [oracles.random_observable(rng, n_qubits) for _ in range(2)]
    weights, rows = rng.uniform(-7, 7, circuit.n_weights), rng.uniform(-7, 7, (n_rows, circuit.n_inputs))
    return circuit, observables, weights, rows


@pytest.mark.parametrize("oracle", [oracles.pennylane_state, oracles.qiskit_state])
@pytest.mark.parametrize("n_qubits", range(1, 11))
def test_states_match_global_phase_included(oracle, n_qubits):
    circuit, _, weights, rows = problem(n_qubits, n_qubits, n_rows=11 - n_qubits)
    expected = [oracle(circuit, weights, row) for row in rows]
    assert_allclose(states(circuit, weights=weights, inputs=rows), expected, **EXACT)


@pytest.mark.parametrize("n_qubits", range(1, 11))
def test_expectations_match_both_oracles(n_qubits):
    circuit, observables, weights, rows = problem(100 + n_qubits, n_qubits, n_rows=3)
    ours = expectations(circuit, observables, weights=weights, inputs=rows)
    for observable, column in zip(observables, ours.T, strict=True):
        pennylane = oracles.pennylane_expectation(circuit, observable)
        assert_allclose(column, [pennylane(weights, row) for row in rows], **EXACT)
        qiskit = [oracles.qiskit_expectation(circuit, observable, weights, row) for row in rows]
        assert_allclose(column, qiskit, **EXACT)


@pytest.mark.parametrize("oracle", [oracles.pennylane_gradient, oracles.qiskit_gradient])
@pytest.mark.parametrize("n_qubits", range(1, 11))
def test_gradients_match(oracle, n_qubits):
    circuit, (first, second), weights, rows = problem(200 + n_qubits, n_qubits, n_rows=2)
    slopes = np.array([[0.7, -1.3], [2.0, 0.4]])
    theirs = [
        oracle(circuit, a * first + b * second, weights, row) for (a, b), row in zip(slopes.tolist(), rows, strict=True)
    ]
    ours = gradients(circuit, [first, second], weights=weights, inputs=rows, slopes=slopes)
    assert np.abs(ours.weights).max() > 1e-3
    assert_allclose(ours.weights, sum(by_weights for by_weights, _ in theirs), **EXACT)
    assert_allclose(ours.inputs, [by_inputs for _, by_inputs in theirs], **EXACT)


@given(seeds, st.integers(1, 4), st.integers(0, 25))
def test_short_circuits_match_qiskit(seed, n_qubits, n_gates):
    circuit, (observable, _), weights, (row,) = problem(seed, n_qubits, 1, n_gates)
    ours = gradients(circuit, observable, weights=weights, inputs=[row])
    by_weights, by_inputs = oracles.qiskit_gradient(circuit, observable, weights, row)
    state = oracles.qiskit_state(circuit, weights, row)
    assert_allclose(states(circuit, weights=weights, inputs=[row]), [state], **EXACT)
    assert_allclose(ours.weights, by_weights, **EXACT)
    assert_allclose(ours.inputs, [by_inputs], **EXACT)


@pytest.mark.parametrize("n_rows", [*range(1, 18), 63, 64, 65])
def test_a_batch_is_its_rows_one_by_one(n_rows):
    circuit, observables, weights, rows = problem(3, 3, n_rows)
    batch = gradients(circuit, observables, weights=weights, inputs=rows)
    singles = [gradients(circuit, observables, weights=weights, inputs=[row]) for row in rows]
    assert_array_equal(batch.values, np.vstack([single.values for single in singles]))
    assert_array_equal(batch.inputs, np.vstack([single.inputs for single in singles]))
    assert_allclose(batch.weights, sum(single.weights for single in singles), atol=1e-12)


def test_no_rows_give_no_rows():
    circuit, observables, weights, rows = problem(3, 3, 0)
    result = gradients(circuit, observables, weights=weights, inputs=rows)
    assert result.values.shape == (0, 2)
    assert not result.weights.any()


@given(seeds, st.integers(1, 6))
def test_a_circuit_and_its_inverse_cancel(seed, n_qubits):
    circuit, _, weights, rows = problem(seed, n_qubits, 3)
    ours = states(circuit + circuit.inverse(), weights=weights, inputs=rows)
    assert_allclose(ours, np.eye(2**n_qubits)[[0, 0, 0]], atol=1e-12)


@pytest.mark.parametrize("largest", [1e-9, 1, 50, 1e4, 1e6, 1e15])
def test_angles_of_any_size_follow_the_closed_form(largest):
    angles = np.random.default_rng(0).uniform(-largest, largest, (500, 1))
    angles[:9, 0] = np.pi * np.arange(-4, 5)
    ours = states(angle_encoding(1), inputs=angles)
    assert_allclose(ours, np.hstack([np.cos(angles / 2), np.sin(angles / 2)]), atol=2e-15, rtol=0)


def test_a_bell_state_needs_no_inputs():
    bell = Circuit(2, [H(0), CNOT(0, 1)])
    assert_allclose(expectations(bell, [pauli(s) for s in ("XX", "YY", "ZZ", "ZI")]), [[1, -1, 1, 0]], atol=1e-15)


def test_the_oracles_know_every_gate():
    assert set(oracles.PENNYLANE_GATES) == set(GATES)


def test_inputs_may_be_of_any_type_and_layout():
    rows = np.arange(12).reshape(3, 4).T[:, :2]
    frozen = rows.astype(np.float32)
    frozen.flags.writeable = False
    for form in (rows, frozen, rows.tolist()):
        assert_allclose(expectations(angle_encoding(2), pauli("ZZ"), inputs=form)[:, 0], np.cos(rows).prod(1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": [1.0], "inputs": [[np.nan]]}, "inputs must be finite"),
        ({"weights": [np.inf], "inputs": [[1.0]]}, "weights must be finite"),
        ({"weights": [1.0, 2.0], "inputs": [[1.0]]}, r"weights need shape \(1,\)"),
        ({"weights": [1.0], "inputs": [1.0]}, r"inputs need shape \(rows, 1\)"),
        ({"weights": [1.0]}, "inputs need shape"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        expectations(Circuit(1, [RX(0, angle=Input(0)), RY(0, angle=Weight(0))]), pauli("Z"), **arguments)


def test_an_observable_must_fit_the_circuit():
    with pytest.raises(InputError, match="does not fit"):
        expectations(Circuit(2), pauli("Z", 2))


@pytest.mark.parametrize(("n_qubits", "size"), [(40, "128.0 TiB"), (70, r"10\^23 bytes"), (2000, r"10\^604")])
def test_a_circuit_too_wide_is_refused_with_its_size(n_qubits, size):
    with pytest.raises(TooWideError, match=f"{n_qubits} qubits would need .*{size}"):
        expectations(Circuit(n_qubits, [H(0)]), pauli("Z"))


def test_too_many_states_are_refused():
    with pytest.raises(TooWideError, match="TiB"):
        states(angle_encoding(20), inputs=np.zeros((100_000, 20)))


def test_memory_beyond_the_results_does_not_grow_with_the_rows():
    circuit = angle_encoding(6) + strong_layer(6)

    def overhead(n_rows):
        rows, slopes = np.ones((n_rows, 6)), np.ones((n_rows, 1))
        tracemalloc.start()
        result = gradients(circuit, pauli("Z"), weights=np.ones(18), inputs=rows, slopes=slopes)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - result.values.nbytes - result.inputs.nbytes

    overhead(1)
    assert overhead(100_000) < overhead(100) + 10_000
