"""The options of a `Device`, checked."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

from qohort.engine.shots import MAX_SHOTS
from qohort.errors import InputError, require_whole, suggestion
from qohort.runtime.outputs import AnyPath
from qohort.runtime.workers import Progress

MITIGATIONS = {
    "none": "no mitigation",
    "readout": "readout correction",
    "zne": "readout correction and zero-noise extrapolation",
    "pec": "readout correction and probabilistic error cancellation",
}
_WHOLE_NUMBERS = {
    "shots": (1, MAX_SHOTS),
    "seed": (0, None),
    "max_shots": (1, None),
    "job_size": (1, None),
    "optimization_level": (0, 3),
}


@dataclass(frozen=True, eq=False)
class DeviceOptions:
    backend: Any = None
    _: KW_ONLY
    shots: int | None = None
    mitigation: str | None = None
    noise: float | None = None
    seed: int = 0
    max_shots: int | None = None
    max_seconds: float | None = None
    yes: bool = False
    consent: Callable[[str], bool] | None = None
    layout: Sequence[int] | None = None
    optimization_level: int = 2
    job_size: int = 1000
    checkpoint: AnyPath | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        for name, (least, most) in _WHOLE_NUMBERS.items():
            value = getattr(self, name)
            if value is not None or not name.endswith("shots"):
                object.__setattr__(self, name, require_whole(name, value, least, most))
        if self.max_seconds is not None:
            if not (isinstance(self.max_seconds, Real) and 1 <= self.max_seconds < math.inf):
                raise InputError(f"max_seconds takes a number of seconds from 1 up, not {self.max_seconds!r}.")
            object.__setattr__(self, "max_seconds", float(self.max_seconds))
        if self.mitigation is not None and self.mitigation not in MITIGATIONS:
            advice = suggestion(str(self.mitigation), MITIGATIONS)
            raise InputError(f"There is no mitigation {self.mitigation!r}. {advice}")
        if self.backend is None and (self.mitigation not in (None, "none") or self.layout is not None):
            raise InputError("Mitigation and a layout are for a device. Add one, such as --backend fake_manila.")
        if self.noise is not None and self.backend != "aer":
            raise InputError("--noise goes with --backend aer. Other backends have their own noise.")
        if self.noise is not None and not (isinstance(self.noise, Real) and 0 <= self.noise <= 0.25):
            raise InputError(f"--noise takes an error rate from 0 to 0.25, not {self.noise!r}.")
