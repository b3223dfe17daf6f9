"""Observables: real sums of Pauli strings."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from numbers import Integral

from qohort.errors import InputError

PauliString = tuple[tuple[int, str], ...]
"""(qubit, letter) for each factor that is not the identity, by qubit."""


@dataclass(frozen=True, slots=True)
class PauliSum:
    """Made with `pauli` and arithmetic: `0.5 * pauli("ZZ") - pauli("X", 3)`."""

    terms: tuple[tuple[float, PauliString], ...] = ()

    def __post_init__(self) -> None:
        if not all(math.isfinite(coefficient) for coefficient, _ in self.terms):
            raise InputError("The coefficients of a Pauli sum must be finite.")

    @property
    def n_qubits(self) -> int:
        """The least number of qubits that it can be measured on."""
        return max((qubit + 1 for _, string in self.terms for qubit, _ in string), default=0)

    def __add__(self, other: PauliSum) -> PauliSum:
        totals: dict[PauliString, float] = defaultdict(float)
        for coefficient, string in self.terms + other.terms:
            totals[string] += coefficient
        return PauliSum(tuple((total, string) for string, total in totals.items() if total))

    def __mul__(self, factor: float) -> PauliSum:
        return PauliSum(tuple((float(factor) * coefficient, string) for coefficient, string in self.terms))

    __rmul__ = __mul__

    def __neg__(self) -> PauliSum:
        return self * -1.0

    def __sub__(self, other: PauliSum) -> PauliSum:
        return self + -other

    def __str__(self) -> str:
        terms = (
            f"{coefficient:g} {' '.join(f'{letter}{qubit}' for qubit, letter in string) or 'I'}"
            for coefficient, string in self.terms
        )
        return " + ".join(terms).replace("+ -", "- ") or "0"


def pauli(letters: str, *qubits: int) -> PauliSum:
    """One Pauli string. `pauli("XIZ")` starts at qubit 0, and `pauli("XZ", 0, 2)` is the same."""
    qubits = qubits or tuple(range(len(letters)))
    if not set(letters) <= set("IXYZ"):
        raise InputError(f"A Pauli string is made of I, X, Y and Z, not {letters!r}.")
    whole = all(isinstance(qubit, Integral) and qubit >= 0 for qubit in qubits)
    if not (whole and len(letters) == len(qubits) == len(set(qubits))):
        raise InputError(f"{letters!r} needs {len(letters)} different qubit(s) from 0 up, not {qubits}.")
    factors = sorted((int(qubit), letter) for qubit, letter in zip(qubits, letters, strict=True))
    return PauliSum(((1.0, tuple(factor for factor in factors if factor[1] != "I")),))
