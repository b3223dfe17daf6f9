"""`qohort.check`: what a study would read from a table, and what looks wrong, without fitting anything."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qohort.errors import InputError
from qohort.outcomes.privacy import PatientOfRow, are_few, bounds, can_describe, count_patients, rounded
from qohort.report.verdict import outcome_sentence, patients_sentence
from qohort.runtime.outputs import AnyPath, files_among, new_file, require_free
from qohort.studies.study_file.reading import all_options, table_settings
from qohort.studies.study_file.writing import as_toml, study_file_of
from qohort.tables import Cohort, load_cohort
from qohort.tables.cells.column import Column
from qohort.tables.files.source import Source
from qohort.tables.settings import ColumnNames, Missing
from qohort.words import count, listing, measured


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    cohort: Cohort

    @property
    def introduction(self) -> list[str]:
        """How the file was read, and its outcome."""
        cohort = self.cohort
        patients = patients_sentence(cohort.count_patients(), len(cohort.outcome))
        sites = f"They come from {count(len(own.names), 'site')}." if (own := cohort.grouping.sites) else ""
        used = f"Models would use {count(cohort.features.shape[1], 'column')}."
        summary = filter(None, (outcome_sentence(cohort.description), self._sides(), patients, sites, used))
        return [*(note.message for note in cohort.notes), " ".join(summary)]

    def _sides(self) -> str:
        codebook = self.cohort.codebook
        if codebook.follow_up and codebook.classes[0]:
            return f"Censoring is {listing(codebook.classes[0], 20)}."
        if codebook.follow_up or len(classes := codebook.classes) != 2:
            return ""
        return f"The other side is {listing(classes[0], 20)}."

    @property
    def columns(self) -> pd.DataFrame:
        """A row for each column but the outcome: those that are used, and then those that are left out."""
        rows: list[tuple[str, str, str, str]] = []
        for entry in self.cohort.codebook.with_role("predictor"):
            values = self.cohort.features[entry.name]
            assert entry.column is not None
            numbers = (values.cat.codes.where(values.notna()) if entry.column.kind == "category" else values).to_numpy()
            holds = _values(entry.column, numbers, self.cohort.grouping.patients, entry.unit)
            labelled = f"{entry.label}: {holds}" if entry.label else holds
            rows.append((entry.name, entry.column.kind, f"{np.isnan(numbers).sum():,}", labelled))
        roles = {entry.name: entry.role for entry in self.cohort.codebook.with_role("patient", "site", "group")}
        rows += [(name, roles.get(name, "left out"), "", why) for name, why in self.cohort.excluded.items()]
        return pd.DataFrame(rows, columns=["column", "read as", "missing", "holds"])

    @property
    def findings(self) -> list[str]:
        """What the audit did or noticed, and how to undo or fix it."""
        return [finding.message for finding in self.cohort.findings]

    @property
    def conclusion(self) -> list[str]:
        return [f"- {message}" for message in self.findings] or ["Nothing looks wrong."]

    def __repr__(self) -> str:
        return "\n".join([*self.introduction, "", self.columns.to_string(index=False), "", *self.conclusion])


def _values(column: Column, numbers: np.ndarray, patients: PatientOfRow, unit: str) -> str:
    known = numbers[~np.isnan(numbers)]
    if column.personal or not can_describe(count_patients(~np.isnan(numbers), patients)):
        return ""
    if column.kind == "category":
        return listing((repr(name) if "," in name else name for name in column.categories), 6)
    if ((known == 0) | (known == 1)).all():
        no, yes = (are_few(count_patients(numbers == value, patients)) for value in (0, 1))
        share = "very few" if yes else "nearly all" if no else f"{known.mean():.0%}"
        return f"{1 if column.kind == 'number' else 'yes'} in {share}"
    low, high = map(measured, bounds(numbers, patients))
    median = measured(rounded(np.quantile(known, [0.25, 0.5, 0.75]))[1])
    unit = "days since 1970" if column.kind == "date" else unit
    return f"within {low} to {high}, median {median} {unit}".strip()


def check(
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
    write: AnyPath | None = None,
    overwrite: bool = False,
) -> Check:
    """Reads and audits a table as `qohort.study` would.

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
    write : a .toml file to save the codebook and settings in, to edit and then give to `qohort.study`.
    overwrite : whether to replace that file.
    """
    if write is not None:
        _require_place(Path(write), files_among(source, table), overwrite)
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
    if write is not None:
        with new_file(write, overwrite=overwrite) as draft:
            draft.write_text(as_toml(study_file_of(options, cohort.codebook), Path(write).parent), "utf-8")
    return Check(cohort)


def _require_place(write: Path, inputs: tuple[Path, ...], overwrite: bool) -> None:
    if write.suffix.lower() != ".toml":
        raise InputError(f"Give --write a name that ends in .toml, not {write.name!r}.")
    place = require_free(write, overwrite=True, inputs=inputs)
    if place.exists() and not overwrite:
        raise InputError(
            f"{write} already exists, and may hold your edits. Choose another --write, or add --overwrite."
        )
