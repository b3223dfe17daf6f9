"""Writes a file so that a reader finds all of it or none, and nothing is overwritten unasked."""

import codecs
import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from qohort.errors import InputError
from qohort.runtime.authors import author_of
from qohort.runtime.drafts import UNFINISHED, remove_dead_drafts, scratch_in

AnyPath = str | os.PathLike[str]
# What file managers, office programs and network drives leave in a folder, in lower case.
_CLUTTER = {".ds_store", ".localized", "icon\r", "desktop.ini", "thumbs.db", "ehthumbs.db", ".directory"}
_CLUTTER_STARTS = ("._", "~$", ".~lock.", ".nfs")


def _is_content(name: str) -> bool:
    return name.lower() not in _CLUTTER and not name.startswith((UNFINISHED, *_CLUTTER_STARTS))


def _is_taken(place: Path) -> bool:
    if place.is_dir():
        return any(_is_content(entry.name) for entry in place.iterdir())
    return place.exists()


def unused(path: AnyPath) -> Path:
    """`path`, or if that is taken the first of `name-2`, `name-3`… that is not."""
    first = Path(path)
    paths = (first.with_stem(f"{first.stem}-{n}") if n > 1 else first for n in count(1))
    return next(path for path in paths if not _is_taken(path))


def files_among(*sources: object) -> tuple[Path, ...]:
    """Those that are paths, and not tables or models in memory."""
    return tuple(Path(source).expanduser().resolve() for source in sources if isinstance(source, str | os.PathLike))


def is_among(file: Path, inputs: Sequence[Path]) -> bool:
    """Under any spelling, and through any link."""
    return file.exists() and any(other.exists() and file.samefile(other) for other in inputs)


def require_place(place: Path, *, overwrite: bool, folder: bool) -> None:
    if place.exists() and place.is_dir() != folder:
        raise InputError(f"{place} is not a {'folder' if folder else 'file'}. Choose another --out.")
    remove_dead_drafts(place if place.is_dir() else place.parent)
    if not overwrite and _is_taken(place):
        raise InputError(f"{place} already exists. Choose another --out, or replace it with --overwrite.")
    nearest = next(parent for parent in place.absolute().parents if parent.exists())
    if not (nearest.is_dir() and os.access(place if place.exists() else nearest, os.W_OK)):
        raise InputError(f"{place} cannot be written. Choose another --out.")


def require_closed(file: Path) -> None:
    """Windows replaces no file that a program such as Excel has open."""
    try:
        file.open("r+b").close()
    except PermissionError as error:
        raise InputError(f"{file} is open in another program, or read-only. Close it, or write elsewhere.") from error


def require_free(path: AnyPath, *, overwrite: bool, inputs: Sequence[Path] = ()) -> Path:
    """Refuses a file that must stay, before any time is spent on what would go there."""
    place = Path(path).expanduser()
    if is_among(place, inputs):
        raise InputError(f"{place} is an input, so it will not be replaced. Choose another name.")
    if place.is_file() and (command := author_of(place)):
        raise InputError(f"{place} was written by qohort {command}, so it will not be replaced. Choose another name.")
    require_place(place, overwrite=overwrite, folder=False)
    if place.is_file():
        require_closed(place)
    return place


@contextmanager
def new_file(path: AnyPath, *, overwrite: bool = False) -> Iterator[Path]:
    """A path to write to. The file moves to `path` once the block has finished."""
    place = require_free(path, overwrite=overwrite)
    with scratch_in(place.parent) as scratch:
        draft = scratch / place.name
        yield draft
        draft.replace(place)


def plain(value: Any) -> Any:
    """As JSON can hold it: an undefined figure is null."""
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_json(content: Any, path: Path) -> None:
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n", "utf-8")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    columns = [
        pa.array(values, from_pandas=True) if values.dtype.kind in "iuf" else _as_text(values)
        for _, values in frame.items()
    ]
    names = _as_text(frame.columns)
    texts = [names, *(column for column in columns if column.type == pa.string())]
    is_ascii = all(pc.all(pc.string_is_ascii(text), min_count=0).as_py() for text in texts)
    with path.open("wb") as file:
        if not is_ascii:  # without the mark, Excel reads accents in the machine's own code page
            file.write(codecs.BOM_UTF8)
        arrow_csv.write_csv(pa.table(columns, names=names.to_pylist()), file)


def _as_text(values: pd.Series | pd.Index) -> pa.Array:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front, which keeps it text."""
    texts = pa.array(values.astype("string"), from_pandas=True).cast(pa.string())
    is_harmless = pc.match_substring_regex(texts, r"^[+-]?\d*\.?\d*$")  # a signed number, or a sign alone
    return pc.if_else(is_harmless, texts, pc.replace_substring_regex(texts, r"^([\s\pZ]*[=+\-@])", r"'\1"))
