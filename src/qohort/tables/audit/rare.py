"""A category of one or two patients teaches nothing, and its name in a saved model could expose them."""

from dataclasses import replace

from qohort.tables.finding import Finding
from qohort.tables.typed import TypedColumn
from qohort.words import count

FEWEST_IN_CATEGORY = 3


def without_rare_categories(read: TypedColumn) -> TypedColumn:
    """Their cells become missing, as they will be when the saved model meets them."""
    column = read.column
    if column.kind != "category":
        return read
    sizes = read.values.value_counts(sort=False)
    common = sizes.index[sizes >= FEWEST_IN_CATEGORY].astype(str).rename(None)
    codes = {code: label for code, label in column.codes.items() if label in common}
    findings = list(read.findings)
    if cells := sizes[sizes < FEWEST_IN_CATEGORY].sum():
        message = (
            f"{column.name!r} has {count(cells, 'cell')} in categories of under {FEWEST_IN_CATEGORY} rows, "
            "read as missing. Correct any slips, or merge the categories."
        )
        findings.append(Finding("rare category", column.name, message))
    column = replace(column, categories=tuple(common), codes=codes)
    return TypedColumn(column, read.values.cat.set_categories(common), findings)
