"""Opening a table of any format."""

import csv
import zipfile
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import chardet
import pandas as pd
import pyarrow as pa
import pyreadstat
from python_calamine import CalamineError

from qohort.errors import InputError
from qohort.tables.files.arff import read_arff
from qohort.tables.files.delimited import read_delimited
from qohort.tables.files.frames import STATISTICAL, read_frame, read_parquet, read_statistical
from qohort.tables.files.limits import check_bytes, check_shape
from qohort.tables.files.raw import RawTable
from qohort.tables.files.workbook import read_workbook

Source: TypeAlias = str | PathLike[str] | pd.DataFrame

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMATS = "CSV, TSV, Excel, Parquet, ARFF, SPSS, Stata or SAS"
_UNREADABLE = (
    OSError,
    UnicodeError,
    csv.Error,
    zipfile.BadZipFile,
    CalamineError,
    pa.ArrowException,
    pyreadstat.ReadstatError,
    pyreadstat.PyreadstatError,
)


def open_table(source: Source, sheet: str | None = None, expected: Collection[str] = ()) -> RawTable:
    """`expected` holds column names that help to find the right sheet and the header."""
    if isinstance(source, pd.DataFrame):
        return read_frame(source)
    if not isinstance(source, str | PathLike):
        raise InputError(f"A table is a file's path or a pandas DataFrame, not a {type(source).__name__}.")
    path = Path(source).expanduser()
    try:
        if not path.is_file():
            problem = "is a folder" if path.is_dir() else "does not exist"
            raise InputError(f"{str(source)!r} {problem}. Give the path of a table on this computer.")
        check_bytes(path.stat().st_size)
        table = _read_file(path, sheet, expected)
    except _UNREADABLE as error:
        raise InputError(f"{path.name} cannot be read ({error}). Save it again as {_FORMATS}.") from error
    check_shape(len(table), len(table.columns))
    return table


def _read_file(path: Path, sheet: str | None, expected: Collection[str]) -> RawTable:
    with path.open("rb") as file:
        start = file.read(16)
    suffix = path.suffix.lower()
    if start.startswith(_WORKBOOK_MARKS):
        return read_workbook(path, sheet, expected)
    if sheet is not None:
        raise InputError(f"{path.name} is not a workbook, so it has no sheets. Leave out --sheet.")
    if start.startswith(b"PAR1"):
        return read_parquet(path)
    if suffix in STATISTICAL:
        return read_statistical(path)
    encoding = chardet.detect(path.read_bytes(), max_bytes=path.stat().st_size + 1, prefer_superset=True)[
        "encoding"
    ]
    if encoding is None or suffix in (".json", ".jsonl", ".xml", ".html", ".pdf"):
        raise InputError(
            f"{path.name} is not a table in a known format. Unpack it, or save it as {_FORMATS}."
        )
    return read_arff(path, encoding) if suffix == ".arff" else read_delimited(path, encoding, expected)
