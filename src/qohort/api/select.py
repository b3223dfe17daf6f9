"""`qohort.select`: which few features predict best, and how much that choice depends on the patients."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from qohort.errors import InputError, require_whole, suggestion
from qohort.features.encoding import learn_encoding
from qohort.models.fitting.any_estimator import seeded
from qohort.outcomes.folds import stratified_folds
from qohort.predictors.storage.file import from_bytes, to_bytes
from qohort.report.explanation import convergence
from qohort.runtime.folders import ResultFolder
from qohort.runtime.journal import open_journal
from qohort.runtime.outputs import AnyPath, plain, write_json
from qohort.runtime.workers import Progress, Workers
from qohort.selection.selector import SwarmSelector, thorough_qcnn
from qohort.selection.swarms import METHODS
from qohort.studies.study_file.reading import all_options, table_settings
from qohort.tables import Cohort, load_cohort
from qohort.tables.files.source import Source
from qohort.tables.settings import ColumnNames, Missing

MOST_RESAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Selection:
    cohort: Cohort
    selector: SwarmSelector
    """Fitted to all rows."""
    resampled: list[SwarmSelector]
    """Each fitted to about four fifths of the patients."""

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
        """Writes what the command does, and gives the folder.

        Parameters
        ----------
        out : the folder.
        overwrite : whether to replace earlier results there.
        """
        summary = {
            **self.cohort.description.model_dump(),
            "excluded": self.cohort.excluded,
            "method": self.selector.method,
            "chosen": self.chosen,
            "subsets": [{"features": names, "fitness": fitness} for names, fitness in self.subsets],
            "resamples": len(self.resampled),
            "frequency": self.frequency,
            "convergence": self.selector.convergence_,
        }
        with ResultFolder(out, "select", overwrite).draft() as folder:
            write_json(plain(summary), folder / "selection.json")
            self.plot().savefig(folder / "convergence.png", dpi=160)
        return Path(out)


class Search(NamedTuple):
    """The number of a search, where 0 is that on all rows, and its rows."""

    number: int
    rows: np.ndarray


def _search(shared: tuple[Cohort, SwarmSelector, int], search: Search) -> SwarmSelector:
    cohort, unfitted, seed = shared
    table = cohort.features.iloc[search.rows]
    groups = None if cohort.grouping.groups is None else cohort.grouping.groups[search.rows]
    selector = seeded(unfitted, int(np.random.default_rng([seed, search.number]).integers(2**31)))
    return selector.fit(learn_encoding(table, groups).frame(table), cohort.outcome.y[search.rows], groups)


def _searches(cohort: Cohort, resamples: int, rng: np.random.Generator) -> list[Search]:
    splits = (stratified_folds(cohort.outcome.strata, cohort.grouping.groups, 5, rng) for _ in range(resamples))
    samples = [training for training, _ in islice(chain.from_iterable(splits), resamples)]
    return [Search(number, rows) for number, rows in enumerate([np.arange(len(cohort.outcome)), *samples])]


def select(
    source: Source,
    target: str | None = None,
    *,
    positive: Any = (),
    time: ColumnNames = (),
    horizon: float | None = None,
    competing: Any = (),
    predictors: ColumnNames = (),
    drop: ColumnNames = (),
    keep: ColumnNames = (),
    patient: str | None = None,
    site: str | None = None,
    group: str | None = None,
    categorical: ColumnNames = (),
    missing: Missing = None,
    sheet: str | None = None,
    encoding: str | None = None,
    table: Source | None = None,
    method: str = "cuckoo",
    size: int | None = 4,
    resamples: int = 10,
    seed: int = 0,
    jobs: int | None = None,
    cluster: Any = None,
    allow_unencrypted: bool = False,
    out: AnyPath | None = None,
    overwrite: bool = False,
    progress: Progress = lambda done, total: None,
) -> Selection:
    """Searches for the few features that predict best, by the fitness of a QCNN.

    Parameters
    ----------
    source : a table's path, a DataFrame, or a study file, which the other parameters overrule.
    target : the column of the outcome. Many different numbers are continuous. A study file names its own.
    positive : the value that is the event, or several to merge.
    time : for a time to event, the column of durations, or those of a start and an end date.
    horizon : the time that risks are by, in the unit of `time`, or for dates in days. None chooses a round one.
    competing : the value or values of `target` that rule the event out, such as death from another cause.
    predictors : the only columns to use.
    drop : columns to leave out.
    keep : columns to use although the audit would leave them out.
    patient : the column that tells patients apart.
    site : the column of the hospital or centre. It is no predictor, and patients may be numbered within it.
    group : rows with the same value in this column stay in one fold.
    categorical : columns whose numbers stand for categories.
    missing : the value or values that mean missing, in every column or as a dict by column.
    sheet : of a workbook.
    encoding : of a text file that is neither Unicode nor Windows-1252, such as "cp1251".
    table : with a study file, a path or DataFrame to use in place of its own table.
    method : "cuckoo", "abc", "pso", "aco" or "exhaustive".
    size : the features to choose. None or 0 is any number.
    resamples : how often the search is repeated, each time on four fifths of the patients.
    seed : fixes the samples and the searches.
    jobs : processes. None is one for each core. Results do not depend on it.
    cluster : a Dask scheduler's file or address, or a client. The table goes to its workers.
    allow_unencrypted : whether it may go to other machines without TLS.
    out : the folder to write. Without it no file is written.
    overwrite : whether to replace earlier results there.
    progress : called with the work done and the total.
    """
    resamples = require_whole("--resamples", resamples, 0, MOST_RESAMPLES)
    if method not in (methods := [*METHODS, "exhaustive"]):
        raise InputError(f"There is no --method {method!r}. {suggestion(method, methods)}")
    if out is not None:
        ResultFolder(out, "select", overwrite).require_free()
    options = all_options(
        source,
        target=target,
        positive=positive,
        time=time,
        horizon=horizon,
        competing=competing,
        predictors=predictors,
        drop=drop,
        keep=keep,
        patient=patient,
        site=site,
        group=group,
        categorical=categorical,
        missing=missing,
        sheet=sheet,
        encoding=encoding,
        table=table,
    )
    cohort = load_cohort(options["table"], table_settings(options))
    if (width := len(learn_encoding(cohort.features).features)) < (size or 1):
        raise InputError(f"--size is {size}, and the table has only {width} feature(s). Ask for fewer.")

    shared = (cohort, SwarmSelector(thorough_qcnn(cohort.outcome.kind), method, size or None, n_jobs=1), seed)
    tasks = _searches(cohort, resamples, np.random.default_rng(seed))
    setting = f"{cohort.sha256} {method} {size} {seed}"
    names_patients = bool(cohort.codebook.personal)

    def key(search: Search) -> str | None:
        """A selector holds its features' names, and those of a kept identifier are patients'."""
        return None if names_patients else f"{setting} {search.number}"

    with open_journal(out, "select") as journal:
        whole, *resampled = journal.run(
            Workers(jobs, cluster, allow_unencrypted), _search, shared, tasks, progress, key, to_bytes, from_bytes
        )
        result = Selection(cohort, whole, resampled)
        if out is not None:
            result.save(out, overwrite=overwrite)
    return result
