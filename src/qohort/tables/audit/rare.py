"""A category of very few patients teaches nothing, and its name in a saved model could expose them."""

from dataclasses import replace

import pandas as pd

from qohort.outcomes.privacy import FEWEST_PATIENTS, PatientOfRow, are_enough, patients_in
from qohort.tables.finding import Finding
from qohort.tables.typed import TypedColumn
from qohort.words import count


def without_rare_categories(read: TypedColumn, patients: PatientOfRow) -> TypedColumn:
    """Their cells become missing, as they will be when the saved model meets them."""
    column = read.column
    if column.kind != "category":
        return read
    places = read.values.cat.codes.to_numpy()
    is_common = are_enough(patients_in(places, len(column.categories), patients))
    common = pd.Index(column.categories, dtype=str)[is_common]
    codes = {code: label for code, label in column.codes.items() if label in common}
    findings = list(read.findings)
    if cells := int((~is_common)[places[places >= 0]].sum()):
        message = (
            f"{column.name!r} has {count(cells, 'cell')} in categories of under {FEWEST_PATIENTS} patients, "
            "read as missing. Correct any slips, or merge the categories."
        )
        findings.append(Finding("rare category", column.name, message))
    column = replace(column, categories=tuple(common), codes=codes)
    return TypedColumn(column, read.values.cat.set_categories(common), findings)
