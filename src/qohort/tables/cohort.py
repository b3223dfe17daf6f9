"""A table of patients with known outcomes, read and audited."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qohort.errors import InputError
from qohort.outcomes.classes import Classes
from qohort.outcomes.groups import count_groups
from qohort.outcomes.outcome import Description, Outcome
from qohort.outcomes.survival import TimeToEvent
from qohort.tables.audit.oddities import oddities_of, too_few_events
from qohort.tables.audit.ranking import ranked
from qohort.tables.audit.screening import Screening, screen, unfit_columns
from qohort.tables.audit.survey import Survey, survey
from qohort.tables.cells.tally import Tally
from qohort.tables.codebook import NAMING_ROLES, Codebook
from qohort.tables.editing import Editor
from qohort.tables.files.raw import RawTable, notes_of
from qohort.tables.files.source import Source, open_table
from qohort.tables.finding import LEAKS, Exclusion, Finding
from qohort.tables.joining import joined
from qohort.tables.leaks.evidence import Leak
from qohort.tables.leaks.search import find_leaks
from qohort.tables.linking.grouping import Grouper, Grouping, Keys
from qohort.tables.outcome.episodes import require_whole_follow_up
from qohort.tables.outcome.reading import outcomes_of, target_of
from qohort.tables.outcome.target import about_outcome, without_rare_values
from qohort.tables.proposal import propose, roles_of
from qohort.tables.settings import TableSettings, listed
from qohort.tables.strata import held_rows, site_masks, subgroups_by
from qohort.tables.typed import TypedColumn, TypedTable
from qohort.tables.wishes import Wishes, wishes_for


@dataclass(frozen=True, eq=False)
class Cohort:
    codebook: Codebook
    features: pd.DataFrame  # the columns that models may use: float64, or categories of str
    aside: pd.DataFrame  # the existing score and the suspects, likewise
    outcome: Outcome
    grouping: Grouping
    rows: np.ndarray  # each row's position among the file's data rows, from 1
    identifiers: pd.DataFrame  # as written in the file
    unlabelled: int  # rows left out for having no outcome
    exclusions: dict[str, Exclusion]
    leaks: dict[str, Leak]
    findings: tuple[Finding, ...]
    notes: tuple[Finding, ...]  # how the file was read
    baseline: str | None  # the column of the existing score
    held: np.ndarray | None  # the mask of the final test's rows
    subgroups: dict[str, dict[str, np.ndarray]]  # column -> subgroup -> mask

    @property
    def target(self) -> str:
        return self.codebook.target

    @property
    def groups(self) -> np.ndarray | None:
        return self.grouping.outermost

    @property
    def suspects(self) -> list[str]:
        """The columns that the audit left out for giving the outcome away."""
        return [name for name, exclusion in self.exclusions.items() if exclusion.kind in LEAKS]

    def with_partner(self, suspect: str) -> tuple[str, ...]:
        partner = self.leaks[suspect].partner
        return tuple(name for name in self.suspects if name in (suspect, partner))

    def count_patients(self, rows: np.ndarray | slice = slice(None)) -> int:
        patients = self.grouping.patients
        return len(self.rows[rows]) if patients is None else len(pd.unique(patients[rows]))

    @property
    def excluded(self) -> dict[str, str]:
        """Each column that is left out, with the reason in words."""
        return {name: exclusion.reason for name, exclusion in self.exclusions.items()}

    @property
    def description(self) -> Description:
        return self.outcome.describe(self.target)

    @property
    def sha256(self) -> str:
        """Of the table as it was read, so it is the same however the file was saved."""
        digest = hashlib.sha256(repr((list(self.features), self.outcome.labels)).encode())
        rows = pd.util.hash_pandas_object(self.features, index=False).to_numpy()
        for part in (rows, self.outcome.y, self.groups):
            if part is not None:
                digest.update(part.astype("<i8" if part.dtype.kind == "i" else part.dtype).tobytes())
        return digest.hexdigest()


def load_cohort(source: Source, settings: TableSettings) -> Cohort:
    """Reads a file or DataFrame and audits it. The outcomes of a final test decide nothing."""
    whole, wishes, about_joins = _open(source, settings)
    editor = Editor(wishes)
    whole = editor.edit(whole, [wishes.target], meant=[*listed(settings.positive), *listed(settings.competing)])
    target = target_of(whole, wishes, settings)
    labelled = target.codes >= 0
    target, rows = target.where(labelled), np.flatnonzero(labelled) + 1
    raw = editor.edit(whole.where(labelled), (name for name in whole.columns if name != target.name))
    table = TypedTable(raw, wishes)
    held = held_rows(table, wishes.holdout, settings.holdout[1]) if settings.holdout and wishes.holdout else None
    audited = np.ones(len(raw), bool) if held is None else ~held
    outcome, follow_up, about_horizon = outcomes_of(target, raw, wishes, settings.horizon, rows, audited)
    if not outcome[audited].has_every_stratum:
        raise InputError("The rows outside the final test lack an outcome. Choose another --holdout.")

    found = survey(table, target.name, outcome.strata, wishes.wants)
    keys = Keys(wishes.named("patient"), wishes.named("site"), wishes.named("group"), wishes.holdout)
    identifiers = {name: identity for name, identity in found.identifiers.items() if name not in wishes.times}
    grouper = Grouper(table, found.tallies, identifiers, keys, target.name, outcome.strata)
    if isinstance(outcome, TimeToEvent):
        require_whole_follow_up(outcome, grouper.patients, found.tallies)
    unfit = unfit_columns(table, found, _filled_elsewhere(whole, labelled), target.name)
    candidates = _candidates(found, unfit, wishes, keys)
    leaks = find_leaks(candidates, raw.labels, wishes.named("time"), target, outcome, audited, grouper.patients)
    screening = screen(table, found, unfit, leaks, wishes, grouper.patients)
    _require_predictors(screening, wishes)
    grouping = grouper.grouping([table.tally(name) for name in screening.predictors])
    if count_groups(grouping.patients) != count_groups(grouper.patients):  # copies of a row are no more patients
        screening = screen(table, found, unfit, leaks, wishes, grouping.patients)
    target = without_rare_values(target, table.raw.parsed[target.name], grouping.patients)
    roles = roles_of(wishes, found, screening, leaks, grouping.key)
    codebook = propose(raw, wishes, target, roles, screening, editor.edits, follow_up)
    if isinstance(outcome, Classes | TimeToEvent):  # rare values have lost their names
        outcome = replace(outcome, names=codebook.labels)

    unlabelled = int((~labelled).sum())
    findings = [*about_joins, *editor.findings, *about_outcome(target, unlabelled), *grouping.findings]
    if target.measured:
        findings += oddities_of(target.name, Tally.of_numbers(outcome.y))
    findings += [*about_horizon, *screening.findings, *too_few_events(outcome, len(screening.predictors))]
    subgroups = {
        by: subgroups_by(table, raw.names.require(by, "--subgroup"), grouping.patients)
        for by in listed(settings.subgroup)
    }
    if grouping.sites:
        subgroups = {grouping.sites.column: site_masks(grouping.sites, grouping.patients)} | subgroups
    return Cohort(
        codebook=codebook,
        features=_frame(screening.predictors, len(raw)),
        aside=_frame(screening.aside, len(raw)),
        outcome=outcome,
        grouping=grouping,
        rows=rows,
        identifiers=raw.as_written([entry.name for entry in codebook.with_role(*NAMING_ROLES)]),
        unlabelled=unlabelled,
        exclusions=screening.exclusions,
        leaks=leaks,
        findings=ranked(findings),
        notes=notes_of(raw),
        baseline=wishes.baseline,
        held=held,
        subgroups=subgroups,
    )


def _open(source: Source, settings: TableSettings) -> tuple[RawTable, Wishes, list[Finding]]:
    headings = {rule.rename: heading for heading, rule in settings.columns.items()}
    target = str(settings.target)
    table = open_table(source, settings.sheet, [headings.get(target, target)], settings.encoding)
    findings = []
    for join in settings.join:
        table, about = joined(table, join)
        findings += about
    return *wishes_for(table, settings), findings


def _filled_elsewhere(table: RawTable, labelled: np.ndarray) -> set[str]:
    if labelled.all():
        return set()
    filled = {name: cells.is_valid().to_numpy() for name, cells in table.columns.items() if cells.null_count}
    return {name for name, mask in filled.items() if mask.any() and not mask[labelled].any()}


def _candidates(found: Survey, unfit: Mapping[str, Exclusion], wishes: Wishes, keys: Keys) -> dict[str, Tally]:
    """The columns to search for leaks. A dropped follow-up time is among them, since it points to its siblings."""
    others = {wishes.target, *wishes.times, keys.patient, keys.site, keys.group}
    is_usable = {name: name not in unfit or wishes.roles.get(name) == "predictor" for name in found.tallies}
    return {name: tally for name, tally in found.tallies.items() if is_usable[name] and name not in others}


def _require_predictors(screening: Screening, wishes: Wishes) -> None:
    if screening.predictors:
        return
    exclusions = sorted(screening.exclusions.items(), key=lambda item: item[1].kind == "requested")
    reasons = "".join(f" {column!r}: {why.reason}." for column, why in exclusions[:8])
    raise InputError(f"No column is left to predict {wishes.target!r} from.{reasons} --keep keeps a column.")


def _frame(columns: Mapping[str, TypedColumn], rows: int) -> pd.DataFrame:
    return pd.DataFrame({name: read.values for name, read in columns.items()}, pd.RangeIndex(rows))
