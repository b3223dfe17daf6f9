"""The part of a study's results that is there to be drawn."""

from collections.abc import Iterable
from itertools import cycle
from typing import Literal, Self, cast

from pydantic import Field

from qohort.circuits import GATES, Circuit, Input, Operation, Weight
from qohort.models.specification import Line, ModelSpec
from qohort.runtime.records import Number, Record
from qohort.statistics.charts import Axis, CalibrationChart, Chart, RiskGroups

MOST_GATES_DRAWN = 260
_SPARE_COLOURS = ("#117733", "#aa4499", "#b8a03c", "#5b7fa6")


class Look(Record):
    colour: str
    line: Line


def looks(models: Iterable[ModelSpec]) -> dict[str, Look]:
    spare = cycle(_SPARE_COLOURS)
    return {model.name: Look(colour=model.colour or next(spare), line=model.line) for model in models}


class DrawnGate(Record):
    gate: str
    qubits: list[int]
    angle: float | None = None
    """With a `variable`, the factor on it."""
    variable: tuple[Literal["input", "weight"], int] | None = None

    @classmethod
    def of(cls, operation: Operation) -> Self:
        gate = operation.gate.name
        qubits = list(operation.qubits)
        match angle := operation.angle:
            case Input():
                return cls(gate=gate, qubits=qubits, angle=angle.scale, variable=("input", angle.index))
            case Weight():
                return cls(gate=gate, qubits=qubits, angle=angle.scale, variable=("weight", angle.index))
        return cls(gate=gate, qubits=qubits, angle=cast(float | None, angle))

    @property
    def operation(self) -> Operation:
        if self.variable is None or self.angle is None:
            return GATES[self.gate](*self.qubits, angle=self.angle)
        kind, index = self.variable
        return GATES[self.gate](*self.qubits, angle=(Input if kind == "input" else Weight)(index, self.angle))


class DrawnCircuit(Record):
    n_qubits: int
    n_gates: int
    gates: list[DrawnGate]
    """Of a long circuit, only the first."""

    @classmethod
    def of(cls, circuit: Circuit) -> Self:
        gates = [DrawnGate.of(operation) for operation in circuit.operations[:MOST_GATES_DRAWN]]
        return cls(n_qubits=circuit.n_qubits, n_gates=len(circuit.operations), gates=gates)

    @property
    def circuit(self) -> Circuit:
        return Circuit(self.n_qubits, (gate.operation for gate in self.gates))


class LossCurves(Record):
    """One member's loss in each epoch."""

    training: list[Number]
    validation: list[Number] | None
    best_epoch: int


class Workings(Record):
    """Of a quantum model, as fitted to all rows."""

    caption: str
    circuits: list[DrawnCircuit]
    members: list[LossCurves]


class EffectCurve(Record):
    feature: str
    values: list[float]
    predictions: list[float]


class Effects(Record):
    """What an additive model predicts as one feature changes and all else stays average."""

    model: str
    quantity: str
    """Such as "risk of died = 1"."""
    axis: Axis
    curves: list[EffectCurve]
    pairs: list[tuple[str, str]]


class Exhibits(Record):
    looks: dict[str, Look]
    charts: dict[str, Chart] = Field(default_factory=dict)
    calibration: dict[str, CalibrationChart] = Field(default_factory=dict)
    risk_groups: RiskGroups | None = None
    workings: dict[str, Workings] = Field(default_factory=dict)
    effects: Effects | None = None
