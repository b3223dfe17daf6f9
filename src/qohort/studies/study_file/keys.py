"""What a study file may hold. Its keys are the options of `qohort study`."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BeforeValidator, Field, StrictBool, StrictInt

from qohort.tables.rules import ColumnRule, Join, Keys, Value, Values

DEMO = "(demo)"
"""In place of a file: the table of `qohort demo`."""


class SimulatedDevice(Keys):
    backend: str
    shots: StrictInt | None = None
    mitigation: str | None = None
    noise: float | None = None
    seed: StrictInt = 0
    layout: list[int] | None = None
    optimization_level: StrictInt = 2


class StudyFile(Keys):
    file: str | None = None
    sheet: Value | None = None
    encoding: str | None = None
    target: Value | None = None
    positive: Values = []
    time: Values = []
    horizon: float | None = None
    competing: Values = []
    audited_for: Values = []
    """The target, and then its positive values and any time."""
    missing: Values = []
    models: Annotated[list[str], BeforeValidator(lambda v: v.split(",") if isinstance(v, str) else v)] | None = None
    folds: StrictInt = Field(default=5, ge=2)
    repeats: StrictInt = Field(default=3, ge=1)
    seed: StrictInt = Field(default=0, ge=0)
    threshold: Value = "balanced"
    subgroup: Values = []
    baseline: Value | None = None
    holdout: tuple[Value, Value] | None = None
    permutations: StrictInt = Field(default=0, ge=0)
    prevalence: float | None = None
    twins: StrictBool = True
    device: SimulatedDevice | None = None
    join: list[Join] = []
    columns: dict[str, ColumnRule] = {}


def event_of(positive: Iterable[object], time: Iterable[object]) -> list[str]:
    """What follows the target in `audited_for`."""
    return [*map(str, positive), *(f"by {name}" for name in time)]
