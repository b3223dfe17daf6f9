"""The specification of an estimator that is given without one."""

from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from qohort.models.classical.model import ClassicalModel
from qohort.models.fitting.wrappers import AROUND_ONE_MODEL, searched_by, swapped_by
from qohort.models.quantum import QuantumModel
from qohort.models.specification import ModelSpec
from qohort.selection.selecting import SelectingModel


def declared(name: str, estimator: Any) -> ModelSpec:
    """It is of the kind of the qohort model that makes its predictions. Of any other, nothing is assumed."""
    predicting = _predicting(estimator)
    if isinstance(predicting, QuantumModel):
        return ModelSpec(
            name, estimator, "quantum", twin=without_entanglement(estimator) if predicting.entangle else None
        )
    return ModelSpec(name, estimator, "classical" if isinstance(predicting, ClassicalModel) else "own")


def _predicting(estimator: Any) -> Any:
    """From behind any preparation, selection, calibration and tuning."""
    if isinstance(estimator, Pipeline):
        return _predicting(estimator[-1])
    if not isinstance(estimator, (SelectingModel, *AROUND_ONE_MODEL)) or estimator.estimator is None:
        return estimator
    predicting = _predicting(estimator.estimator)
    # A search that can swap the model, or switch its entanglement, may end as either kind.
    is_swapped = any(_predicting(part) is predicting for part in swapped_by(estimator))
    is_switched = not searched_by(estimator).isdisjoint(_switches(estimator.estimator))
    return None if is_swapped or is_switched else predicting


def _switches(estimator: Any) -> list[str]:
    """The parameter `entangle` of each of qohort's quantum models in it."""
    parts = {"": estimator} | {f"{name}__": part for name, part in estimator.get_params().items()}
    return [f"{prefix}entangle" for prefix, part in parts.items() if isinstance(part, QuantumModel)]


def without_entanglement(estimator: Any) -> Any:
    return clone(estimator).set_params(**dict.fromkeys(_switches(estimator), False))
