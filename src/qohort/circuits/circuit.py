"""An immutable circuit: the one description that simulation, gradients and drawings derive from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from qohort.circuits.angles import Input, Variable, Weight
from qohort.circuits.drawing import draw_picture, draw_text
from qohort.circuits.gates import Operation
from qohort.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, init=False, repr=False)
class Circuit:
    """Operations applied in order to `n_qubits` qubits that start in |0…0>."""

    n_qubits: int
    operations: tuple[Operation, ...]

    def __init__(self, n_qubits: int, operations: Iterable[Operation] = ()) -> None:
        object.__setattr__(self, "n_qubits", n_qubits)
        object.__setattr__(self, "operations", tuple(operations))
        if n_qubits < 1:
            raise InputError(f"A circuit needs at least one qubit, not {n_qubits}.")
        for operation in self.operations:
            if max(operation.qubits) >= n_qubits:
                raise InputError(
                    f"{operation.gate.name} on {operation.qubits} does not fit qubits 0 to {n_qubits - 1}."
                )

    @cached_property
    def n_weights(self) -> int:
        return self._count(Weight)

    @cached_property
    def n_inputs(self) -> int:
        return self._count(Input)

    @property
    def coupled_pairs(self) -> tuple[tuple[int, ...], ...]:
        """The qubits of each two-qubit gate."""
        return tuple(operation.qubits for operation in self.operations if len(operation.qubits) == 2)

    def _count(self, kind: type[Variable]) -> int:
        return max((op.angle.index + 1 for op in self.operations if isinstance(op.angle, kind)), default=0)

    def __add__(self, other: Circuit) -> Circuit:
        """This circuit and then `other`. Weights and inputs with the same index are shared."""
        return Circuit(max(self.n_qubits, other.n_qubits), self.operations + other.operations)

    def then(self, other: Circuit) -> Circuit:
        """This circuit and then `other`, whose weights are renumbered to follow these. Inputs are shared."""

        def renumbered(op: Operation) -> Operation:
            if isinstance(op.angle, Weight):
                return replace(op, angle=Weight(op.angle.index + self.n_weights, op.angle.scale))
            return op

        return self + Circuit(other.n_qubits, map(renumbered, other.operations))

    def on(self, qubits: Sequence[int]) -> Circuit:
        """The circuit with its qubit i moved to `qubits[i]`."""
        if not len(qubits) == len(set(qubits)) == self.n_qubits:
            raise InputError(f"This circuit needs {self.n_qubits} different qubits, not {list(qubits)}.")
        moved = (replace(op, qubits=tuple(qubits[q] for q in op.qubits)) for op in self.operations)
        return Circuit(max(qubits) + 1, moved)

    def inverse(self) -> Circuit:
        return Circuit(self.n_qubits, (op.inverse() for op in reversed(self.operations)))

    def without_entanglement(self) -> Circuit:
        """Only the one-qubit gates: the control that shows what entanglement adds."""
        return Circuit(self.n_qubits, (op for op in self.operations if len(op.qubits) == 1))

    def plot(self) -> Figure:
        """The circuit as a picture. `print(circuit)` draws it as text."""
        return draw_picture(self.n_qubits, self.operations)

    def __str__(self) -> str:
        return draw_text(self.n_qubits, self.operations)

    def __repr__(self) -> str:
        return (
            f"<Circuit: {self.n_qubits} qubits, {len(self.operations)} gates, "
            f"{self.n_weights} weights, {self.n_inputs} inputs>"
        )
