import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import qiskit_expectation, random_circuit, random_observable

from qohort.circuits import RY, Circuit, H, Input, PauliSum, pauli
from qohort.engine.shots import sampled_expectations, shot_bound, shot_budget
from qohort.errors import InputError

TURN = Circuit(1, [RY(0, angle=Input(0))])


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_many_shots_approach_the_exact_expectation(seed, n_qubits):
    rng = np.random.default_rng(seed)
    circuit = random_circuit(rng, n_qubits, 12)
    observables = [random_observable(rng, n_qubits) for _ in range(2)]
    weights, row = rng.normal(size=circuit.n_weights), rng.normal(size=circuit.n_inputs)
    found = sampled_expectations(circuit, observables, weights=weights, inputs=[row], shots=10**12, rng=rng)
    assert found[0] == pytest.approx([qiskit_expectation(circuit, o, weights, row) for o in observables], abs=1e-4)


def test_estimates_are_means_of_outcomes_of_one_and_minus_one():
    rng = np.random.default_rng(0)
    found = sampled_expectations(TURN, pauli("Z"), inputs=np.full((40_000, 1), np.pi / 3), shots=2, rng=rng)
    values, counts = np.unique(found, return_counts=True)
    assert values.tolist() == [-1, 0, 1]
    assert counts / len(found) == pytest.approx([1 / 16, 6 / 16, 9 / 16], abs=0.01)


def test_the_identity_and_an_eigenstate_have_no_noise():
    observables = [0.3 * pauli("I") - pauli("X"), PauliSum()]
    found = sampled_expectations(Circuit(1, [H(0)]), observables, shots=5, rng=np.random.default_rng(0))
    assert found[0] == pytest.approx([-0.7, 0])


@pytest.mark.parametrize(("coefficient", "shots"), [(-0.102438, 10_494), (-0.1041764, 10_853), (1, 10**6)])
def test_the_published_shot_budgets(coefficient, shots):
    assert shot_bound(coefficient * pauli("ZZ"), 1e-3) == shots


def test_the_identity_needs_no_shots():
    assert shot_bound(0.2171959 * pauli("II"), 1e-3) == 0


def test_a_states_own_budget_follows_its_variance():
    angles, hamiltonian = np.linspace(0, np.pi, 7), 0.5 * pauli("Z") - 2 * pauli("X") + pauli("I")
    budget = shot_budget(TURN, hamiltonian, 0.01, inputs=angles[:, None])
    assert budget == pytest.approx((0.5 * np.sin(angles) + 2 * abs(np.cos(angles))) ** 2 / 1e-4, abs=1)
    assert budget.max() <= shot_bound(hamiltonian, 0.01) == 62_500


def test_the_budget_buys_the_precision():
    hamiltonian, rng = 0.7 * pauli("Z"), np.random.default_rng(0)
    shots = int(shot_budget(TURN, hamiltonian, 0.01, inputs=[[0.6]])[0])
    found = sampled_expectations(TURN, hamiltonian, inputs=np.full((20_000, 1), 0.6), shots=shots, rng=rng)
    assert found.std() == pytest.approx(0.01, rel=0.02)


@pytest.mark.parametrize("shots", [0, -1, 2.5, 10**19])
def test_bad_shots_are_refused(shots):
    with pytest.raises(InputError, match="whole number"):
        sampled_expectations(TURN, pauli("Z"), inputs=[[0]], shots=shots, rng=np.random.default_rng(0))


@pytest.mark.parametrize("precision", [0, -1, np.nan])
def test_a_bad_precision_is_refused(precision):
    with pytest.raises(InputError, match="precision"):
        shot_bound(pauli("Z"), precision)
