"""The recipe of any fitted quantum model, with no simulator's shortcuts left in it."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from qohort.errors import InputError
from qohort.features.scaling import Columns
from qohort.models.population import ForPopulation
from qohort.models.quantum import QuantumModel
from qohort.models.recipe import CircuitRun, Circuits, Recipe, Shortcut
from qohort.selection.selecting import SelectingModel


def holds_patient_rows(model: Any) -> bool:
    """Of a model that has a recipe."""
    is_wrapper = isinstance(model, SelectingModel | ForPopulation)
    return holds_patient_rows(model.estimator_) if is_wrapper else model.holds_patient_rows


def recipe_of(model: Any) -> Recipe:
    """From the model's features to its scores."""
    if isinstance(model, SelectingModel):
        _require_fitted(model)
        return Columns(model.selected_features_), *recipe_of(model.estimator_)
    if isinstance(model, ForPopulation):
        return *recipe_of(model.estimator_), model.correction
    if not isinstance(model, QuantumModel):
        raise InputError(
            f"This {type(model).__name__} has no quantum circuit, so it takes no shots or backend and has nothing "
            "to export. Use one of qohort's quantum models, such as a study's multi-vqc."
        )
    _require_fitted(model)
    return tuple(part for step in model._recipe() for part in (step.steps() if isinstance(step, Shortcut) else [step]))


def _require_fitted(model: Any) -> None:
    check_is_fitted(model, msg="This %(name)s has no circuits yet. Call its fit method first.")


def rounds_of(recipe: Recipe) -> list[tuple[CircuitRun, ...]]:
    """Each round of circuits needs the results of the one before."""
    return [step.runs for step in recipe if isinstance(step, Circuits)]


def runs_of(recipe: Recipe) -> list[CircuitRun]:
    return [run for runs in rounds_of(recipe) for run in runs]
