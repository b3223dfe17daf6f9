"""Deciding, column by column, what the models may use."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace

import numpy as np

from qohort.errors import InputError
from qohort.tables.audit import identifiers
from qohort.tables.audit.identifiers import Identity
from qohort.tables.audit.oddities import oddities_of
from qohort.tables.audit.rare import without_rare_categories
from qohort.tables.audit.survey import Survey
from qohort.tables.cells.column import Column
from qohort.tables.codebook import NAMING_ROLES, Role
from qohort.tables.finding import LEAKS, Exclusion, Finding, option
from qohort.tables.leaks.evidence import Leak
from qohort.tables.typed import TypedColumn, TypedTable
from qohort.tables.wishes import ON_REQUEST, Wishes

MAX_KEPT_CATEGORIES = 1000
BASELINE = "the existing score to compare with"
_BY_ROLE: dict[Role, str] = {
    "patient": "it tells the patients apart",
    "site": "it names the site",
    "group": "it groups the rows",
    "identifier": "an identifier",
    "time": "follow-up time",
    "start": "the start of follow-up",
    "left out": ON_REQUEST,
}


@dataclass
class Screening:
    predictors: dict[str, TypedColumn] = field(default_factory=dict)
    aside: dict[str, TypedColumn] = field(default_factory=dict)
    """Read, but not for the models: the existing score, and the suspects."""
    exclusions: dict[str, Exclusion] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)


def unfit_columns(table: TypedTable, survey: Survey, elsewhere: Set[str], target: str) -> dict[str, Exclusion]:
    """Those that could predict nothing, whatever the outcome. Some are filled in only `elsewhere`."""
    unfit = {}
    for name, identity in survey.identifiers.items():
        unfit[name] = Exclusion("identifier", "a row number" if identity == Identity.ROW_NUMBER else "an identifier")
    for name, tally in survey.tallies.items():
        if name == target:
            continue
        column = table.column(name)
        is_declared = table.is_stated(name) and tally.different <= identifiers.MAX_CATEGORIES
        if name in elsewhere:
            reason = "filled in only on rows with no outcome, as a repeating form is. Put each patient on one row"
            unfit[name] = Exclusion("elsewhere", reason)
        elif column.kind == "date":
            unfit[name] = Exclusion("date", "dates, which can show follow-up and do not carry over to later patients")
        elif tally.different < 2:
            unfit[name] = Exclusion("constant", "constant" if tally.different else "empty")
        elif column.categories and not is_declared and identifiers.is_free_text(column, table.raw.columns[name]):
            unfit[name] = Exclusion("free text", f"free text or scattered codes ({tally.different:,} different values)")
    return unfit


def screen(
    table: TypedTable,
    survey: Survey,
    unfit: Mapping[str, Exclusion],
    leaks: Mapping[str, Leak],
    wishes: Wishes,
    patients: np.ndarray | None,
) -> Screening:
    result = Screening()
    for name in table.raw.columns:
        if name == wishes.target:
            continue
        role, leak = wishes.roles.get(name), _standing(name, leaks.get(name), wishes)
        objection = Exclusion(leak.kind, leak.reason) if leak and leak.kind in LEAKS else unfit.get(name)
        is_kept = role == "predictor" and name not in wishes.refused
        if name == wishes.baseline and not is_kept:
            result.aside[name] = _read(table, name, survey, patients)
            result.exclusions[name] = Exclusion("requested", BASELINE)
        elif role in NAMING_ROLES and role != "identifier":
            result.exclusions[name] = Exclusion("identifier", _BY_ROLE[role])
        elif name in wishes.refused:
            result.exclusions[name] = Exclusion("requested", wishes.refused[name])
        elif objection and not is_kept:
            _exclude(result, name, objection)
            if objection.kind in LEAKS:
                result.aside[name] = _read(table, name, survey, patients)
        elif role and not is_kept:
            result.exclusions[name] = Exclusion("requested", wishes.rule(name).why or _BY_ROLE[role])
        else:
            read = result.predictors[name] = _read(table, name, survey, patients)
            result.findings += _about_predictor(name, objection, leak)
            result.findings += [*read.findings, *oddities_of(name, table.tally(name))]
    return result


def _standing(name: str, leak: Leak | None, wishes: Wishes) -> Leak | None:
    """One of a pair is harmless where the other is not used."""
    if leak is None or leak.partner is None:
        return leak
    is_kept, is_partner_kept = (wishes.roles.get(own) == "predictor" for own in (name, leak.partner))
    is_partner_out = leak.partner in wishes.refused or leak.partner == wishes.baseline
    return None if is_partner_out or (is_kept and not is_partner_kept) else leak


def _read(table: TypedTable, name: str, survey: Survey, patients: np.ndarray | None) -> TypedColumn:
    _check_can_be_kept(table.column(name))
    read = table[name]
    if name in survey.identifiers:
        read = replace(read, column=replace(read.column, personal=True))
    return without_rare_categories(read, patients)


def _about_predictor(name: str, objection: Exclusion | None, leak: Leak | None) -> list[Finding]:
    if objection:
        risk = ", though it may flatter every figure" if objection.kind in LEAKS else ""
        return [Finding("kept", name, f"{name!r} was kept on request{risk}: {objection.reason}.")]
    if leak:
        advice = f"If it is not known at the time of prediction, add {option('drop', name)}."
        return [Finding("strong", name, f"{name!r} is {leak.reason}. {advice}")]
    return []


def _check_can_be_kept(column: Column) -> None:
    if len(column.categories) > MAX_KEPT_CATEGORIES:
        raise InputError(
            f"Column {column.name!r} has {len(column.categories):,} different values, and the limit for "
            f"--keep is {MAX_KEPT_CATEGORIES:,}. Merge them into fewer categories."
        )


def _exclude(result: Screening, name: str, objection: Exclusion) -> None:
    result.exclusions[name] = objection
    undo = "" if objection.kind in ("constant", "elsewhere") else f" {option('keep', name)} keeps it."
    result.findings.append(Finding(objection.kind, name, f"{name!r} was left out: {objection.reason}.{undo}"))
