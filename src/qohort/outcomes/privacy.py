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
_OUTERMOST = np.array([0, 1])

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
    """Each column as a sorted row in which any five neighbours are of five patients. Gaps fill the end."""
    if patients is None:
        return np.sort(X.T, axis=1)
    codes = pd.factorize(patients)[0]
    by_patient = np.argsort(codes, kind="stable")
    columns = X[by_patient].T
    order = np.argsort(columns, axis=1, kind="stable")
    values, whose = np.take_along_axis(columns, order, axis=1), codes[by_patient][order]
    are_sites = codes.max() < 2 * FEWEST_PATIENTS  # so few groups would leave next to nothing
    while (is_repeat := _repeats(values, whose, are_sites)).any():
        values[is_repeat] = np.nan
        order = np.argsort(np.isnan(values), axis=1, kind="stable")
        values, whose = np.take_along_axis(values, order, axis=1), np.take_along_axis(whose, order, axis=1)
    return values


def _repeats(values: np.ndarray, whose: np.ndarray, only_if_equal: bool) -> np.ndarray:
    """The known values whose patient also has one of the four before."""
    is_repeat = np.zeros(values.shape, bool)
    for back in range(1, FEWEST_PATIENTS):
        is_same = whose[:, back:] == whose[:, :-back]
        is_repeat[:, back:] |= is_same & (values[:, back:] == values[:, :-back]) if only_if_equal else is_same
    return is_repeat & ~np.isnan(values)


def blended_quantiles(X: np.ndarray, patients: PatientOfRow, shares: np.ndarray | None = None) -> np.ndarray:
    """(columns, shares). Each is a value that five patients share, or else the mean of five neighbours.

    Without `shares`, there is one for every five rows, evenly spaced by rank.
    """
    if not X.shape[1]:
        return np.empty((0, 2 if shares is None else len(shares)))
    parts = slices(X.shape[1], 1 + _CELLS_AT_ONCE // len(X))
    return np.vstack([_blended(_ordered(X[:, part], patients), shares) for part in parts])


def _blended(ordered: np.ndarray, shares: np.ndarray | None) -> np.ndarray:
    known = np.maximum((~np.isnan(ordered)).sum(axis=1, keepdims=True), 1)
    width = np.minimum(known, FEWEST_PATIENTS)
    if shares is None:
        count = max(ordered.shape[1] // FEWEST_PATIENTS, 2)
        apart = np.maximum(known // FEWEST_PATIENTS, 2)  # means that overlap would give values away by subtraction
        shares = np.arange(count) * apart // count / (apart - 1)
    starts = np.rint(shares * (known - width)).astype(int)
    window = [np.take_along_axis(ordered, starts + step % width, axis=1) for step in range(FEWEST_PATIENTS)]
    middle = window[FEWEST_PATIENTS // 2]
    # Among four zeros, a mean would be a fifth of the one other value.
    is_shared = np.take_along_axis(_is_shared(ordered), starts + FEWEST_PATIENTS // 2 % width, axis=1)
    return np.where(is_shared, middle, middle + sum(value - middle for value in window) / FEWEST_PATIENTS)


def _is_shared(ordered: np.ndarray) -> np.ndarray:
    """Whether each value is one of at least five equal ones."""
    starts_run = ordered[:, FEWEST_PATIENTS - 1 :] == ordered[:, : 1 - FEWEST_PATIENTS]
    is_shared = np.zeros(ordered.shape, bool)
    for step in range(FEWEST_PATIENTS):
        is_shared[:, step : step + starts_run.shape[1]] |= starts_run
    return is_shared


def blended_medians(X: np.ndarray, patients: PatientOfRow) -> np.ndarray:
    return blended_quantiles(X, patients, np.array([0.5]))[:, 0]


def blended_ends(X: np.ndarray, patients: PatientOfRow) -> np.ndarray:
    return ends_from(X, blended_quantiles(X, patients, _OUTERMOST))


def ends_from(X: np.ndarray, blends: np.ndarray) -> np.ndarray:
    """(columns, 2), around all the values: as far beyond each extreme as the first or last blend lies inside it.

    Where that blend is a common value, this would give the extreme away, which is then rounded outwards instead.
    """
    extremes, outermost = _extremes(X), blends[:, [0, -1]]
    is_common = np.transpose([(end == X).any(axis=0) for end in outermost.T])
    return np.where(is_common, _rounded_outwards(extremes, outermost), extremes + (extremes - outermost))


def bounds(values: np.ndarray, patients: PatientOfRow) -> tuple[float, float]:
    """Round numbers around all the values, to show."""
    X = values[:, None]
    low, high = _rounded_outwards(_extremes(X), blended_quantiles(X, patients, _OUTERMOST))[0]
    return float(f"{low:.12g}"), float(f"{high:.12g}")


def _extremes(X: np.ndarray) -> np.ndarray:
    return np.c_[np.fmin.reduce(X), np.fmax.reduce(X)]


def _rounded_outwards(extremes: np.ndarray, blends: np.ndarray) -> np.ndarray:
    """To a multiple of 1, 2 or 5 times a power of ten, which is at least the distance between the two."""
    distance = np.abs(extremes - blends)
    power = 10 ** np.floor(np.log10(np.where(distance > 0, distance, 1)))
    step = power * np.array([1, 2, 5, 10])[np.searchsorted([1, 2, 5], distance / power)]
    outwards = np.array([-1, 1])
    return np.where(distance > 0, outwards * np.ceil(outwards * extremes / step) * step + 0.0, extremes)


def rounded(quantiles: np.ndarray) -> np.ndarray:
    """Rows of quantiles to show, each to the second digit of its spread. The digits beyond are one patient's."""
    spread = np.ptp(quantiles, axis=-1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 10 ** (1 - np.floor(np.log10(spread)))
        return np.where(spread > 0, np.round(quantiles * scale) / scale, quantiles)
