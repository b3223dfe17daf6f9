"""A table of patients with known outcomes, read and audited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from qohort.errors import InputError
from qohort.tables.audit.groups import group_rows
from qohort.tables.audit.oddities import too_few_events
from qohort.tables.audit.screening import Choices, screen
from qohort.tables.files.raw import RawTable
from qohort.tables.files.source import Source, open_table
from qohort.tables.finding import Finding, unlabelled_rows
from qohort.tables.outcome import read_outcome
from qohort.tables.schema import Schema
from qohort.tables.strata import held_rows, subgroups_by


@dataclass(frozen=True, eq=False)
class Cohort:
    features: pd.DataFrame  # the columns that models may use: float64, or categories of str
    outcome: np.ndarray  # 0 to k-1; of two classes, 1 is the positive one
    labels: tuple[str, ...]  # the name of each outcome code
    target: str
    groups: np.ndarray | None  # rows with one number stay in one fold; None if all are independent
    rows: np.ndarray  # each row's position among the file's data rows, from 1
    identifiers: pd.DataFrame  # as written in the file
    unlabelled: int  # rows left out for having no outcome
    excluded: dict[str, str]  # column -> reason
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]  # how the file was read
    schema: Schema
    held: np.ndarray | None  # the mask of the final test's rows
    subgroups: dict[str, dict[str, np.ndarray]]  # column -> subgroup -> mask


def load_cohort(
    source: Source,
    target: str,
    *,
    positive: Sequence[object] = (),
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    group: str | None = None,
    categorical: Sequence[str] = (),
    missing: Mapping[str, Sequence[object]] | None = None,
    sheet: str | None = None,
    holdout: tuple[str, object] | None = None,
    subgroup: Sequence[str] = (),
) -> Cohort:
    """Read a file or DataFrame and audit it. The keywords match the command line's options.

    `holdout` is a column and the value whose rows are the final test. Their outcomes decide nothing.
    """
    table = open_table(source, sheet, [str(target)])
    target = table.names.require(target, "--target")
    choices = _choices(table, target, drop, keep, categorical, group, holdout and holdout[0])
    declared = declared_missing(table, missing)
    table = table.blanked(declared)

    target_codes = table.codes.get(target, {})
    outcome = read_outcome(target, table.columns[target], listed(positive), target_codes)
    labelled = outcome.codes >= 0
    table, outcome = table.where(labelled), replace(outcome, codes=outcome.codes[labelled])

    held = held_rows(table, choices.holdout, holdout[1]) if holdout and choices.holdout else None
    audited = np.ones(len(table), bool) if held is None else ~held
    if len(np.unique(outcome.codes[audited])) < len(outcome.classes):
        raise InputError("The rows outside the final test lack an outcome. Choose another --holdout.")

    screening = screen(table, target, outcome, choices, audited)
    if not screening.features:
        reasons = "".join(f" {name!r}: {reason}." for name, reason in list(screening.excluded.items())[:8])
        raise InputError(f"No column is left to predict {target!r} from.{reasons} --keep keeps a column.")
    features = pd.DataFrame({read.column.name: read.values for read in screening.features})
    groups, grouping = group_rows(features, outcome.codes, table.columns, screening.identifiers, choices.group)

    identifiers = [name for name in table.columns if name in screening.identifiers or name == choices.group]
    schema = Schema(
        columns=tuple(read.column for read in screening.features),
        missing={name: values for name, values in declared.items() if name in features or name == target},
        identifiers=tuple(identifiers),
        group=choices.group,
        target=target,
        classes=outcome.classes,
        target_codes=target_codes,
    )
    unlabelled = int((~labelled).sum())
    few_events = too_few_events(outcome.codes, schema.labels, features.shape[1])
    return Cohort(
        features=features,
        outcome=outcome.codes,
        labels=schema.labels,
        target=target,
        groups=groups,
        rows=np.flatnonzero(labelled) + 1,
        identifiers=table.as_written(identifiers),
        unlabelled=unlabelled,
        excluded=screening.excluded,
        findings=(*unlabelled_rows(target, unlabelled), *grouping, *few_events, *screening.findings),
        notes=table.notes,
        schema=schema,
        held=held,
        subgroups={name: subgroups_by(table, table.names.require(name, "--subgroup")) for name in listed(subgroup)},
    )


def declared_missing(table: RawTable, missing: Mapping[str, Any] | None) -> dict[str, tuple[str, ...]]:
    """The values that the user calls missing, under the table's own names for their columns."""
    declared: dict[str, tuple[str, ...]] = {}
    for name, values in (missing or {}).items():
        name = table.names.require(name, "--missing")
        declared[name] = (*declared.get(name, ()), *map(str, listed(values)))
    return declared


def listed(values: Any) -> list[Any]:
    """One value may stand for a list of one."""
    return list(values) if pd.api.types.is_list_like(values) else [] if values is None else [values]


def _choices(
    table: RawTable,
    target: str,
    drop: Sequence[str],
    keep: Sequence[str],
    categorical: Sequence[str],
    group: str | None,
    holdout: str | None,
) -> Choices:
    def columns(names: Any, option: str) -> frozenset[str]:
        found = frozenset(table.names.require(name, option) for name in listed(names))
        if target in found and option != "--categorical":
            raise InputError(f"{target!r} is the outcome, so {option} cannot name it.")
        return found

    choices = Choices(
        columns(drop, "--drop"),
        columns(keep, "--keep"),
        columns(categorical, "--categorical"),
        next(iter(columns(group, "--group")), None),
        next(iter(columns(holdout, "--holdout")), None),
    )
    if both := choices.drop & choices.keep:
        raise InputError(f"Both --drop and --keep name {min(both)!r}. Leave one of them out.")
    return choices
