"""One fit: everything is learned from its training rows, and then its test rows are scored."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from qohort.features.encoding import Encoding, learn_encoding
from qohort.models.base import account_of
from qohort.models.fitting.any_estimator import fit_estimator
from qohort.outcomes.folds import stratified_folds
from qohort.outcomes.outcome import Outcome
from qohort.studies.design import Design, Rows
from qohort.studies.hardware import HardwareTrial, try_out
from qohort.studies.importance import column_importance

FINAL = -1
THRESHOLD_FOLDS = 5


class Task(NamedTuple):
    model: str
    repeat: int = 0
    fold: int = FINAL
    permutation: int = 0
    """Which shuffle of the outcomes; 0 is the real ones."""


@dataclass(frozen=True, eq=False)
class Fit:
    predictions: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Of the test rows."""
    thresholds: np.ndarray = field(default_factory=lambda: np.empty(0))
    """A twin, a probe and a fit to shuffled outcomes need none."""
    selected: tuple[str, ...] = ()
    """The columns that the model chose, if it chooses."""
    is_entangled: bool | None = None
    """Whether its circuits have a gate on two qubits. None where it shows no circuits."""
    importance: dict[str, float] = field(default_factory=dict)
    model: tuple[Encoding, Any] | None = None
    """Kept from the final fit only."""
    error: str | None = None
    hardware: HardwareTrial | None = None
    """Of a quantum model in the first repeat."""


def outcome_for(design: Design, permutation: int) -> Outcome:
    rows = design.development
    if not permutation:
        return rows.outcome
    return rows.outcome.shuffled(rows.groups, np.random.default_rng([design.settings.seed, 1, permutation]))


def run_task(design: Design, task: Task) -> Fit:
    try:
        return _fit_and_score(design, task)
    except Exception as error:  # one model's failure must not cost the study
        first_line = str(error).strip().partition("\n")[0][:200]  # later lines often print the data
        return Fit(error=f"{type(error).__name__}: {first_line}")


def _fit_and_score(design: Design, task: Task) -> Fit:
    settings = design.settings
    rows = replace(design.development, outcome=outcome_for(design, task.permutation))
    held = design.folds[task.repeat] == task.fold
    training = rows[design.training_mask(task.repeat, task.fold)]
    test = design.final_test if task.fold == FINAL else rows[held]
    rng = np.random.default_rng([settings.seed, 2, task.repeat, task.fold + 1])
    seed = int(rng.integers(2**31))

    def fit(rows: Rows) -> tuple[Encoding, Any]:
        table = rows.features[design.columns_of(task.model)]
        encoding = learn_encoding(table, rows.groups)
        unfitted = design.estimators[task.model]
        return encoding, fit_estimator(unfitted, encoding.frame(table), rows.outcome, rows.groups, seed)

    def predict(encoding: Encoding, estimator: Any, rows: Rows) -> np.ndarray:
        predictions = rows.outcome.predict(estimator, encoding.frame(rows.features))
        if not np.isfinite(predictions).all():
            raise ValueError("the model gave predictions that are not finite")
        return predictions

    def held_out() -> np.ndarray:
        """Of the training rows, from inner folds."""
        predictions = np.full((len(training), training.outcome.n_predictions), np.nan)
        for inner, outer in stratified_folds(training.outcome.fold_strata, training.groups, THRESHOLD_FOLDS, rng):
            if training.outcome[inner].has_every_stratum:
                predictions[outer] = predict(*fit(training[inner]), training[outer])
        return predictions

    encoding, estimator = fit(training)
    predictions = np.empty(0) if test is None else predict(encoding, estimator, test)
    if task.permutation or design.is_only_scored(task.model):
        return Fit(predictions)

    account = account_of(estimator)
    selected = tuple(dict.fromkeys(encoding.features[number].column for number in account.chosen))
    if account.interval is None:
        thresholds = design.assessment.thresholds(settings.threshold, training.outcome, held_out)
    else:
        thresholds = account.interval.numbers
    result = Fit(predictions, thresholds, selected, account.is_entangled)
    if task.fold == FINAL:
        return replace(result, model=(encoding, estimator))
    if task.repeat > 0 or test is None:
        return result
    result = replace(result, importance=column_importance(encoding, estimator, training, test, rng))
    if not account.circuits:
        return result
    shots_rng = np.random.default_rng([settings.seed, 3, task.fold])
    trial = try_out(estimator, encoding.frame(test.features), test.outcome, settings.device, shots_rng)
    return replace(result, hardware=trial)
