"""A model as JSON and a list of arrays."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from qohort.circuits import PauliSum
from qohort.circuits.gates import Gate
from qohort.errors import InputError
from qohort.models.classical import ClassicalClassifier
from qohort.predictors.portable.conversion import portable
from qohort.predictors.storage.types import NAMES, RECORDS


class NotSavedError(InputError):
    """A model that qohort will not save. `reason` completes "It was not saved: …"."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The model was not saved: {reason}.")
        self.reason = reason


@dataclass
class Writer:
    arrays: list[np.ndarray] = field(default_factory=list)
    holds_patient_rows: bool = False

    def write(self, value: Any) -> Any:
        if type(value) in NAMES:
            return self._object(value)
        match value:
            case np.generic() if value.dtype.kind in "biufU":
                return self.write(value.item())
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | bool() | int() | float() | str():
                return value
            case np.random.RandomState():  # fitting has used it, and predicting does not
                return None
            case np.ndarray() if value.dtype == object:
                return {"objects": self.write(tuple(value))}
            case np.ndarray():
                self.arrays.append(value)
                return {"array": len(self.arrays) - 1}
            case tuple() | range() if not hasattr(value, "_fields"):
                return [self.write(item) for item in value]
            case list():
                return {"list": self.write(tuple(value))}
            case Mapping():
                return {"dict": self.write(tuple(value.items()))}
            case Gate():
                return {"gate": value.name}
            case PauliSum():
                return {"paulis": self.write(value.terms)}
        raise NotSavedError(f"it is or holds a {type(value).__name__}, and only qohort's own estimators are saved")

    def _object(self, value: Any) -> dict[str, Any]:
        name = NAMES[type(value)]
        self.holds_patient_rows |= bool(getattr(value, "holds_patient_rows_", False))
        if name in RECORDS:
            names = getattr(value, "_fields", None) or [part.name for part in fields(value) if part.init]
            return {"record": name, "fields": self._named({key: getattr(value, key) for key in names})}
        parameters = value.get_params(deep=False)
        fitted = {key: item for key, item in vars(value).items() if key not in parameters}
        if isinstance(value, ClassicalClassifier) and "estimator_" in fitted:
            fitted["estimator_"] = portable(fitted["estimator_"])
        return {"estimator": name, "parameters": self._named(parameters), "fitted": self._named(fitted)}

    def _named(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {key: self.write(value) for key, value in values.items()}
