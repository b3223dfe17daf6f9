import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.quantum_info import SparsePauliOp

from qohort.circuits import PauliSum, pauli
from qohort.engine import TooWideError
from qohort.engine.spectrum import energy_range, energy_ranges, lowest_eigenvalue


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 6))
def test_both_ways_agree_with_qiskits_matrix(seed, n_qubits, n_terms):
    rng = np.random.default_rng(seed)
    words = ["".join(rng.choice(list("IXYZ"), n_qubits)) for _ in range(8)]
    strings = [pauli(word).terms[0][1] for word in words]
    picks, coefficients = rng.integers(8, size=(3, n_terms)), rng.normal(size=(3, n_terms))
    for pick, weights, ends in zip(picks, coefficients, energy_ranges(strings, picks, coefficients).T, strict=True):
        expected = np.linalg.eigvalsh(SparsePauliOp([words[i] for i in pick], weights).to_matrix())[[0, -1]]
        hamiltonian = PauliSum(tuple(zip(weights, (strings[i] for i in pick), strict=True)))
        assert ends == pytest.approx(expected, abs=1e-10)
        assert energy_range(hamiltonian) == pytest.approx(expected, abs=1e-10)


def test_the_critical_ising_ring_has_its_known_ground_energy():
    n = 10
    ring = sum((-pauli("ZZ", q, (q + 1) % n) - pauli("X", q) for q in range(n)), PauliSum())
    assert lowest_eigenvalue(ring) == pytest.approx(-2 / np.sin(np.pi / (2 * n)))


def test_one_long_string_and_far_apart_qubits():
    assert energy_range(0.5 * pauli("XYZ" * 3)) == pytest.approx((-0.5, 0.5))
    assert energy_range(pauli("Z" * 9) + pauli("I")) == pytest.approx((0, 2))
    assert lowest_eigenvalue(3 * pauli("XZ", 5, 900) + 4 * pauli("Z", 5)) == pytest.approx(-5)
    assert energy_range(PauliSum()) == (0, 0)


def test_too_many_qubits_are_refused():
    with pytest.raises(TooWideError):
        lowest_eigenvalue(pauli("Z" * 60))
