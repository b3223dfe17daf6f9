"""The user's word on each column, from the options and a study file together."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from qohort.errors import InputError
from qohort.tables.cells.column import ColumnKind
from qohort.tables.codebook import TIME_ROLES, Role, time_roles
from qohort.tables.files.raw import RawTable
from qohort.tables.rules import ColumnRule
from qohort.tables.settings import EVERY_COLUMN, ColumnNames, Missing, TableSettings, listed, missing_by_column

ON_REQUEST = "dropped on request"
NOT_CHOSEN = "not among --predictors"
OF_THE_OUTCOME = "it gives the time to the event or to censoring"


@dataclass(frozen=True)
class Wishes:
    """Columns go by their names after any renaming."""

    target: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)  # of the renamed columns
    rules: Mapping[str, ColumnRule] = field(default_factory=dict)
    roles: Mapping[str, Role] = field(default_factory=dict)  # "predictor" overrules the audit
    refused: Mapping[str, str] = field(default_factory=dict)  # columns to leave out unasked, with the reason
    kinds: Mapping[str, ColumnKind] = field(default_factory=dict)
    missing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    times: tuple[str, ...] = ()  # of a time to event: a duration, or a start and an end
    baseline: str | None = None
    holdout: str | None = None
    silent: ColumnRule = field(default_factory=ColumnRule)

    def rule(self, name: str) -> ColumnRule:
        return self.rules.get(name, self.silent)

    def place(self, name: str) -> str:
        """Where a study file has the column's rule, for an error to point at."""
        return f"columns.{self.headings.get(name, name)}"

    def named(self, role: Role) -> str | None:
        return next((name for name, own in self.roles.items() if own == role), None)

    def wants(self, name: str) -> bool:
        """Whether the column could be a predictor, as far as the user goes."""
        return name not in self.refused and self.roles.get(name, "predictor") == "predictor"


def wishes_for(table: RawTable, settings: TableSettings) -> tuple[RawTable, Wishes]:
    """With the table's columns renamed."""
    by_heading = _rules_by_heading(table, settings.columns)
    names = _new_names(table, by_heading)
    original, table = table, table.renamed(names) if names else table
    rules = {names.get(heading, heading): rule for heading, rule in by_heading.items()}

    def find(name: str, option: str) -> str:
        heading = original.names.find(str(name))
        return table.names.find(str(name)) or names.get(heading or "") or table.names.require(name, option)

    target = find(settings.target, "--target")

    def several(given: ColumnNames, option: str) -> list[str]:
        found = [find(name, option) for name in listed(given)]
        if target in found and option != "--categorical":
            raise InputError(f"{target!r} is the outcome, so {option} cannot name it.")
        return found

    drop, keep = several(settings.drop, "--drop"), several(settings.keep, "--keep")
    if both := set(drop) & set(keep):
        raise InputError(f"Both --drop and --keep name {min(both)!r}. Leave one of them out.")
    chosen = set(several(split_names(table, settings.predictors), "--predictors"))
    holdout = several(settings.holdout[0] if settings.holdout else None, "--holdout")

    roles: dict[str, Role] = {name: rule.role for name, rule in rules.items() if rule.role and name != target}
    roles = {name: role for name, role in roles.items() if name not in chosen or role == "predictor"}
    roles |= dict.fromkeys(keep, "predictor")
    single: dict[Role, str | None] = {"patient": settings.patient, "site": settings.site, "group": settings.group}
    named = {role: several(name, f"--{role}")[0] for role, name in single.items() if name is not None}
    _assign(roles, named)
    times = several(split_names(table, settings.time), "--time")
    if clash := set(times) & {*keep, *chosen, *named.values(), *several(settings.baseline, "--baseline")}:
        raise InputError(f"{min(clash)!r} is part of the outcome, as --time says, so no other option can name it.")
    if times:
        roles = {name: "left out" if role in TIME_ROLES else role for name, role in roles.items()} | time_roles(times)

    unchosen = [name for name in table.columns if chosen and name not in chosen and name not in keep]
    left_out = {name: rules[name].why or ON_REQUEST for name, role in roles.items() if role == "left out"}
    refused = {name: why for name, why in left_out.items() if why in (ON_REQUEST, NOT_CHOSEN)}  # not the audit's doing
    refused |= dict.fromkeys(unchosen, NOT_CHOSEN) | dict.fromkeys(drop, ON_REQUEST)
    refused |= dict.fromkeys(holdout, "it picks the final test") | dict.fromkeys(times, OF_THE_OUTCOME)
    kinds: dict[str, ColumnKind] = {name: rule.type for name, rule in rules.items() if rule.type}
    kinds |= dict.fromkeys(several(settings.categorical, "--categorical"), "category")
    kinds |= {name: "category" for name, rule in rules.items() if rule.cuts}
    return table, Wishes(
        target=target,
        headings={name: heading for heading, name in names.items()},
        rules=rules,
        roles=roles,
        refused=refused,
        kinds=kinds,
        missing=declared_missing(table, settings.missing),
        times=tuple(times),
        baseline=next(iter(several(settings.baseline, "--baseline")), None),
        holdout=next(iter(holdout), None),
    )


def declared_missing(table: RawTable, missing: Missing) -> dict[str, tuple[str, ...]]:
    """The values that the user calls missing, under the table's own names for their columns."""
    declared: dict[str, tuple[str, ...]] = {}
    for name, values in missing_by_column(missing).items():
        name = name if name == EVERY_COLUMN else table.names.require(name, "--missing")
        declared[name] = (*declared.get(name, ()), *values)
    return declared


def split_names(table: RawTable, given: ColumnNames) -> list[str]:
    """At commas, but not at those within a column's name."""
    names = []
    for text in listed(given):
        parts = [text] if table.names.find(str(text)) else str(text).split(",")
        names += [part.strip() for part in parts if part.strip()]
    return names


def _rules_by_heading(table: RawTable, rules: Mapping[str, ColumnRule]) -> dict[str, ColumnRule]:
    """A column that is left out anyway need not be there."""
    wanted = {name: rule for name, rule in rules.items() if rule.role != "left out" or table.names.find(name)}
    return {table.names.require(name, f"the study file's [columns.{name}]"): rule for name, rule in wanted.items()}


def _new_names(table: RawTable, rules: Mapping[str, ColumnRule]) -> dict[str, str]:
    names = {heading: rule.rename.strip() for heading, rule in rules.items() if rule.rename.strip()}
    taken = set(table.columns) - set(names)
    for heading, name in names.items():
        if name in taken:
            raise InputError(f"columns.{heading}.rename: another column is called {name!r}. Choose another name.")
        taken.add(name)
    return names


def _assign(roles: dict[str, Role], named: Mapping[Role, str]) -> None:
    """An option takes its role from the column that a study file gave it to."""
    if len(set(named.values())) < len(named):
        raise InputError("--patient, --site and --group need different columns.")
    for name, role in roles.items():
        if role in named:
            roles[name] = "identifier"
    roles.update({name: role for role, name in named.items()})
    if {"site", "group"} <= set(roles.values()):
        raise InputError("Give --site or --group, not both. --patient names the patients within sites.")
