"""A gate's angle is a constant, a trained weight, or an input that differs from row to row."""

import math
from dataclasses import dataclass, replace
from numbers import Integral
from typing import ClassVar, Self

from qohort.errors import InputError


@dataclass(frozen=True, slots=True)
class Variable:
    """`scale` times entry `index` of a vector that is given when the circuit runs."""

    index: int
    scale: float = 1.0
    symbol: ClassVar[str]

    def __post_init__(self) -> None:
        if not isinstance(self.index, Integral) or self.index < 0 or not math.isfinite(self.scale):
            raise InputError(f"{self!r} needs a whole index from 0 up and a finite scale.")

    def __mul__(self, factor: float) -> Self:
        return replace(self, scale=self.scale * factor)

    __rmul__ = __mul__

    def __neg__(self) -> Self:
        return self * -1.0

    def __str__(self) -> str:
        factor = {1.0: "", -1.0: "-"}.get(self.scale, f"{self.scale:.3g}")
        return f"{factor}{self.symbol}{self.index}"


class Weight(Variable):
    """An angle that all rows share and training changes."""

    __slots__ = ()
    symbol = "w"


class Input(Variable):
    """An angle read from each row."""

    __slots__ = ()
    symbol = "x"


Angle = float | Variable
