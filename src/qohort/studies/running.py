"""Runs every fit of a design, and gathers each model's held-out predictions."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import joblib
import numpy as np
import pandas as pd

from qohort.journal import Journal
from qohort.parallel import Progress, Workers
from qohort.predictors.storage.file import from_bytes, to_bytes
from qohort.software import is_versioned
from qohort.studies.design import Design
from qohort.studies.fitting import FINAL, Fit, Task, outcomes_for, run_task
from qohort.studies.statistics.estimates import fold_aurocs
from qohort.studies.statistics.metrics import Scored, auroc


def tasks_of(design: Design) -> list[Task]:
    repeats, folds = range(len(design.folds)), range(design.n_folds)
    main = [name for name, entry in design.entries.items() if entry.kind != "twin"]
    shuffles = range(1, design.method.permutations + 1)
    return [
        *(Task(name) for name in main),
        *(Task(name, repeat, fold) for repeat, fold, name in product(repeats, folds, design.entries)),
        *(Task(name, 0, fold, shuffle) for shuffle, fold, name in product(shuffles, folds, main)),
    ]


@dataclass(frozen=True, eq=False)
class Run:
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

    @cached_property
    def repeats(self) -> list[Scored]:
        """For each repeat, every development row as scored by the model that did not see it."""
        labels, repeats = self.design.development.labels, []
        for repeat, folds in enumerate(self.design.folds):
            probabilities, thresholds = np.empty((2, len(labels), labels.max() + 1))
            for fold in range(self.design.n_folds):
                fit = self.fits[Task(self.name, repeat, fold)]
                probabilities[folds == fold], thresholds[folds == fold] = fit.probabilities, fit.thresholds
            repeats.append(Scored(labels, probabilities, thresholds))
        return repeats

    @property
    def by_fold(self) -> list[Scored]:
        repeats = zip(self.repeats, self.design.folds, strict=True)
        return [scored[folds == fold] for scored, folds in repeats for fold in range(self.design.n_folds)]

    @cached_property
    def aurocs(self) -> np.ndarray:
        return fold_aurocs(self.repeats, self.design.folds)

    @property
    def on_final_test(self) -> Scored | None:
        if (rows := self.design.final_test) is None:
            return None
        probabilities = self.final.probabilities
        return Scored(rows.labels, probabilities, np.broadcast_to(self.final.thresholds, probabilities.shape))

    def shuffled_auroc(self, permutation: int) -> float:
        """Over the first repeat's folds, less any that the shuffle left without a class."""
        labels, values = outcomes_for(self.design, permutation), []
        for fold in range(self.design.n_folds):
            fit, held = self.fits[Task(self.name, 0, fold, permutation)], self.design.folds[0] == fold
            if not fit.error and fit.probabilities.shape[1] == labels.max() + 1:
                values.append(auroc(Scored(labels[held], fit.probabilities, fit.probabilities)))
        defined = [value for value in values if not np.isnan(value)]
        return float(np.mean(defined)) if defined else 1.0  # in doubt, count it against the real result

    @property
    def selection(self) -> dict[str, float]:
        """The share of folds in which each column was chosen."""
        folds = [fit for task, fit in sorted(self.fits.items()) if task.fold != FINAL and not task.permutation]
        counts = Counter(column for fit in folds for column in fit.selected)
        return {column: count / len(folds) for column, count in counts.most_common()}

    @property
    def importance(self) -> dict[str, float]:
        """The mean over the first repeat's folds, largest first."""
        folds = [self.fits[Task(self.name, 0, fold)].importance for fold in range(self.design.n_folds)]
        columns = dict.fromkeys(column for losses in folds for column in losses)
        means = {column: float(np.mean([losses.get(column, 0.0) for losses in folds])) for column in columns}
        return dict(sorted(means.items(), key=lambda item: -item[1]))


def run_study(design: Design, workers: Workers, journal: Journal, progress: Progress) -> dict[str, Run]:
    rows = filter(None, (design.development, design.final_test))
    tables = [(pd.util.hash_pandas_object(r.features, index=False).to_numpy(), r.labels, r.groups) for r in rows]
    setting = joblib.hash((tables, design.folds, design.columns, repr(design.method), design.device))
    models = {name: joblib.hash(e.estimator) for name, e in design.entries.items() if is_versioned(e.estimator)}

    def key(task: Task) -> str | None:
        return f"{setting} {models[task.model]} {task}" if task.model in models else None

    def dump(fit: Fit) -> bytes | None:
        return None if fit.error else to_bytes(vars(fit))

    tasks = tasks_of(design)
    fits = journal.run(workers, run_task, design, tasks, progress, key, dump, lambda stored: Fit(**from_bytes(stored)))
    by_model: dict[str, dict[Task, Fit]] = {name: {} for name in design.entries}
    for task, fit in zip(tasks, fits, strict=True):
        by_model[task.model][task] = fit
    return {name: Run(design, of_model, name) for name, of_model in by_model.items()}
