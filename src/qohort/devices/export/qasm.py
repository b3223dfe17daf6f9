"""OpenQASM 3, written without any other library."""

import numpy as np

from qohort.circuits import RZZ, Circuit, Input, Operation
from qohort.devices.export.binding import angles_of


def input_names(circuit: Circuit) -> list[str]:
    """Padded with zeros, because Qiskit orders parameters by name and would put x10 before x2."""
    return [f"x{index:0{len(str(circuit.n_inputs - 1))}}" for index in range(circuit.n_inputs)]


def qasm(circuit: Circuit, weights: np.ndarray) -> str:
    """It prepares the state and measures nothing, as an estimator wants it."""
    names = input_names(circuit)

    def line(operation: Operation) -> str:
        if isinstance(angle := operation.angle, Input):
            argument = f"({names[angle.index]})" if angle.scale == 1 else f"({angle.scale} * {names[angle.index]})"
        else:
            argument = "".join(f"({float(number)!r})" for number in angles_of(operation, weights, ()))
        return f"{operation.gate.name}{argument} {', '.join(f'q[{qubit}]' for qubit in operation.qubits)};"

    standard = (part for op in circuit.operations for part in (op.expand() if op.gate is RZZ else [op]))
    header = ["OPENQASM 3.0;", 'include "stdgates.inc";', *(f"input float[64] {name};" for name in names)]
    return "\n".join([*header, f"qubit[{circuit.n_qubits}] q;", *map(line, standard), ""])
