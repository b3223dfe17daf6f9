"""Columns that say who a patient is or where a row stands, and columns of free text."""

import re
from enum import IntEnum

import numpy as np
import pandas as pd

from qohort.tables.cells.column import FEW_VALUES, Column
from qohort.tables.cells.text import Cells, is_text, matches
from qohort.tables.names import words

MAX_CATEGORIES = 100

_PERSON = (
    "patient|pat|pt|subject|subj|participant|person|individual|case|child|donor|proband|paciente|patienten"
)
_RECORD = "record|sample|study|specimen|encounter|accession|serial|chart|file|row|hospital|medicalrecord|nhs|s|sl|sr"
_NUMBER = "id|no|nr|num|nbr|number|code|codenumber|key|identifier|#"
_PATIENT_ID = re.compile(
    rf"(?:unique|anon)?(?:(?:{_PERSON})(?:{_NUMBER})?|id(?:{_PERSON}|no|num|number)?|identifier"
    r"|mrn|ssn|[pesur]id|u?subjid|seqn|u?uid|uhid|nhsn(?:o|umber))"
)
_NAME = re.compile(rf"(?:{_PERSON}|first|last|sur|fore|full|given|family)?name|initials|nombre|nom")
_OTHER_ID = re.compile(
    rf"(?:{_RECORD})(?:{_NUMBER})|unnamed\d*|index|rownames?|rn|(?:tele)?phone(?:{_NUMBER})?|email|address"
)
_MAYBE_ID = re.compile(rf"{_RECORD}|{_NUMBER}|column1|x|n|obs")


class Identity(IntEnum):
    """What an identifier stands for. Repeats of a lower one say more surely that rows share a patient."""

    PATIENT = 0
    RECORD = 1
    NAME = 2
    ROW_NUMBER = 3


def identity_by_name(name: str, different: int, filled: int) -> Identity | None:
    """A "case" column of 0 and 1, or a "site_id" with a few values, identifies nobody."""
    parts = words(name)
    joined = "".join(parts)
    all_differ = different == filled
    if different < 5 and not all_differ:
        return None
    if _PATIENT_ID.fullmatch(joined):
        return Identity.PATIENT
    if _NAME.fullmatch(joined):
        return Identity.NAME
    if _OTHER_ID.fullmatch(joined) or {"id", "uuid"} & {*parts[:1], *parts[-1:]}:
        return Identity.RECORD if all_differ or different > max(FEW_VALUES, min(filled / 20, 100)) else None
    return (
        Identity.RECORD
        if all_differ and _MAYBE_ID.fullmatch(joined) and joined not in ("x", "n", "s", "column1")
        else None
    )


def identity_by_number(name: str, values: np.ndarray, cells: Cells, is_first: bool) -> Identity | None:
    known = values[np.isfinite(values)]
    if len(known) < 10 or (known % 1).any() or known.min() < 0 or "age" in words(name):
        return None
    different, span = len(np.unique(known)), known.max() - known.min() + 1
    in_order = bool((np.diff(known) >= 0).all())
    digits = len(f"{known.min():.0f}")
    if different == len(known):
        if span == different or (span <= 1.5 * different and different >= 20):
            return Identity.ROW_NUMBER
        if (
            is_first
            and different >= 20
            and (in_order or (_MAYBE_ID.fullmatch("".join(words(name))) and digits > 3))
        ):
            return Identity.RECORD
    if different < 20:
        return None
    same_length = digits == len(f"{known.max():.0f}")
    if different > 0.8 * len(known) and ((is_first and digits >= 5) or (same_length and digits >= 7)):
        return Identity.RECORD if (known % 10).any() else None  # rounded counts end in 0
    if is_text(cells) and matches(cells, r"^0\d{3,}$").mean() > 0.3:
        return Identity.RECORD
    numbers_patients = is_first and in_order and span == different and known.min() % 100 == 1
    return Identity.RECORD if numbers_patients else None


def identity_by_text(column: Column, filled: int) -> Identity | None:
    """Codes such as "P017" or "9f3ac1e2", whether or not they repeat."""
    names = pd.Series(column.categories[:5000])
    if len(names) < FEW_VALUES or names.str.contains(r"\d").mean() < 0.9 or names.str.count(" ").mean() > 1:
        return None
    if names.str.fullmatch(r"[\d.,]+ ?[/–-] ?[\d.,]{1,3}").all() and len(column.categories) < filled:
        return None  # bands and ratios
    one_pattern = names.str.replace(r"\d+", "0", regex=True).str.lower().nunique() == 1
    is_hash = (
        names.str.len().min() >= 8 and names.str.len().nunique() == 1 and not names.str.contains(" ").any()
    )
    numerous = len(names) >= 20 or names.str.contains(r"\D0\d").any()
    return (
        Identity.RECORD
        if len(column.categories) > 0.9 * filled or (numerous and (one_pattern or is_hash))
        else None
    )


def free_text(column: Column, filled: int) -> str | None:
    """Why a column of words is no use as categories, if so."""
    different = len(column.categories)
    wordy = np.mean([name.count(" ") for name in column.categories[:1000]]) >= 4
    if different == filled or different > max(filled / 2, 5) or (wordy and different > 20):
        return f"free text ({different:,} different values in {filled:,} cells)"
    if different > MAX_CATEGORIES:
        return f"free text or codes ({different:,} different values, and the limit is {MAX_CATEGORIES})"
    return None
