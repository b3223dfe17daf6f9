"""`qohort.select`: which few features predict best, and how much that choice depends on the patients."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.base import clone

from qohort.errors import InputError, suggestion
from qohort.features.encoding import learn_encoding
from qohort.journal import open_journal
from qohort.models.fitting.folds import stratified_folds
from qohort.outputs import AnyPath, new_folder, plain, require_free, write_json
from qohort.parallel import Progress, Workers
from qohort.predictors.storage.file import from_bytes, to_bytes
from qohort.report.explanation import convergence
from qohort.selection.selector import SwarmSelector
from qohort.selection.swarms import METHODS
from qohort.tables import Cohort, load_cohort
from qohort.tables.describing import outcome_summary, table_hash


@dataclass(frozen=True, eq=False)
class Selection:
    cohort: Cohort
    selector: SwarmSelector
    """Fitted to all rows."""
    resampled: list[SwarmSelector]
    """Each fitted to about four fifths of the patients."""

    @property
    def outcome(self) -> dict[str, Any]:
        return outcome_summary(self.cohort.target, self.cohort.labels, self.cohort.outcome)

    @property
    def chosen(self) -> list[str]:
        return self.selector.get_feature_names_out().tolist()

    @property
    def subsets(self) -> list[tuple[list[str], float]]:
        """The chosen features and then the runners-up, each with its fitness."""
        names = self.selector.feature_names_in_
        return [(names[list(subset)].tolist(), fitness) for subset, fitness in self.selector.best_subsets_]

    @property
    def frequency(self) -> dict[str, float]:
        """The share of the resamples in which each feature was chosen."""
        counts = Counter(dict.fromkeys(self.chosen if self.resampled else (), 0))
        counts.update(name for selector in self.resampled for name in selector.get_feature_names_out())
        return {name: count / len(self.resampled) for name, count in counts.most_common()}

    def plot(self) -> Figure:
        """How the search converged."""
        curves = {f"{self.selector.method}, all rows": self.selector.convergence_}
        steps = "Subsets tried" if self.selector.method == "exhaustive" else "Iteration"
        return convergence(curves, steps)

    def save(self, out: AnyPath, *, overwrite: bool = False) -> Path:
        summary = {
            **self.outcome,
            "excluded": self.cohort.excluded,
            "method": self.selector.method,
            "chosen": self.chosen,
            "subsets": [{"features": names, "fitness": fitness} for names, fitness in self.subsets],
            "resamples": len(self.resampled),
            "frequency": self.frequency,
            "convergence": self.selector.convergence_,
        }
        with new_folder(out, overwrite=overwrite) as folder:
            write_json(plain(summary), folder / "selection.json")
            self.plot().savefig(folder / "convergence.png", dpi=160)
        return Path(out)


def _search(shared: tuple[Cohort, SwarmSelector, int], task: tuple[int, np.ndarray]) -> SwarmSelector:
    (cohort, selector, seed), (number, rows) = shared, task
    table, groups = cohort.features.iloc[rows], None if cohort.groups is None else cohort.groups[rows]
    selector = clone(selector).set_params(random_state=int(np.random.default_rng([seed, number]).integers(2**31)))
    return selector.fit(learn_encoding(table).frame(table), cohort.outcome[rows], groups)


def select(
    source: AnyPath | pd.DataFrame,
    target: str,
    *,
    method: str = "cuckoo",
    size: int | None = 4,
    resamples: int = 10,
    seed: int = 0,
    jobs: int | None = None,
    cluster: Any = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
    progress: Progress = lambda done, total: None,
    **reading: Any,
) -> Selection:
    """Searches for `size` features, or with None or 0 for any number, by the fitness of a QCNN.

    `reading` takes the keywords of `qohort.study` that say how to read the table, such as `drop`.
    """
    if method not in (methods := [*METHODS, "exhaustive"]):
        raise InputError(f"There is no --method {method!r}. {suggestion(method, methods)}")
    if out is not None:
        require_free(out, overwrite=overwrite, folder=True)
    cohort, rng = load_cohort(source, target, **reading), np.random.default_rng(seed)
    if (width := len(learn_encoding(cohort.features).features)) < (size or 1):
        raise InputError(f"--size is {size}, and the table has only {width} feature(s). Ask for fewer.")

    folds = (fold for _ in range(resamples) for fold in stratified_folds(cohort.outcome, cohort.groups, 5, rng))
    samples = [
        np.arange(len(cohort.outcome)),
        *(rows for _, (rows, _) in zip(range(resamples), folds, strict=False)),
    ]
    selector = SwarmSelector(None, method, size or None, n_jobs=1)
    shared, tasks = (cohort, selector, seed), list(enumerate(samples))
    setting = f"{table_hash(cohort)} {method} {size} {seed}"

    def key(task: tuple[int, np.ndarray]) -> str:
        return f"{setting} {task[0]}"

    with open_journal(out, overwrite=overwrite) as journal:
        whole, *resampled = journal.run(
            Workers(jobs, cluster), _search, shared, tasks, progress, key, to_bytes, from_bytes
        )
        result = Selection(cohort, whole, resampled)
        if out is not None:
            result.save(out, overwrite=overwrite)
    return result
