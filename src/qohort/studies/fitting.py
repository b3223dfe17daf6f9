"""One fit: everything is learned from its training rows, and then its test rows are scored."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from qohort.devices.recipes import has_circuits
from qohort.features.encoding import Encoding, learn_encoding
from qohort.models.fitting.any_estimator import fit_estimator
from qohort.models.fitting.folds import stratified_folds
from qohort.studies.design import Design, Rows
from qohort.studies.hardware import try_out
from qohort.studies.importance import column_importance
from qohort.studies.statistics.permutation import permuted

FINAL = -1


class Task(NamedTuple):
    model: str
    repeat: int = 0
    fold: int = FINAL
    permutation: int = 0
    """Which shuffle of the outcomes; 0 is the real ones."""


@dataclass(frozen=True, eq=False)
class Fit:
    probabilities: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Of the test rows."""
    thresholds: np.ndarray = field(default_factory=lambda: np.empty(0))
    selected: tuple[str, ...] = ()
    """The columns that the model chose, if it chooses."""
    importance: dict[str, float] = field(default_factory=dict)
    model: tuple[Encoding, Any] | None = None
    """Kept from the final fit only."""
    error: str | None = None
    hardware: dict[str, Any] = field(default_factory=dict)
    """Of a quantum model in the first repeat: some test rows with shots and noise."""


def outcomes_for(design: Design, permutation: int) -> np.ndarray:
    rows = design.development
    if not permutation:
        return rows.labels
    return permuted(rows.labels, rows.groups, np.random.default_rng([design.method.seed, 1, permutation]))


def run_task(design: Design, task: Task) -> Fit:
    try:
        return _fit_and_score(design, task)
    except Exception as error:  # one model's failure must not cost the study
        first_line = str(error).strip().partition("\n")[0][:200]  # later lines often print the data
        return Fit(error=f"{type(error).__name__}: {first_line}")


def _fit_and_score(design: Design, task: Task) -> Fit:
    entry, columns = design.entries[task.model], design.columns_of(task.model)
    rows = replace(design.development, labels=outcomes_for(design, task.permutation))
    held = design.folds[task.repeat] == task.fold
    training, test = rows[~held], design.final_test if task.fold == FINAL else rows[held]
    rng = np.random.default_rng([design.method.seed, 2, task.repeat, task.fold + 1])
    seed = int(rng.integers(2**31))

    def fit(rows: Rows) -> tuple[Encoding, Any]:
        table = rows.features[columns]
        encoding = learn_encoding(table)
        return encoding, fit_estimator(entry.estimator, encoding.frame(table), rows.labels, rows.groups, seed)

    def probabilities(model: tuple[Encoding, Any], rows: Rows) -> np.ndarray:
        result = model[1].predict_proba(model[0].frame(rows.features))
        if not np.isfinite(result).all():
            raise ValueError("the model gave probabilities that are not finite")
        return result

    def held_out_risks() -> np.ndarray:
        risks = np.full(len(training), np.nan)
        for inner, outer in stratified_folds(training.labels, training.groups, 5, rng):
            if len(np.unique(training.labels[inner])) == 2:
                risks[outer] = probabilities(fit(training[inner]), training[outer])[:, 1]
        return np.nan_to_num(risks)

    encoding, estimator = model = fit(training)
    scores = np.empty(0) if test is None else probabilities(model, test)
    if task.permutation or entry.kind == "twin":
        return Fit(scores, np.bincount(training.labels) / len(training))
    chosen = (encoding.features[number].column for number in getattr(estimator, "selected_features_", ()))
    explained = task.repeat == 0 and task.fold != FINAL
    hardware = {}
    if explained and test and has_circuits(estimator):
        dice = np.random.default_rng([design.method.seed, 3, task.fold])
        hardware = try_out(estimator, encoding.frame(test.features), test.labels, design.device, dice)
    return Fit(
        scores,
        design.method.threshold.thresholds(training.labels, held_out_risks),
        tuple(dict.fromkeys(chosen)),
        column_importance(encoding, estimator, training, test, rng) if explained and test else {},
        model if task.fold == FINAL else None,
        hardware=hardware,
    )
