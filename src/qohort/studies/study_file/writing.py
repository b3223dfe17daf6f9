"""A study file from a codebook and settings, with comments that say how to change it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import tomlkit

from qohort.studies.study_file.keys import DEMO, StudyFile, event_of
from qohort.studies.study_file.reading import Options
from qohort.tables.cells.edits import group_names
from qohort.tables.codebook import Codebook, Entry
from qohort.tables.rules import ColumnRule, Join
from qohort.tables.settings import listed

_OPENING = """\
# A qohort study: what each column means, and the settings. Run it with: qohort study THIS_FILE
# It holds no patient's values. Paths start from this file's folder, and options overrule it.
"""
# Each key with its comment, and an example to show while it is not set.
_SETTINGS: list[dict[str, tuple[str, Any]]] = [
    {
        "file": ("the table", "patients.csv"),
        "sheet": ("of a workbook", "Data"),
        "encoding": ("if letters come out garbled", "cp1251"),
        "missing": ("values that mean missing in every column", ["-999"]),
    },
    {
        "target": ("the outcome", None),
        "positive": ("the values that are the event", ["yes"]),
        "time": ("of a time to event: a column of durations, or a start and an end date", ["days"]),
        "horizon": ("the time that risks are by", 365),
        "competing": ("the values that rule the event out", ["other death"]),
        "audited_for": ("leave this: for another outcome, the predictors are audited afresh", None),
    },
    {
        "models": ("all, unless named", ["hamiltonian", "logistic"]),
        "folds": ("with a site, one site is left out at a time instead", None),
        "repeats": ("", None),
        "seed": ("", None),
        "threshold": ('or "cost=4", "sensitivity=0.9", or a risk such as "0.2"', None),
        "subgroup": ("columns whose values get figures of their own", ["sex"]),
        "baseline": ("an existing score to compare with", "score"),
        "holdout": ("the rows of a final test", ["year", "2024"]),
        "prevalence": ("of the event in the population, if this is a case-control sample", 0.02),
        "permutations": ("reruns on shuffled outcomes", None),
        "twins": ("also run each quantum model without entanglement", None),
    },
]
_JOIN = """
# A further file, with at most one row for each value of the key:
# [[join]]
# file = "labs.csv"
# on = "patient_id"
# their = "ID"  # the key's name there, if it differs
"""
_COLUMNS = """
# The columns, by their names in the file. One that is not listed is audited afresh.
#   role        "predictor" is used, whatever the audit says. "left out", "identifier" and "time" (of
#               follow-up) are not. "patient" and "site" decide the folds. One is the "outcome".
#   type        "number", "category", "yes/no", "tick box" (blank means no) or "date"
#   categories  their order. Those that are not listed follow.
#   missing     the values that mean missing. With [], no code such as 99 is taken for one.
#   label, unit for the report
#   rename = "age"
#   recode = { "ex-smoker" = "smoker", "never asked" = "" }
#   cuts = [50, 65], with groups = ["young", "middle", "old"] if you like. A cut starts the higher group.
"""


def study_file_of(options: Options, codebook: Codebook) -> StudyFile:
    """Its paths are absolute until it is written."""
    table = options["table"]
    follow_up, time = codebook.follow_up, [entry.name for entry in codebook.times]
    positive = list(codebook.classes[1]) if len(codebook.classes) == 2 or follow_up else []
    own = {
        "file": (DEMO if options["file"] == DEMO else None) if isinstance(table, pd.DataFrame) else _absolute(table),
        "target": codebook.target,
        "audited_for": [codebook.target, *event_of(positive, time)],
        "positive": positive,
        "time": time,
        "horizon": follow_up and follow_up.horizon,
        "competing": [value for cause in codebook.classes[2:] for value in cause] if follow_up else [],
        "missing": [],  # each column lists its own
        "threshold": str(options["threshold"]),
        "subgroup": [str(name) for name in listed(options["subgroup"])],
        "holdout": None if options["holdout"] is None else tuple(map(str, options["holdout"])),
        "columns": {entry.heading: _rule(entry, options["columns"].get(entry.heading)) for entry in codebook.entries},
    }
    return StudyFile.model_validate({key: options[key] for key in StudyFile.model_fields} | own)


def as_toml(study: StudyFile, folder: Path) -> str:
    """For a file in this folder."""
    values = dict(study) | {"file": study.file if study.file in (None, DEMO) else _relative(study.file, folder)}
    blocks = [_OPENING, *("\n" + "".join(_settings(keys, values)) for keys in _SETTINGS)]
    if study.device:
        blocks.append(_table("[device]", study.device.model_dump(exclude_none=True)))
    blocks += [_join(join, folder) for join in study.join] or [_JOIN]
    blocks.append(_COLUMNS)
    for heading, rule in study.columns.items():
        blocks.append(_table(f"[columns.{tomlkit.key(heading).as_string()}]", rule.model_dump(exclude_defaults=True)))
    return "".join(blocks)


def _rule(entry: Entry, earlier: ColumnRule | None) -> ColumnRule:
    edits, column = entry.edits, entry.column if entry.role == "predictor" else None
    earlier = earlier or ColumnRule()
    return ColumnRule(
        role=entry.role,
        why=entry.why if entry.role in ("left out", "time") else "",
        type=column.kind if column and not column.personal else entry.stated,
        categories=list(column.categories) if column and not (column.personal or edits.cuts) else [],
        unit=entry.unit,
        label=entry.label,
        missing=list(edits.missing) or earlier.missing,
        rename="" if entry.name == entry.heading else entry.name,
        recode=dict(edits.recode),
        cuts=list(edits.cuts),
        groups=list(edits.groups) if edits.cuts and edits.groups != group_names(edits.cuts) else [],
    )


def _settings(keys: Mapping[str, tuple[str, Any]], values: Mapping[str, Any]) -> Iterator[str]:
    for key, (comment, example) in keys.items():
        is_set = values[key] not in (None, [])
        line = _line(key, values[key]) if is_set else f"# {_line(key, example)}"
        yield f"{line}  # {comment}\n" if comment else f"{line}\n"


def _join(join: Join, folder: Path) -> str:
    return _table("[[join]]", join.model_dump(exclude_defaults=True) | {"file": _relative(join.file, folder)})


def _table(header: str, values: Mapping[str, Any]) -> str:
    return "".join(f"\n{line}" for line in (header, *(_line(key, value) for key, value in values.items()))) + "\n"


def _line(key: str, value: Any) -> str:
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        inline.update(value)
        value = inline
    return f"{key} = {tomlkit.item(value).as_string()}"


def _absolute(path: str | os.PathLike[str]) -> str:
    return str(Path(path).expanduser().resolve())


def _relative(path: str, folder: Path) -> str:
    with suppress(ValueError):  # Windows has no such path to another drive
        path = os.path.relpath(_absolute(path), _absolute(folder))
    return Path(path).as_posix()
