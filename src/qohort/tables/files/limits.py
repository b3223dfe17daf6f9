"""How large a table may be."""

from qohort.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file holds {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB. "
            "Split it, or remove columns."
        )


def check_shape(rows: int, columns: int, spare_rows: int = 0) -> None:
    """`spare_rows` allows for titles and headers that have not been told from the data yet."""
    rows -= spare_rows
    sizes = (rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"), (rows * columns, MAX_CELLS, "cells")
    for size, limit, what in sizes:
        if size > limit:
            raise InputError(f"The table is past the limit of {limit:,} {what}. Split it, or use part of it.")
