"""The outcomes of another cohort, read by a model's codebook."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from qohort.errors import InputError
from qohort.outcomes.privacy import FEWEST_PATIENTS
from qohort.outcomes.survival import CENSORED
from qohort.tables.audit.missing_codes import find_missing_codes
from qohort.tables.cells.categories import match_levels
from qohort.tables.cells.column import Column, read_column
from qohort.tables.cells.parsed import ParsedCells
from qohort.tables.cells.tally import Tally
from qohort.tables.cells.text import as_text, tidy
from qohort.tables.codebook import Codebook
from qohort.tables.files.raw import RawTable
from qohort.tables.finding import Finding
from qohort.tables.outcome.status import means_no_event
from qohort.tables.outcome.target import BLANK, RARE, means_undecided
from qohort.words import count, listing


def known_outcomes(table: RawTable, name: str, codebook: Codebook) -> tuple[np.ndarray, list[Finding]]:
    """Each row's class or cause, with -1 for none; or its measurement, with NaN."""
    column = codebook.outcome.column
    assert column is not None
    if not codebook.classes:
        return _measured(table.parsed[name], column)
    if codebook.classes[0] == (BLANK,) and not codebook.follow_up:
        return _ticked(table.parsed[name]), []
    return _codes(table, name, column, codebook)


def _measured(parsed: ParsedCells, column: Column) -> tuple[np.ndarray, list[Finding]]:
    read, findings = read_column(column, parsed)
    if read.isna().all():
        raise InputError(f"Column {parsed.name!r} holds no outcomes.")
    values = read.to_numpy(float)
    codes = list(find_missing_codes({parsed.name: Tally.of_numbers(values)}).get(parsed.name, ()))
    if codes:
        message = f"In {parsed.name!r}, {listing(f'{code:g}' for code in codes)} lay apart and was read as missing."
        findings.append(Finding("blank outcome", parsed.name, message))
    return np.where(np.isin(values, codes), np.nan, values), findings


def _ticked(parsed: ParsedCells) -> np.ndarray:
    ticked, _ = read_column(Column(parsed.name, "tick box"), parsed)
    is_unknown = ticked.isna() | ((parsed.levels.codes < 0) & parsed.cells.is_valid().to_numpy())
    return np.where(is_unknown, -1, ticked).astype(int)


def _codes(table: RawTable, name: str, column: Column, codebook: Codebook) -> tuple[np.ndarray, list[Finding]]:
    parsed, values = table.parsed[name], list(column.categories)
    positions, unknown = match_levels(parsed.spellings, values, column.codes)
    if unknown.any() and name in table.codes and (RARE not in values or positions.max() < 0):
        positions, unknown = match_levels(stored_codes(table, name).spellings, values, {})
    codes = np.array([code for code, merged in enumerate(codebook.classes) for _ in merged] + [-1])[positions]

    def rows_that(test: Callable[[str], bool]) -> np.ndarray:
        return np.array(list(map(test, parsed.spellings.texts)))[parsed.spellings.codes]

    without_event = np.zeros(len(codes), bool)
    if codebook.follow_up:
        without_event = unknown & rows_that(lambda value: means_no_event(value) and not value.strip().isdigit())
        codes[parsed.cells.is_null().to_numpy() & (BLANK in values)] = CENSORED
    if unknown.any():
        unknown &= ~(without_event | rows_that(means_undecided))
    # More of them could be the event under another name, and in a time to event any could compete with it.
    if RARE in values and not codebook.follow_up and unknown.sum() <= max(FEWEST_PATIENTS - 1, (codes == 1).sum() / 10):
        without_event, unknown = unknown, without_event
    if unknown.any():
        stranger = as_text(table.columns[name])[int(unknown.argmax())].as_py()
        raise InputError(
            f"Column {name!r} holds {stranger!r}, but the model knows only {', '.join(map(repr, values))}. "
            "Write the outcome as in the training table."
        )
    codes[without_event] = 0
    if codes.max() < 0:
        raise InputError(f"Column {name!r} holds no outcomes.")
    meaning = "censored" if codebook.follow_up else "no event"
    message = (
        f"{count(without_event.sum(), 'row')} with a {name!r} that was rare or absent in training count as {meaning}."
    )
    return codes, [Finding("blank outcome", name, message)] if without_event.any() else []


def stored_codes(table: RawTable, name: str) -> ParsedCells:
    """The numbers under a column's value labels, for a model that was trained on those."""
    stored = {label: code for code, label in table.codes[name].items()}
    labels, positions = table.parsed[name].spellings
    codes = pa.chunked_array([[stored.get(tidy(label)) for label in labels]], pa.string())
    return ParsedCells(name, codes.take(positions), ".")
