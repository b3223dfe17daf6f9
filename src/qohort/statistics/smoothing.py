"""A smooth curve of what was observed against what was predicted."""

import numpy as np

SPAN = 0.6  # the share of the rows that each point rests on
_BINS = 200


def inner_grid(values: np.ndarray, n_points: int = 40) -> np.ndarray:
    """Over all but the outermost values, which are those of few patients."""
    trim = min(max(0.025, 5 / len(values)), 0.25)
    low, high = np.quantile(values, [trim, 1 - trim])
    return np.linspace(low, high, n_points)


def smoothed(x: np.ndarray, y: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Local straight lines with tricube weights (Cleveland, 1979), through the means of narrow bins."""
    bins = np.array_split(np.argsort(x, kind="stable"), min(_BINS, len(x)))
    centres, means = (np.array([values[rows].mean() for rows in bins]) for values in (x, y))
    offsets = centres - grid[:, None]
    reach = np.maximum(1.001 * np.quantile(np.abs(offsets), SPAN, axis=1, keepdims=True), 1e-12)
    weights = np.clip(1 - np.abs(offsets / reach) ** 3, 0, None) ** 3 * [len(rows) for rows in bins]
    weights /= weights.sum(axis=1, keepdims=True)
    shift = (weights * offsets).sum(axis=1)
    centred = offsets - shift[:, None]
    variance = np.maximum((weights * centred**2).sum(axis=1), 1e-6 * reach[:, 0] ** 2)
    return weights @ means - shift * ((weights * centred) @ means) / variance


def equal_bins(predicted: np.ndarray, n_rows: int) -> list[np.ndarray]:
    """The row numbers of each, by rising prediction, for a cohort of so many rows."""
    n_bins = int(np.clip(n_rows // 35, 2, 10))
    # Equal predictions are taken in a fixed random order, not in the file's, which may follow the outcome.
    order = np.lexsort((np.random.default_rng(0).random(len(predicted)), predicted))
    return np.array_split(order, n_bins)
