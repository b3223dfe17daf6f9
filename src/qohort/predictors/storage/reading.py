"""A model from JSON and arrays. Only the types in the table are built, each through its own checks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from qohort.circuits import PauliSum, pauli
from qohort.circuits.gates import gate_named
from qohort.predictors.storage.types import ESTIMATORS, RECORDS

_hints = cache(get_type_hints)


@dataclass(frozen=True)
class Reader:
    array: Callable[[int], np.ndarray]

    def read(self, stored: Any) -> Any:
        match stored:
            case None | bool() | int() | float() | str():
                return stored
            case list():
                return tuple(map(self.read, stored))
            case {"float": text}:
                return float(text)
            case {"array": int(number)}:
                return self.array(number)
            case {"objects": items}:
                return np.array(self.read(items), object)
            case {"list": items}:
                return list(self.read(items))
            case {"dict": pairs}:
                return dict(self.read(pairs))
            case {"gate": name}:
                return gate_named(name)
            case {"paulis": terms}:
                return PauliSum(tuple((factor, _pauli_string(string)) for factor, string in terms))
            case {"record": name, "fields": fields} if name in RECORDS:
                return _record(RECORDS[name], self._named(fields))
            case {"estimator": name, "parameters": parameters, "fitted": fitted} if name in ESTIMATORS:
                return _estimator(ESTIMATORS[name], self._named(parameters), self._named(fitted))
        raise ValueError(f"unknown content: {str(stored)[:40]}")

    def _named(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        return {key: self.read(value) for key, value in stored.items()}


def _pauli_string(factors: list) -> tuple:
    checked = pauli("".join(letter for _, letter in factors), *(qubit for qubit, _ in factors))
    return checked.terms[0][1]


def _record(kind: Any, fields: dict[str, Any]) -> Any:
    for name, value in fields.items():
        if not _conforms(value, _hints(kind)[name]):
            raise TypeError(f"{kind.__name__}.{name} cannot be this {type(value).__name__}")
    return kind(**fields)


def _estimator(kind: Any, parameters: dict[str, Any], fitted: dict[str, Any]) -> Any:
    if taken := [name for name in fitted if callable(getattr(kind, name, None))]:
        raise TypeError(f"{kind.__name__}.{taken[0]} is a method")
    estimator = kind(**parameters)
    vars(estimator).update(fitted)
    return estimator


def _conforms(value: Any, hint: Any) -> bool:
    """Whether a value is of its annotated type. The sizes that reach the engine's kernels rely on it."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return any(_conforms(value, part) for part in parts)
    if origin is Literal:
        return isinstance(value, str) and value in parts
    if origin is tuple and isinstance(value, tuple):
        parts = parts[:1] * len(value) if parts[-1] is ... else parts
        return len(value) == len(parts) and all(map(_conforms, value, parts))
    return hint is Any or isinstance(value, int | float if hint is float else origin or hint)
