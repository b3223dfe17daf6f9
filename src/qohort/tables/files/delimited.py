"""CSV, TSV and their relatives."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

import clevercsv
import pyarrow as pa
from pyarrow import csv as arrow_csv

from qohort.errors import InputError
from qohort.tables.cells.text import Cells, trimmed
from qohort.tables.files.grid import grid_of, table_in
from qohort.tables.files.header import TOP_ROWS, Row
from qohort.tables.files.limits import check_shape
from qohort.tables.files.raw import RawTable

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


def read_delimited(path: Path, encoding: str, expected: Collection[str]) -> RawTable:
    with path.open(encoding=encoding) as file:
        lines = list(islice(filter(str.strip, file), TOP_ROWS))
    if not lines:
        raise InputError("The table is empty. Export it again.")
    check_shape(1, max(lines[-1].count(separator) for separator in ",;\t|") + 1)
    separator = _separator(lines)
    widths = Counter(len(row) for row in _split(lines, separator))
    width = max(widths, key=lambda width: (width > 1, widths[width], width))

    quotes_are_padded = any(re.search(rf'(^|[{separator}]) +"', line) for line in lines)
    grid = None if separator == " " or quotes_are_padded else _even_grid(path, encoding, separator, width)
    note = f"Text in {encoding}, separated by {SEPARATORS[separator]}."
    if grid is None:
        with path.open(encoding=encoding) as file:
            grid, remark = _uneven_grid(_split(file, separator), width)
        note += remark
    return table_in(grid, expected, note, "." if separator in ", " else None)


def _separator(lines: list[str]) -> str:
    if declared := re.fullmatch(r'"?sep=([,;\t|])"?\s*', lines[0]):
        return declared[1]
    sample = "".join(line[:2000].strip("\n") + "\n" for line in lines)
    # Spaces also occur inside names and titles, so they separate only where nothing else does.
    usual = [s for s in ",;\t|" if 2 * sum(s in line for line in lines) > len(lines)]
    if len(usual) < 2:
        return usual[0] if usual else " " if all(" " in line.strip() for line in lines[-2:]) else ","
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=usual)
    return dialect.delimiter if dialect and dialect.delimiter in usual else usual[-1]


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _even_grid(path: Path, encoding: str, separator: str, width: int) -> list[Cells] | None:
    """The quick way, which needs every line to have `width` cells."""
    names = [str(index) for index in range(width)]
    chunks: list[list[pa.Array]] = [[] for _ in names]
    rows = 0
    try:
        with pa.OSFile(str(path)) as file:
            for batch in arrow_csv.open_csv(
                file,
                arrow_csv.ReadOptions(
                    column_names=names, encoding=encoding, block_size=1 << 22, use_threads=False
                ),
                arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            ):
                check_shape(rows := rows + len(batch), width, spare_rows=TOP_ROWS)
                for column, cells in zip(chunks, batch.columns, strict=True):
                    column.append(trimmed(cells))
    except pa.ArrowInvalid:
        return None
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def _uneven_grid(rows: Iterator[Row], width: int) -> tuple[list[Cells], str]:
    """Lines of other lengths are titles and notes, or end in cells that were left off or left empty."""
    top = list(islice(rows, TOP_ROWS))
    first_full = next((index for index, row in enumerate(top) if len(row) >= width), 0)
    if first_full and _lacks_row_names(top[first_full - 1], top[first_full:], width):
        top[first_full - 1].insert(0, "")
    width = max([width, *(_filled_width(row) for row in top[: first_full + 1])])

    blocks, short, line = [], [], 0
    block = top
    while block:
        for row in block:
            line += 1
            if _filled_width(row) > width:
                raise InputError(
                    f"Line {line} has {len(row)} cells, but the table has {width} columns. "
                    "Put quotes around values that hold the separator."
                )
            if line > first_full and 1 < _filled_width(row) <= len(row) < width:
                short.append((line, len(row)))
            row[width:] = []
            row += [""] * (width - len(row))
        check_shape(line, width, spare_rows=TOP_ROWS)
        blocks.append(grid_of(block))
        block = list(islice(rows, 20_000))

    grid = [
        pa.chunked_array([c for cells in parts for c in cells.chunks]) for parts in zip(*blocks, strict=True)
    ]
    if len(short) == 1 and 2 * short[0][1] > width and _gaps_in_last_column(grid) == 1:
        raise InputError(
            f"Line {short[0][0]} has {short[0][1]} cells, but the table has {width} columns. "
            "Add the cells that it lacks, or export the file again if it is cut off."
        )
    remark = f" Lines that stop early ({len(short):,}) were read as ending in empty cells." if short else ""
    return grid, remark


def _filled_width(row: Row) -> int:
    return next((index for index in range(len(row), 0, -1) if row[index - 1].strip()), 0)


def _lacks_row_names(header: Row, below: list[Row], width: int) -> bool:
    """R writes no heading over its row names, so its header is one cell short."""
    rows = [row for row in below if len(row) == width]
    names_differ = len({row[0] for row in rows}) == len(rows)
    return len(header) == width - 1 > 1 and names_differ and any(row[-1].strip() for row in rows)


def _gaps_in_last_column(grid: list[Cells]) -> int:
    return int((grid[-1].is_null().to_numpy() & grid[1].is_valid().to_numpy()).sum())
