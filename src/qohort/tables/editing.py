"""Makes the user's edits to a table, and those that its cells call for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from qohort.errors import InputError, suggestion
from qohort.tables.audit.identifiers import identity_by_name
from qohort.tables.audit.missing_codes import codes_in_outcome, find_missing_codes
from qohort.tables.cells.categories import match_levels
from qohort.tables.cells.edits import Edits, common_prefix, edited
from qohort.tables.cells.parsed import ParsedCells
from qohort.tables.cells.tally import Tally
from qohort.tables.cells.text import Spellings, key
from qohort.tables.codebook import NAMING_ROLES
from qohort.tables.files.raw import RawTable
from qohort.tables.finding import Finding
from qohort.tables.outcome.target import MAX_CLASSES
from qohort.tables.settings import EVERY_COLUMN, listed
from qohort.tables.wishes import Wishes
from qohort.words import count, listing


@dataclass
class Editor:
    """Notes all that it does, for the codebook."""

    wishes: Wishes
    edits: dict[str, Edits] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def edit(self, table: RawTable, names: Iterable[str], meant: object = ()) -> RawTable:
        """Values that are `meant` are not taken for missing codes."""
        stated = {name: self._stated(table, name) for name in names}
        table = apply_edits(table, stated)
        found = self._missing_codes(table, stated, {key(str(value)) for value in listed(meant)})
        table = apply_edits(table, {name: Edits(missing=codes) for name, codes in found.items()})
        regrouping = {name: self._regrouping(table, name) for name in stated if name in self.wishes.rules}
        for name, edits in stated.items():
            declared = table.missing.get(name, ())
            missing = tuple(dict.fromkeys((*edits.missing, *declared, *found.get(name, ()))))
            self.edits[name] = replace(regrouping.get(name, edits), prefix=edits.prefix, missing=missing)
            if declared:
                message = f"In {name!r}, the file marks {listing(declared)} as no answer, read as missing."
                self.findings.append(Finding("missing code", name, message))
        return apply_edits(table, regrouping)

    def _stated(self, table: RawTable, name: str) -> Edits:
        missing = (*(self.wishes.rule(name).missing or ()), *self.wishes.missing.get(name, ()))
        if EVERY_COLUMN in self.wishes.missing and not self._names_rows(table, name):
            missing += self.wishes.missing[EVERY_COLUMN]
        return Edits(common_prefix(table.columns[name]), missing)

    def _names_rows(self, table: RawTable, name: str) -> bool:
        """Patient 99 is a patient."""
        return self.wishes.roles.get(name) in NAMING_ROLES or identity_by_name(name, table.columns[name]) is not None

    def _missing_codes(self, table: RawTable, names: Iterable[str], meant: set[str]) -> dict[str, tuple[str, ...]]:
        tallies = {name: tally for name in names if (tally := self._numbers_of(table, name)) is not None}
        target = self.wishes.target
        if target in tallies and tallies[target].different <= MAX_CLASSES:
            suspected = {target: codes_in_outcome(tallies[target])}
        else:
            suspected = find_missing_codes(tallies)
        found = {}
        for name, numbers in suspected.items():
            spared = meant | set(self.wishes.rule(name).recode)
            spelled = (key(str(number)) for number in numbers)
            codes = tuple(code for code in spelled if code not in spared)
            if codes and not self._names_rows(table, name):
                found[name] = codes
                rows = np.isin(tallies[name].values, list(map(float, codes))).sum()
                self.findings.append(_about_codes(name, codes, int(rows)))
        return found

    def _numbers_of(self, table: RawTable, name: str) -> Tally | None:
        """Of a column of numbers about whose codes the user has not spoken."""
        rule, parsed = self.wishes.rule(name), table.parsed[name]
        is_category = name in table.categorical or (self.wishes.kinds.get(name) == "category" and not rule.cuts)
        if rule.missing is not None or (is_category and name != self.wishes.target) or not parsed.may_be_numbers:
            return None
        try:
            return parsed.tally if 2 * parsed.numbers().odd.sum() < len(table) else None
        except InputError:  # it is raised again if the column is wanted
            return None

    def _regrouping(self, table: RawTable, name: str) -> Edits:
        rule = self.wishes.rule(name)
        place = self.wishes.place(name)
        if rule.recode:
            _require_values(table.parsed[name], list(rule.recode), table.codes.get(name, {}), f"{place}.recode")
        if not rule.cuts:
            return Edits(recode=rule.recode)
        numbers = edited(table.parsed[name], Edits(recode=rule.recode), {}).numbers()
        if numbers.odd.sum() > np.isfinite(numbers.values).sum():
            raise InputError(f"{place}.cuts: {name!r} holds words, not numbers. Merge categories with recode.")
        return Edits(recode=rule.recode, cuts=tuple(rule.cuts), groups=rule.cut_names)


def apply_edits(table: RawTable, edits: Mapping[str, Edits]) -> RawTable:
    after = {name: edited(table.parsed[name], own, table.codes.get(name, {})) for name, own in edits.items()}
    return table.changed({name: own.cells for name, own in after.items() if own is not table.parsed[name]})


def _require_values(parsed: ParsedCells, values: list[str], labels: Mapping[str, str], place: str) -> None:
    names = parsed.levels.names
    _, unknown = match_levels(Spellings(values, np.arange(len(values))), names, labels)
    if unknown.any():
        value = values[int(unknown.argmax())]
        raise InputError(f"{place}: no row has the value {value!r}. {suggestion(value, names)}")


def _about_codes(name: str, codes: tuple[str, ...], rows: int) -> Finding:
    message = (
        f"{name!r} is {' or '.join(codes)} in {count(rows, 'row')}, apart from its other values, and that was read "
        "as missing. If it is a value, set missing = [] for the column in a study file."
    )
    return Finding("missing code", name, message)
