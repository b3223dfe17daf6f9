"""`qohort.study`: from a table to a comparison of models, a report and saved models."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from sklearn.datasets import load_breast_cancer

from qohort.devices.device import Device
from qohort.errors import InputError
from qohort.journal import open_journal
from qohort.outputs import AnyPath, require_free
from qohort.parallel import Progress, Workers
from qohort.studies.catalogue import Models, choose
from qohort.studies.design import Method, design_study
from qohort.studies.hardware import simulated_only
from qohort.studies.running import run_study
from qohort.studies.summary import summarise
from qohort.studies.thresholds import ThresholdRule
from qohort.tables import load_cohort
from qohort.tables.cohort import listed
from qohort.tables.names import Names
from qohort.workflows.study_result import Study

Columns = str | Sequence[str]


def study(
    source: AnyPath | pd.DataFrame,
    target: str,
    *,
    positive: Any = (),
    drop: Columns = (),
    keep: Columns = (),
    group: str | None = None,
    categorical: Columns = (),
    missing: Mapping[str, Any] | None = None,
    sheet: str | None = None,
    models: Models = None,
    folds: int = 5,
    repeats: int = 3,
    seed: int = 0,
    threshold: str | float = "balanced",
    subgroup: Columns = (),
    baseline: str | None = None,
    holdout: tuple[str, object] | None = None,
    permutations: int = 0,
    twins: bool = True,
    device: Device | None = None,
    jobs: int | None = None,
    cluster: Any = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
    save_patient_rows: bool = False,
    progress: Progress = lambda done, total: None,
) -> Study:
    """Compares quantum and classical models on a file or DataFrame. Files are written only if `out` is given.

    The keywords are the options of `qohort study`. `holdout` is a pair (column, value). `models` may mix names
    with your own scikit-learn classifiers, alone or as (name, estimator) pairs. `cluster` may be a Dask client.
    `device` is a simulated backend on which the quantum models are also tried.
    """
    entries, workers, device = choose(models), Workers(jobs, cluster), simulated_only(device)
    if holdout is not None and (isinstance(holdout, str) or len(holdout) != 2):
        raise InputError(f"holdout takes a pair such as ('site', 'north'), not {holdout!r}.")
    if out is not None:
        require_free(out, overwrite=overwrite, folder=True)

    cohort = load_cohort(
        source,
        target,
        positive=positive,
        drop=drop,
        keep=listed(keep) + listed(baseline),
        group=group,
        categorical=categorical,
        missing=missing,
        sheet=sheet,
        holdout=holdout,
        subgroup=subgroup,
    )
    names = Names(list(cohort.features))
    score = None if baseline is None else names.require(baseline, "--baseline")
    kept = {names.find(name) for name in listed(keep)}
    columns = tuple(name for name in cohort.features if name != score or name in kept)
    if not columns:
        raise InputError(f"Apart from the baseline {score!r}, no column is left to predict from.")
    rule = ThresholdRule.parse(threshold)
    method = Method(folds, repeats, seed, rule, permutations, twins, score, holdout and "{} = {}".format(*holdout))
    design = design_study(cohort, columns, entries, method, device)
    with open_journal(out, overwrite=overwrite) as journal:
        runs = run_study(design, workers, journal, progress)
        result = Study(cohort, design, runs, summarise(cohort, design, runs))
        if out is not None:
            result.save(out, overwrite=overwrite, save_patient_rows=save_patient_rows)
    return result


def demo(**options: Any) -> Study:
    """A study of the Wisconsin breast-cancer table (Wolberg, Street and Mangasarian) that scikit-learn ships."""
    data = load_breast_cancer(as_frame=True)
    table = data.data.assign(diagnosis=data.target_names[data.target])
    return study(table, "diagnosis", positive="malignant", **options)
