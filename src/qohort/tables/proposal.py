"""The codebook that follows from the user's word and the audit."""

from collections.abc import Mapping

from qohort.tables.audit.screening import Screening
from qohort.tables.audit.survey import Survey
from qohort.tables.cells.column import Column
from qohort.tables.cells.edits import Edits
from qohort.tables.codebook import NAMING_ROLES, TIME_ROLES, Codebook, Entry, FollowUp, Role
from qohort.tables.files.raw import RawTable
from qohort.tables.leaks.evidence import Leak
from qohort.tables.outcome.target import RARE, Target
from qohort.tables.wishes import Wishes


def roles_of(
    wishes: Wishes, survey: Survey, screening: Screening, leaks: Mapping[str, Leak], key: str | None
) -> dict[str, Role]:
    """`key` is the column that was found to tell the patients apart."""
    roles: dict[str, Role] = dict.fromkeys(screening.exclusions, "left out")
    times = [name for name, leak in leaks.items() if leak.is_time and name in screening.aside and wishes.wants(name)]
    if times and wishes.named("time") is None:
        surest = max(times, key=lambda name: leaks[name].kind == "leak")
        roles[surest] = "time"
    roles |= dict.fromkeys(survey.identifiers, "identifier")
    if key and not (wishes.named("patient") or wishes.named("group")):
        roles[key] = "patient"
    roles |= {name: role for name, role in wishes.roles.items() if role in (*NAMING_ROLES, *TIME_ROLES)}
    roles |= dict.fromkeys(screening.predictors, "predictor")
    return roles | {wishes.target: "outcome"}


def propose(
    table: RawTable,
    wishes: Wishes,
    target: Target,
    roles: Mapping[str, Role],
    screening: Screening,
    edits: Mapping[str, Edits],
    follow_up: FollowUp | None,
) -> Codebook:
    columns = {name: read.column for name, read in screening.predictors.items()}
    values = tuple(value for side in target.classes for value in side)
    codes = table.codes.get(target.name, {})
    if RARE in values:
        codes = {code: label for code, label in codes.items() if label in values}
    columns[target.name] = target.measured.column if target.measured else Column(target.name, "category", values, codes)
    entries = []
    for name in table.columns:
        rule, column = wishes.rule(name), columns.get(name)
        read = screening.aside[name].column if name == wishes.baseline and name in screening.aside else column
        entry = Entry(
            name=name,
            role=roles[name],
            heading=wishes.headings.get(name, name),
            column=column,
            edits=edits[name],
            label=rule.label or table.labels.get(name) or edits[name].prefix.rstrip(":"),
            unit=rule.unit or (read.unit if read else ""),
            why=screening.exclusions[name].reason if name in screening.exclusions else "",
            stated=wishes.kinds.get(name),
        )
        entries.append(entry)
    return Codebook(tuple(entries), target.classes, follow_up)
