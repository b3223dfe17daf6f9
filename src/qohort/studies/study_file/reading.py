"""From a study file and the options given beside it, to one set of options."""

import tomllib
from collections.abc import Mapping
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from qohort.errors import InputError, suggestion
from qohort.studies.study_file.keys import DEMO, SimulatedDevice, StudyFile, event_of
from qohort.tables.cells.text import key
from qohort.tables.files.source import Source
from qohort.tables.names import name_key
from qohort.tables.rules import ColumnRule, Join, Keys
from qohort.tables.settings import EVERY_COLUMN, TableSettings, listed, missing_by_column

Options: TypeAlias = dict[str, Any]
"""The keywords of `qohort.study` that decide its figures. `table` is the table's path, or a DataFrame."""

MAX_BYTES = 20_000_000
_TABLES: dict[str | int, type[Keys]] = {"columns": ColumnRule, "join": Join, "device": SimulatedDevice}


def all_options(source: Source, **options: Any) -> Options:
    """Those that are given overrule a study file's, and those overrule the defaults."""
    given = {name: value for name, value in options.items() if not _is_unsaid(name, value)}
    if isinstance(source, str | PathLike) and Path(source).suffix.lower() == ".toml":
        path = Path(source).expanduser()
        return _with_file(_read(path), path, given)
    if "table" in given:
        raise InputError("--table goes with a study file, whose own table it replaces. Leave it out.")
    if "target" not in given:
        raise InputError("Name the column of the outcome with --target, or give a study file.")
    if isinstance(source, str) and source == DEMO:
        return dict(StudyFile(file=DEMO)) | {"table": _demo_table()} | given
    return dict(StudyFile()) | {"table": source} | given


def table_settings(options: Options) -> TableSettings:
    return TableSettings(**{own.name: options[own.name] for own in fields(TableSettings) if own.name in options})


def _demo_table() -> Source:
    from sklearn.datasets import load_breast_cancer  # slow to import, and seldom needed

    data = load_breast_cancer(as_frame=True)
    return data.data.assign(diagnosis=data.target_names[data.target])


def _is_unsaid(name: str, value: Any) -> bool:
    return value is None or (name != "models" and isinstance(value, tuple | list | dict) and not value)


def _read(path: Path) -> StudyFile:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path.name} is past the limit of {MAX_BYTES // 10**6} MB for a study file.")
        return StudyFile.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise InputError(f"{str(path)!r} cannot be read ({error.strerror}). qohort check --write makes one.") from error
    except UnicodeError as error:
        raise InputError(f"{path.name} is not in UTF-8. Save it again in that encoding.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path.name} is not valid TOML: {error}. Text needs straight quotes, a path with backslashes single "
            "quotes, and each key may be given once."
        ) from error
    except ValidationError as error:
        raise InputError(" ".join(f"{path.name}: {_mistake(own)}" for own in error.errors()[:3])) from error


def _mistake(error: ErrorDetails) -> str:
    *within, last = place = error["loc"]
    path = ".".join(str(part + 1 if isinstance(part, int) else part) for part in place)
    if error["type"] == "extra_forbidden":
        if within and last in StudyFile.model_fields:
            return f"{path} is in the wrong place. Move {last} above the first line in square brackets."
        known = (_TABLES[within[0]] if within else StudyFile).model_fields
        return f"there is no key {path}. {suggestion(str(last), known, shown=30)}"
    if error["type"] == "missing":
        return f"{path} is missing. Add it."
    if error["type"] == "value_error":
        return f"{path}: {error['ctx']['error']}."
    return f"{path} is {error['input']!r:.60}, and {error['msg'].replace('Input should', 'should')}."


def _with_file(file: StudyFile, path: Path, given: Options) -> Options:
    for role in ("outcome", "patient", "site", "group", "time", "start"):
        if len(names := [name for name, rule in file.columns.items() if rule.role == role]) > 1:
            raise InputError(f'{path.name}: columns.{names[1]}.role is "{role}", as is that of {names[0]!r}. Keep one.')
    marked = next((name for name, rule in file.columns.items() if rule.role == "outcome"), None)
    target = given.get("target", file.target or marked)
    if target is None:
        raise InputError(f'{path.name}: target is missing. Add a line such as target = "died" at the top.')

    def is_target(name: str | None) -> bool:
        return _heading(file, name) == _heading(file, target)

    audited, *audited_event = file.audited_for or [file.target or marked or "", *event_of(file.positive, file.time)]
    if marked and not is_target(marked) and "target" not in given and is_target(audited):
        raise InputError(f'{path.name}: columns.{marked}.role is "outcome", but target is {target!r}. Make them agree.')
    own = file if is_target(file.target or marked) else StudyFile()  # another target has its own event and time
    of_outcome = {name: given.get(name, getattr(own, name)) for name in ("positive", "time", "horizon", "competing")}
    event = event_of(listed(of_outcome["positive"]), listed(of_outcome["time"]))
    is_same_event = set(map(key, event)) == set(map(key, audited_event))
    options = (
        dict(file)
        | of_outcome
        | {
            "target": target,
            "columns": _rules(file, is_audited=is_target(audited) and is_same_event),
            "join": [join.model_copy(update={"file": str(_beside(path, join.file))}) for join in file.join],
        }
    )
    missing = missing_by_column(given.get("missing"))
    missing[EVERY_COLUMN] = (*file.missing, *missing.get(EVERY_COLUMN, ()))
    if "table" in given:
        return options | given | {"missing": missing, "file": None, "sheet": given.get("sheet")}
    if file.file is None:
        raise InputError(
            f"{path.name}: file is missing, as it is after a study of a DataFrame. Add a line such as file = "
            '"patients.csv" at the top, or give the table with --table.'
        )
    return (
        options
        | given
        | {"missing": missing, "table": _demo_table() if file.file == DEMO else _beside(path, file.file)}
    )


def _heading(file: StudyFile, name: object) -> str:
    headings = {name_key(rule.rename): heading for heading, rule in file.columns.items() if rule.rename}
    return name_key(headings.get(name_key(str(name)), str(name)))


def _rules(file: StudyFile, is_audited: bool) -> Mapping[str, ColumnRule]:
    """A predictor that was fair for one outcome may give another away, so then the audit decides afresh."""
    rules = {}
    for name, rule in file.columns.items():
        if rule.role == "outcome":
            rule = rule.model_copy(
                update={"role": "left out", "why": "an earlier study's outcome"}
            )  # unless it is the target
        elif rule.role == "predictor" and not is_audited:
            rule = rule.model_copy(update={"role": None})
        rules[name] = rule
    return rules


def _beside(study_file: Path, name: str) -> Path:
    path = study_file.resolve().parent / Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"{study_file.name}: file is {name!r}, which is not there. Give its path from the study file.")
    return path
