"""`qohort.study`: from a table to a comparison of models, a report and saved models."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from qohort.api.study_result import Study, model_file_name, study_file_name
from qohort.devices.device import Device
from qohort.models.specification import ModelSpec
from qohort.runtime.folders import ResultFolder
from qohort.runtime.journal import open_journal
from qohort.runtime.outputs import AnyPath, files_among
from qohort.runtime.workers import Progress, Workers
from qohort.studies.design import design_study
from qohort.studies.running import run_study
from qohort.studies.settings import Models, in_words, study_settings
from qohort.studies.study_file.reading import all_options
from qohort.studies.study_file.writing import study_file_of
from qohort.studies.summary import summarise
from qohort.tables import load_cohort
from qohort.tables.files.source import Source
from qohort.tables.settings import ColumnNames, Missing


def study(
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
    models: Models = None,
    folds: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    threshold: str | float | None = None,
    subgroup: ColumnNames = (),
    baseline: str | None = None,
    holdout: tuple[str, object] | None = None,
    prevalence: float | None = None,
    permutations: int | None = None,
    twins: bool | None = None,
    device: Device | None = None,
    jobs: int | None = None,
    cluster: Any = None,
    allow_unencrypted: bool = False,
    out: AnyPath | None = None,
    overwrite: bool = False,
    save_patient_rows: bool = False,
    progress: Progress = lambda done, total: None,
) -> Study:
    """Compares quantum and classical models on a table.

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
    site : the column of the hospital or centre. One site is left out at a time.
    group : rows with the same value in this column stay in one fold.
    categorical : columns whose numbers stand for categories.
    missing : the value or values that mean missing, in every column or as a dict by column.
    sheet : of a workbook.
    encoding : of a text file that is neither Unicode nor Windows-1252, such as "cp1251".
    table : with a study file, a path or DataFrame to use in place of its own table.
    models : names, your own scikit-learn estimators, (name, estimator) pairs or `ModelSpec`s. None is all built in.
    folds, repeats : of the cross-validation: 5 and 3 by default.
    seed : fixes folds, starts and searches. The default is 0.
    threshold : "balanced" (the default), "cost=4", "sensitivity=0.9", or a risk such as 0.2.
    subgroup : columns for whose values there are figures of their own.
    baseline : the column of an existing score to compare with.
    holdout : a pair (column, value). Those rows are set aside as a final test.
    prevalence : of the event in the population, for a case-control sample. Risks and figures are corrected to it.
    permutations : shuffles of the outcome on which the first repeat is rerun.
    twins : whether each quantum model is also run without entanglement, as by default.
    device : a simulated backend on which the quantum models are also tried.
    jobs : processes. None is one for each core. Results do not depend on it.
    cluster : a Dask scheduler's file or address, or a client. The table goes to its workers.
    allow_unencrypted : whether it may go to other machines without TLS.
    out : the folder to write. Without it no file is written.
    overwrite : whether to replace earlier results there.
    save_patient_rows : whether to save the models that hold training rows too.
    progress : called with the work done and the total.
    """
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
        models=models,
        folds=folds,
        repeats=repeats,
        seed=seed,
        threshold=threshold,
        subgroup=subgroup,
        baseline=baseline,
        holdout=holdout,
        prevalence=prevalence,
        permutations=permutations,
        twins=twins,
        device=device,
    )
    settings = study_settings(options)
    workers = Workers(jobs, cluster, allow_unencrypted)
    inputs = files_among(source, options["table"], *(join.file for join in options["join"]))
    _require_free(out, overwrite, inputs, ())
    cohort = load_cohort(options["table"], settings.table)
    settings = study_settings(options, cohort.outcome.kind)
    _require_free(out, overwrite, inputs, settings.models)
    design = design_study(cohort, settings)
    study_file = study_file_of(options | in_words(settings, cohort.outcome.kind), cohort.codebook)
    with open_journal(out, "study") as journal:
        fits = run_study(design, workers, journal, progress)
        result = Study(cohort, design, fits, summarise(cohort, design, fits), study_file, inputs)
        if out is not None:
            result.save(out, overwrite=overwrite, save_patient_rows=save_patient_rows)
    return result


def _require_free(out: AnyPath | None, overwrite: bool, inputs: tuple[Path, ...], models: Iterable[ModelSpec]) -> None:
    if out is not None:
        results = ResultFolder(out, "study", overwrite, inputs)
        results.require_free(study_file_name(results), *(model_file_name(model.name) for model in models))
