"""The privacy policy: nothing that is shown or saved unasked rests on fewer than five patients.

Throughout, `patients` has a number for each row that is the same for one patient's rows, or is None where each row is
a patient.
"""

from typing import TypeAlias

import numpy as np
import pandas as pd

from qohort.runtime.slicing import slices

FEWEST_PATIENTS = 5
_CELLS_AT_ONCE = 1 << 20

PatientOfRow: TypeAlias = np.ndarray | None


def patients_in(codes: np.ndarray, n_codes: int, patients: PatientOfRow) -> np.ndarray:
    """How many patients have each code from 0 up. Rows with a negative code count for none."""
    coded = codes >= 0
    cells = codes[coded].astype(np.int64)
    if patients is not None:
        cells = pd.unique(patients[coded] * n_codes + cells) % n_codes
    return np.bincount(cells, minlength=n_codes)


def count_patients(rows: np.ndarray, patients: PatientOfRow) -> int:
    """Among the rows of a mask."""
    return int(rows.sum()) if patients is None else len(pd.unique(patients[rows]))


def are_enough(n_patients: np.ndarray | int) -> np.ndarray:
    """To be named or described."""
    return np.asarray(n_patients) >= FEWEST_PATIENTS


def are_few(n_patients: np.ndarray | int) -> np.ndarray:
    """To be counted. A count of none is about nobody."""
    return (np.asarray(n_patients) > 0) & ~are_enough(n_patients)


def can_describe(n_patients: np.ndarray | int) -> np.ndarray:
    """By quantiles, which takes enough on each side of the median."""
    return are_enough(np.asarray(n_patients) // 2)


def withheld(n_patients: np.ndarray) -> np.ndarray:
    """Which cells of a table to hide, where the totals of its rows and columns are known.

    Beside the small cells, it hides enough others that a subtraction gives only sums of several cells and patients.
    """
    small = are_few(n_patients)
    rows, columns = small.sum(axis=1) > 0, small.sum(axis=0) > 0
    while small.any():
        hidden = n_patients[rows][:, columns]
        if not columns.all() and not _conceals(hidden):
            columns[_smallest_other(n_patients[rows].sum(axis=0), columns)] = True
        elif not rows.all() and not _conceals(hidden.T):
            rows[_smallest_other(n_patients[:, columns].sum(axis=1), rows)] = True
        else:
            break
    return np.outer(rows, columns)


def _conceals(hidden: np.ndarray) -> bool:
    """Whether the sum of each row tells too little."""
    return hidden.shape[1] > 1 and bool(are_enough(hidden.sum(axis=1)).all())


def _smallest_other(sizes: np.ndarray, taken: np.ndarray) -> int:
    """An empty line hides nothing, so it comes last."""
    return int(np.lexsort((sizes, sizes == 0, taken))[0])


def _ordered(X: np.ndarray, patients: PatientOfRow) -> np.ndarray:
    """Each column as a sorted row, in which a value that a patient repeats counts once. Gaps fill the end."""
    if patients is None:
        return np.sort(X.T, axis=1)
    by_patient = np.argsort(patients, kind="stable")
    columns = X[by_patient].T
    order = np.argsort(columns, axis=1, kind="stable")
    values, whose = np.take_along_axis(columns, order, axis=1), patients[by_patient][order]
    is_repeat = (values[:, 1:] == values[:, :-1]) & (whose[:, 1:] == whose[:, :-1])
    values[:, 1:][is_repeat] = np.nan
    return np.sort(values, axis=1)


def blended_quantiles(X: np.ndarray, patients: PatientOfRow, shares: np.ndarray | None = None) -> np.ndarray:
    """(columns, shares). Each is the mean of five neighbours, so it is a patient's value only if five share that.

    Without `shares`, there is one for every five rows, evenly spaced by rank.
    """
    if not X.shape[1]:
        return np.empty((0, 2 if shares is None else len(shares)))
    parts = slices(X.shape[1], 1 + _CELLS_AT_ONCE // len(X))
    return np.vstack([_blended(_ordered(X[:, part], patients), shares) for part in parts])


def _blended(ordered: np.ndarray, shares: np.ndarray | None) -> np.ndarray:
    known = np.maximum((~np.isnan(ordered)).sum(axis=1, keepdims=True), 1)
    width = np.clip(known // 2, 1, FEWEST_PATIENTS)
    if shares is None:
        count = max(ordered.shape[1] // FEWEST_PATIENTS, 2)
        apart = np.maximum(known // FEWEST_PATIENTS, 2)  # means that overlap would give values away by subtraction
        shares = np.arange(count) * apart // count / (apart - 1)
    starts = np.rint(shares * (known - width)).astype(int)
    first = np.take_along_axis(ordered, starts, axis=1)
    above = (np.take_along_axis(ordered, starts + step % width, axis=1) - first for step in range(1, FEWEST_PATIENTS))
    return first + sum(above) / FEWEST_PATIENTS


def blended_medians(X: np.ndarray, patients: PatientOfRow) -> np.ndarray:
    return blended_quantiles(X, patients, np.array([0.5]))[:, 0]


def blended_ends(X: np.ndarray, patients: PatientOfRow) -> np.ndarray:
    """(columns, 2), around all the values: as far beyond each extreme as the mean of the five there lies inside it."""
    extremes = np.c_[np.fmin.reduce(X), np.fmax.reduce(X)]
    return extremes + (extremes - blended_quantiles(X, patients, np.array([0, 1])))


def bounds(values: np.ndarray, patients: PatientOfRow) -> tuple[float, float]:
    """Round numbers around all the values. Each is rounded by at least the spread of the five patients at its end."""
    ordered = _ordered(values[:, None], patients)[0]
    ordered = ordered[~np.isnan(ordered)]
    return 0.0 - _rounded_up(-ordered[:FEWEST_PATIENTS]), _rounded_up(ordered[-FEWEST_PATIENTS:])


def _rounded_up(values: np.ndarray) -> float:
    if not (spread := np.ptp(values)):
        return float(values[0])
    steps = 10 ** np.floor(np.log10(spread)) * np.array([1, 2, 5, 10])
    step = steps[min(steps.searchsorted(spread), 3)]
    return float(f"{np.ceil(values.max() / step) * step:.12g}")


def rounded(quantiles: np.ndarray) -> np.ndarray:
    """Rows of quantiles to show, each to the second digit of its spread. The digits beyond are one patient's."""
    spread = np.ptp(quantiles, axis=-1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 10 ** (1 - np.floor(np.log10(spread)))
        return np.where(spread > 0, np.round(quantiles * scale) / scale, quantiles)
