"""What a model asks of a device, before it is compiled for any."""

from dataclasses import dataclass

from qohort.circuits import Circuit
from qohort.devices.recipes import rounds_of, runs_of
from qohort.devices.settings import circuits_a_row
from qohort.models.recipe import Recipe


@dataclass(frozen=True)
class Resources:
    """The first three are the most of any one circuit."""

    qubits: int
    depth: int
    two_qubit_gates: int
    circuits_per_patient: int
    """Each measurement setting counts as a circuit."""
    rounds: int


def depth(circuit: Circuit) -> int:
    levels = [0] * circuit.n_qubits
    for operation in circuit.operations:
        level = 1 + max(levels[qubit] for qubit in operation.qubits)
        for qubit in operation.qubits:
            levels[qubit] = level
    return max(levels)


def resources_of(recipe: Recipe) -> Resources:
    circuits = [run.circuit for run in runs_of(recipe)]
    return Resources(
        max(circuit.n_qubits for circuit in circuits),
        max(map(depth, circuits)),
        max(len(circuit.coupled_pairs) for circuit in circuits),
        circuits_a_row(runs_of(recipe)),
        len(rounds_of(recipe)),
    )
