"""Every column of a table as the reader types it, with no outcome and no audit."""

import pandas as pd

from qohort.tables.files.source import open_table
from qohort.tables.typed import infer, typed


def read_table(source, expected=()):
    table = open_table(source, expected=expected)
    return pd.DataFrame({name: typed(table, infer(table, name)).values for name in table.columns})
