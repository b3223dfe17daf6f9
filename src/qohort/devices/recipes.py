"""The recipe of any fitted quantum model, with no simulator's shortcuts left in it."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from qohort.errors import InputError
from qohort.features.scaling import Columns
from qohort.models.recipe import Circuits, Recipe, Run, Shortcut
from qohort.selection.selecting import SelectingClassifier


def _classifier(model: Any) -> Any:
    return _classifier(model.estimator_) if isinstance(model, SelectingClassifier) else model


def has_circuits(model: Any) -> bool:
    return hasattr(_classifier(model), "_recipe")


def holds_patient_rows(model: Any) -> bool:
    return getattr(_classifier(model), "holds_patient_rows_", False)


def recipe_of(model: Any) -> Recipe:
    """From the model's features to scores whose softmax is its probabilities."""
    if isinstance(model, SelectingClassifier):
        _require_fitted(model)
        return Columns(model.selected_features_), *recipe_of(model.estimator_)
    if not has_circuits(model):
        raise InputError(
            f"This {type(model).__name__} has no quantum circuit, so it takes no shots or backend and has nothing "
            "to export. Use one of qohort's quantum models, such as a study's multi-vqc."
        )
    _require_fitted(model)
    return tuple(part for step in model._recipe() for part in (step.steps() if isinstance(step, Shortcut) else [step]))


def _require_fitted(model: Any) -> None:
    check_is_fitted(model, msg="This %(name)s has no circuits yet. Call its fit method first.")


def rounds_of(recipe: Recipe) -> list[tuple[Run, ...]]:
    """Each round of circuits needs the results of the one before."""
    return [step.runs for step in recipe if isinstance(step, Circuits)]


def runs_of(recipe: Recipe) -> list[Run]:
    return [run for runs in rounds_of(recipe) for run in runs]
