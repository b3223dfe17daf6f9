"""Runs every fit of a design, and gathers each model's held-out predictions."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import joblib
import numpy as np
import pandas as pd

from qohort.features.encoding import Encoding
from qohort.predictors.storage.file import from_bytes, to_bytes
from qohort.runtime.journal import Journal
from qohort.runtime.software import is_versioned
from qohort.runtime.workers import Progress, Workers
from qohort.statistics.estimates import fold_scores, single_sample
from qohort.statistics.intervals import Interval
from qohort.statistics.scored import Scored
from qohort.studies.design import Design
from qohort.studies.fitting import FINAL, Fit, Task, outcome_for, run_task
from qohort.studies.hardware import HardwareTrial


def tasks_of(design: Design) -> list[Task]:
    repeats = range(len(design.folds))
    folds = range(design.n_folds)
    main = [name for name in design.estimators if not design.is_only_scored(name)]
    repeated = [name for name in design.estimators if name not in design.probes]
    shuffles = range(1, design.settings.permutations + 1)
    return [
        *(Task(name, repeat, fold) for repeat, fold, name in product(repeats, folds, repeated)),
        *(Task(name, 0, fold) for fold, name in product(folds, design.probes)),
        *(Task(name, 0, fold, shuffle) for shuffle, fold, name in product(shuffles, folds, main)),
        *(Task(name) for name in main),  # last, since an interrupted run does not keep them
    ]


@dataclass(frozen=True, eq=False)
class ModelFits:
    """All the fits of one model."""

    design: Design
    fits: dict[Task, Fit]
    name: str

    @cached_property
    def error(self) -> str | None:
        """A model that failed anywhere has no figures: its other folds would be a flattering sample."""
        real = (fit for task, fit in sorted(self.fits.items()) if not task.permutation)
        return next((fit.error for fit in real if fit.error), None)

    @property
    def final(self) -> Fit:
        return self.fits[Task(self.name)]

    @property
    def final_model(self) -> tuple[Encoding, Any]:
        """Of a model that has finished."""
        assert self.final.model is not None
        return self.final.model

    def of_repeat(self, repeat: int) -> list[Fit]:
        return [self.fits[Task(self.name, repeat, fold)] for fold in range(self.design.n_folds)]

    @cached_property
    def repeats(self) -> list[Scored]:
        """For each repeat, every development row as scored by the model that did not see it."""
        outcome, repeats = self.design.development.outcome, []
        for repeat, folds in enumerate(self.design.folds):
            fits = self.of_repeat(repeat)
            predictions = np.empty((len(outcome), outcome.n_predictions))
            for fold, fit in enumerate(fits):
                predictions[folds == fold] = fit.predictions
            repeats.append(Scored(outcome, predictions, np.array([fit.thresholds for fit in fits])[folds]))
        return repeats

    @property
    def by_fold(self) -> list[Scored]:
        return self.by_fold_of(np.ones(len(self.design.development), bool))

    def by_fold_of(self, rows: np.ndarray) -> list[Scored]:
        repeats = zip(self.repeats, self.design.folds, strict=True)
        return [scored[rows & (folds == fold)] for scored, folds in repeats for fold in range(self.design.n_folds)]

    @cached_property
    def scores(self) -> np.ndarray:
        """The main metric, (repeats, folds)."""
        return self.scores_of(np.ones(len(self.design.development), bool))

    def scores_of(self, rows: np.ndarray) -> np.ndarray:
        predictions = [scored.predictions[rows] for scored in self.repeats]
        return fold_scores(self.design.development.outcome[rows], predictions, self.design.folds[:, rows])

    def on_final_test(self) -> dict[str, Interval] | None:
        if (test := self.design.final_test) is None:
            return None
        return single_sample(Scored.at(test.outcome, self.final.predictions, self.final.thresholds), test.groups)

    def first_score(self, permutation: int = 0) -> float:
        """Over the first repeat's folds, less any that a shuffle left without a stratum."""
        outcome = outcome_for(self.design, permutation)
        folds = self.design.folds[0]
        predictions = np.full((len(outcome), outcome.n_predictions), np.nan)
        for fold in range(self.design.n_folds):
            fit = self.fits[Task(self.name, 0, fold, permutation)]
            if not fit.error and fit.predictions.shape[1] == outcome.n_predictions:
                predictions[folds == fold] = fit.predictions
        if (scored := ~np.isnan(predictions[:, 0])).any():
            values = self.design.assessment.by_fold(outcome[scored], predictions[scored], folds[scored])
            if not np.isnan(values).all():
                return float(np.nanmean(values))
        return np.inf  # in doubt, count it against the real result

    @property
    def _of_folds(self) -> list[Fit]:
        return [fit for task, fit in sorted(self.fits.items()) if task.fold != FINAL and not task.permutation]

    @property
    def entangled_folds(self) -> int | None:
        """In how many it used a gate on two qubits. None where it shows no circuits."""
        flags = [fit.is_entangled for fit in self._of_folds if fit.is_entangled is not None]
        return sum(flags) if flags else None

    @property
    def selection(self) -> dict[str, float]:
        """The share of folds in which each column was chosen."""
        folds = self._of_folds
        counts = Counter(column for fit in folds for column in fit.selected)
        return {column: count / len(folds) for column, count in counts.most_common()}

    @property
    def importance(self) -> dict[str, float]:
        """The mean over the first repeat's folds, largest first."""
        folds = [fit.importance for fit in self.of_repeat(0)]
        columns = dict.fromkeys(column for losses in folds for column in losses)
        means = {column: float(np.mean([losses.get(column, 0.0) for losses in folds])) for column in columns}
        return dict(sorted(means.items(), key=lambda item: -item[1]))


def run_study(design: Design, workers: Workers, journal: Journal, progress: Progress) -> dict[str, ModelFits]:
    shared = _digest(design)
    digests = {name: joblib.hash(estimator) for name, estimator in design.estimators.items() if is_versioned(estimator)}

    def key(task: Task) -> str | None:
        # Only a final fit keeps its model, which may hold training rows or a kept identifier.
        if task.fold == FINAL or task.model not in digests:
            return None
        return f"{shared} {digests[task.model]} {task}"

    tasks = tasks_of(design)
    fits = journal.run(workers, run_task, design, tasks, progress, key, _dump, _load)
    by_model: dict[str, dict[Task, Fit]] = {name: {} for name in design.estimators}
    for task, fit in zip(tasks, fits, strict=True):
        by_model[task.model][task] = fit
    return {name: ModelFits(design, of_model, name) for name, of_model in by_model.items()}


def _digest(design: Design) -> str:
    """Of all that a fit depends on, beside its estimator and its task."""
    tables = [
        (pd.util.hash_pandas_object(rows.features, index=False).to_numpy(), rows.outcome, rows.groups)
        for rows in (design.development, design.final_test)
        if rows is not None
    ]
    settings = design.settings
    rules = repr((settings.seed, settings.threshold, design.baseline))
    return joblib.hash((tables, design.folds, design.columns, rules, settings.device))


def _dump(fit: Fit) -> bytes | None:
    if fit.error:
        return None
    return to_bytes(vars(fit) | {"hardware": None if fit.hardware is None else vars(fit.hardware)})


def _load(stored: bytes) -> Fit:
    fields = from_bytes(stored)
    hardware = fields.pop("hardware")
    return Fit(**fields, hardware=None if hardware is None else HardwareTrial(**hardware))
