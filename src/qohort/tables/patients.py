"""New patients, read by a model's codebook. Nothing about a predictor is guessed afresh."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from qohort.errors import InputError
from qohort.outcomes.outcome import Outcome
from qohort.outcomes.survival import TimeToEvent
from qohort.tables.audit.identifiers import identity_by_name
from qohort.tables.audit.ranking import ranked
from qohort.tables.audit.survey import survey
from qohort.tables.cells.column import Column, read_column
from qohort.tables.cells.edits import Edits
from qohort.tables.cells.tally import Tally
from qohort.tables.codebook import NAMING_ROLES, Codebook, Entry, Role
from qohort.tables.editing import apply_edits
from qohort.tables.files.raw import RawTable
from qohort.tables.files.source import Source, open_table
from qohort.tables.finding import Finding, unlabelled_rows
from qohort.tables.linking.grouping import Grouper, Grouping, Keys
from qohort.tables.outcome.episodes import require_whole_follow_up
from qohort.tables.outcome.known import known_outcomes, stored_codes
from qohort.tables.outcome.status import require_statuses
from qohort.tables.outcome.times import in_unit_of, read_times
from qohort.tables.settings import EVERY_COLUMN, ColumnNames, Missing
from qohort.tables.typed import TypedTable
from qohort.tables.wishes import declared_missing, split_names
from qohort.words import listing


@dataclass(frozen=True)
class Reading:
    """The user's word on a file of new patients. The fields are those of `qohort.validate`."""

    sheet: str | None = None
    missing: Missing = None
    encoding: str | None = None
    patient: str | None = None
    group: str | None = None
    time: ColumnNames = ()


@dataclass(frozen=True, eq=False)
class Patients:
    features: pd.DataFrame  # the columns, types and categories of the training table
    identifiers: pd.DataFrame  # as written in the file
    rows: np.ndarray  # each row's position among the file's data rows, from 1
    findings: tuple[Finding, ...]
    notes: tuple[Finding, ...]  # how the file was read
    outcome: Outcome | None = None
    grouping: Grouping = field(default_factory=Grouping)
    unlabelled: int = 0

    @property
    def groups(self) -> np.ndarray | None:
        return self.grouping.outermost


def load_patients(source: Source, codebook: Codebook, reading: Reading, *, with_outcome: bool = False) -> Patients:
    """One row for each data row of the file; `with_outcome` leaves out those that have no outcome."""
    needed = codebook.with_role("predictor", "outcome") if with_outcome else codebook.with_role("predictor")
    table = open_table(source, reading.sheet, [entry.heading for entry in needed], reading.encoding)
    if names := split_names(table, reading.time):
        codebook = codebook.with_times([table.names.require(name, "--time") for name in names])
    needed += codebook.times if with_outcome else []
    found = _locate(table, needed)
    # A few rows may not show that "18.500" is thousands, but the training table did.
    unsure = [entry for entry in needed if table.decimal is None and entry.column and entry.column.decimal_comma]
    table = replace(table, decimals={found[entry.name]: "," for entry in unsure})
    table = apply_edits(table, _edits(table, needed, found, reading.missing))
    if not with_outcome:
        features, findings = _features(table, codebook, found)
        identifiers = table.as_written(_identifiers(table, codebook, found.values()))
        return Patients(features, identifiers, np.arange(len(table)) + 1, ranked(findings), table.notes)

    target = found[codebook.target]
    values, about_outcome = known_outcomes(table, target, codebook)
    labelled = values >= 0 if codebook.classes else ~np.isnan(values)
    if codebook.follow_up:
        require_statuses(target, values, table.parsed[found[codebook.times[-1].name]])
    unlabelled, rows = int((~labelled).sum()), np.flatnonzero(labelled) + 1
    table, times = table.where(labelled), None
    if codebook.follow_up:
        names = [found[entry.name] for entry in codebook.times]
        times, about_times = in_unit_of(codebook.follow_up, read_times(table, names, rows, codebook.times[-1].unit))
        about_outcome += about_times
    outcome = codebook.outcome_of(values[labelled], times)
    features, findings = _features(table, codebook, found)
    grouping = _grouping(table, codebook, reading, found, features, outcome)
    findings = [*unlabelled_rows(codebook.target, unlabelled), *about_outcome, *grouping.findings, *findings]
    identifiers = table.as_written(_identifiers(table, codebook, found.values()))
    return Patients(features, identifiers, rows, ranked(findings), table.notes, outcome, grouping, unlabelled)


def _edits(table: RawTable, needed: list[Entry], found: dict[str, str], missing: Missing) -> dict[str, Edits]:
    further = declared_missing(table, missing)
    everywhere = further.pop(EVERY_COLUMN, ())
    edits = {name: Edits(missing=values) for name, values in further.items()}
    for entry in needed:
        name = found[entry.name]
        edits[name] = replace(entry.edits, missing=(*entry.edits.missing, *further.get(name, ()), *everywhere))
    return edits


def _features(table: RawTable, codebook: Codebook, found: dict[str, str]) -> tuple[pd.DataFrame, list[Finding]]:
    columns, findings = {}, []
    for column in codebook.columns:
        columns[column.name], about = _read(table, found[column.name], column)
        findings += about
    return pd.DataFrame(columns, copy=False), findings


def _identifiers(table: RawTable, codebook: Codebook, needed: Collection[str]) -> list[str]:
    """The training table's, and any others that this one names as such."""
    personal = [entry for entry in codebook.entries if entry.column and entry.column.personal]
    known = {_find(table, entry) for entry in (*codebook.with_role(*NAMING_ROLES), *personal)}
    columns = table.columns.items()
    return [n for n, cells in columns if n in known or (n not in needed and identity_by_name(n, cells) is not None)]


def _grouping(
    table: RawTable,
    codebook: Codebook,
    reading: Reading,
    found: dict[str, str],
    features: pd.DataFrame,
    outcome: Outcome,
) -> Grouping:
    def in_training(role: Role) -> str | None:
        return next((_find(table, entry) for entry in codebook.with_role(role)), None)

    patient = table.names.require(reading.patient, "--patient") if reading.patient else None
    group = table.names.require(reading.group, "--group") if reading.group else None
    if not (patient or group):
        patient, group = in_training("patient"), in_training("group")
    if group and len(table.parsed[group].identities.dictionary) < 2:  # as in a cohort from one new site
        group = None
    # Sites are not held out here. They only tell apart patients who have one number.
    keys = Keys(patient=patient, group=group, scope=in_training("site"))
    typed, target = TypedTable(table), found[codebook.target]
    times = [found[entry.name] for entry in codebook.times]
    seen = survey(typed, target, outcome.strata, lambda name: False)
    predictors = [Tally.of_codes(pd.factorize(values, sort=True)[0]) for _, values in features.items()]
    identifiers = {name: identity for name, identity in seen.identifiers.items() if name not in times}
    grouper = Grouper(typed, seen.tallies, identifiers, keys, target, outcome.strata)
    if isinstance(outcome, TimeToEvent):
        require_whole_follow_up(outcome, grouper.patients, seen.tallies)
    return grouper.grouping(predictors)


def _find(table: RawTable, entry: Entry) -> str | None:
    return table.names.find(entry.heading) or table.names.find(entry.name)


def _locate(table: RawTable, needed: list[Entry]) -> dict[str, str]:
    """The file's name for each needed column."""
    found = {entry.name: _find(table, entry) for entry in needed}
    exact = {entry.heading for entry in needed if entry.heading == found[entry.name]}
    absent = [e.heading for e in needed if (own := found[e.name]) is None or (own != e.heading and own in exact)]
    if absent:
        lacking = f"The model needs columns that the table lacks: {listing(map(repr, absent))}. Add or rename them."
        raise InputError(f"{lacking} {table.advice}".strip())
    return {name: own for name, own in found.items() if own}


def _read(table: RawTable, name: str, column: Column) -> tuple[pd.Series, list[Finding]]:
    values, findings = read_column(column, table.parsed[name])
    if findings and values.isna().all() and name in table.codes:
        values, findings = read_column(column, stored_codes(table, name))
    knows_values = column.kind != "category" or column.categories
    if findings and knows_values and values.isna().all() and table.columns[name].null_count <= len(table) - 20:
        expected = ", ".join(map(repr, column.categories[:8])) or f"{column.kind} values"
        raise InputError(f"No cell of column {name!r} can be used: the model was trained on {expected}.")
    return values, findings
