"""One block of rows through a circuit, and back by the adjoint method (Jones and Gacon, 2020)."""

import numpy as np

from qohort.engine.kernels.jit import inline, kernel
from qohort.engine.kernels.lanes import Pack, add_to, clear, load, parity, splat, store
from qohort.engine.kernels.layout import Program, Record, Workspace
from qohort.engine.kernels.quaternions import conjugate, load_pair, multiply, store_pair
from qohort.engine.kernels.rotors import fuse, gather_slopes, make_rotors, share_torque


@inline
def _pair(k: int, flip: int, mask: int) -> tuple[int, int]:
    """Where the k-th pair of amplitudes keeps its |0> and its |1>."""
    either = k + (k & -(flip & -flip))  # k, with a 0 inserted at the lowest bit of flip
    zero = either ^ (flip & -parity(either & mask))
    return zero, zero ^ flip


@inline
def _pauli_image(state: np.ndarray, p: int, term: Record) -> tuple[Pack, Pack]:
    """Amplitude p of the term applied to the state, in the state's own (real, -imaginary) form."""
    source = p ^ term.flip
    a, b = load(state, 2 * source), load(state, 2 * source + 1)
    sign = -1.0 if parity(source & term.mask) else 1.0
    return (a * term.real + b * term.imag) * sign, (b * term.real - a * term.imag) * sign


@kernel
def run_circuit(stage: Record, program: Program, work: Workspace) -> None:
    state = work.states[stage.state :]
    make_rotors(program.row_turns[stage.first_turn : stage.end_turn], work.tape, work.rotors)
    clear(state, 1, 2 * stage.size)
    store(state, 0, 1.0)
    for gate in program.gates[stage.first_gate : stage.end_gate]:
        rotor, flip, mask = fuse(gate, program.factors, work.rotors), gate.flip, gate.mask
        for k in range(gate.size >> 1):
            zero, one = _pair(k, flip, mask)
            store_pair(state, zero, one, multiply(rotor, load_pair(state, zero, one)))

    clear(work.tape, stage.target, stage.target + stage.width)
    for term in program.terms[stage.first_term : stage.end_term]:
        mean = splat(0.0)
        for p in range(stage.size):
            a, b = _pauli_image(state, p, term)
            mean = mean + (a * load(state, 2 * p) + b * load(state, 2 * p + 1))
        add_to(work.tape, term.target, mean)


@kernel
def reverse_circuit(stage: Record, program: Program, work: Workspace) -> None:
    """Undoes the gates on the state and its adjoint. A gate's torque is their overlap just after it."""
    state, adjoint = work.states[stage.state :], work.adjoint
    clear(adjoint, 0, 2 * stage.size)
    for term in program.terms[stage.first_term : stage.end_term]:
        slope = load(work.slopes, term.target)
        for p in range(stage.size):
            a, b = _pauli_image(state, p, term)
            add_to(adjoint, 2 * p, slope * a)
            add_to(adjoint, 2 * p + 1, slope * b)

    for index in range(stage.end_gate - 1, stage.first_learning_gate - 1, -1):
        gate = program.gates[index]
        undo, flip, mask = conjugate(fuse(gate, program.factors, work.rotors)), gate.flip, gate.mask
        x = y = z = splat(0.0)
        for k in range(gate.size >> 1):
            zero, one = _pair(k, flip, mask)
            psi, lam = load_pair(state, zero, one), load_pair(adjoint, zero, one)
            _, dx, dy, dz = multiply(lam, conjugate(psi))
            x, y, z = x + dx, y + dy, z + dz
            store_pair(state, zero, one, multiply(undo, psi))
            store_pair(adjoint, zero, one, multiply(undo, lam))
        share_torque(gate, (x, y, z), program.factors, work.rotors, work.torques)
    if stage.passes_back:
        gather_slopes(program.row_turns[stage.first_turn : stage.end_turn], work.torques, work.slopes)
