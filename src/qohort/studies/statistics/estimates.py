"""Every figure with its interval. Folds and blocks hold whole groups, so the intervals respect groups."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from qohort.models.fitting.folds import stratified_folds
from qohort.models.fitting.groups import row_weights
from qohort.studies.statistics.intervals import Interval, around, cautious_degrees, standard_error, t_interval, wilson
from qohort.studies.statistics.metrics import Scored, auroc, denominators, figures

BLOCKS = 20
_RANGES = {
    "log_loss": (0, np.inf),
    "calibration_slope": (-np.inf, np.inf),
    "calibration_intercept": (-np.inf, np.inf),
    "net_benefit": (-np.inf, 1),
}


def fold_aurocs(repeats: Sequence[Scored], folds: np.ndarray) -> np.ndarray:
    """(repeats, folds), where `folds` is the fold of each row in each repeat."""
    numbers = range(folds.max() + 1)
    return np.array([[auroc(s[of_row == f]) for f in numbers] for s, of_row in zip(repeats, folds, strict=True)])


def auroc_interval(by_fold: np.ndarray, labels: np.ndarray) -> Interval:
    """The mean over folds. Pooling would rank one fold's model against another's, which biases it."""
    interval = t_interval(by_fold)
    cautious = around(interval.estimate, standard_error(by_fold), cautious_degrees(by_fold))
    if cautious.low <= 0.5:  # with little signal, folds depend on each other more than the correction allows
        interval = cautious
    if interval.high - interval.low < 1e-9:  # equal folds, usually perfect ones, are not certainty
        interval = wilson(interval.estimate, np.bincount(labels).min())
    return interval.within(0, 1)


def pooled_figures(
    repeats: Sequence[Scored], folds: np.ndarray, groups: np.ndarray | None, overlapping: bool = True
) -> dict[str, Interval]:
    """Figures over all the rows of a repeat, since one fold has too few events for a slope or a precision.

    Leaving out one fold at a time (the jackknife) shows how much they vary from fold to fold.
    """
    numbers, labels = np.unique(folds), repeats[0].labels
    whole = [figures(scored) for scored in repeats]
    without = [
        [figures(scored[of_row != f]) if (of_row != f).any() else all_rows for f in numbers]
        for scored, of_row, all_rows in zip(repeats, folds, whole, strict=True)
    ]
    weights = row_weights(labels, groups)
    patients = np.bincount(labels, weights)
    trials, by_class_sizes, intervals = denominators(repeats[0]), _class_size_variances(repeats[0], patients), {}
    for name in whole[0]:
        full = np.array([[of_repeat[name]] for of_repeat in whole])
        partial = np.array([[left[name] for left in of_repeat] for of_repeat in without])
        pseudo_values = len(numbers) * full - (len(numbers) - 1) * partial
        error = np.sqrt(standard_error(pseudo_values, overlapping) ** 2 + by_class_sizes[name])
        interval = around(float(full.mean()), error, cautious_degrees(pseudo_values))
        if name in trials:  # near 0 or 1, a few folds understate the doubt
            interval = interval.covering(wilson(interval.estimate, trials[name] * weights.mean()))
        elif name == "auroc":
            interval = _on_log_odds(interval, patients.min())
        intervals[name] = interval.within(*_RANGES.get(name, (0, 1)))
    return intervals


def _class_size_variances(scored: Scored, patients: np.ndarray) -> dict[str, float]:
    """Stratified folds all have the same share of events, so they hide that another cohort's would differ.

    Doubling a class, and doubling the rest, shows how each figure moves with that class's size.
    """
    rows, variances = np.arange(len(scored.labels)), defaultdict[str, float](float)
    for label in np.flatnonzero(patients):
        inside = scored.labels == label
        more, fewer = (figures(scored[np.r_[rows, rows[doubled]]]) for doubled in (inside, ~inside))
        for name in more:
            variances[name] += ((more[name] - fewer[name]) / np.log(4)) ** 2 / patients[label]
    return variances


def _on_log_odds(interval: Interval, cases: float) -> Interval:
    """An AUROC near 1 can be much lower than it looks, but not much higher."""
    share, half = interval.estimate, interval.high - interval.estimate
    if half < 1e-9 or share in (0, 1):
        return wilson(share, max(cases, 1))
    return Interval(share, *expit(logit(share) + np.array([-half, half]) / (share * (1 - share))).tolist())


def cross_validated(
    repeats: Sequence[Scored], folds: np.ndarray, groups: np.ndarray | None = None
) -> dict[str, Interval]:
    by_fold = fold_aurocs(repeats, folds)
    return pooled_figures(repeats, folds, groups) | {"auroc": auroc_interval(by_fold, repeats[0].labels)}


def single_sample(scored: Scored, groups: np.ndarray | None) -> dict[str, Interval]:
    """For one fixed model on rows that it has never seen."""
    blocks = np.zeros((1, len(scored.labels)), int)
    splits = stratified_folds(scored.labels, groups, BLOCKS, np.random.default_rng(0))
    for number, (_, rows) in enumerate(splits):
        blocks[0, rows] = number
    if not splits:  # a single group gives no measure of variation
        return {name: Interval(value, np.nan, np.nan) for name, value in figures(scored).items()}
    return pooled_figures([scored], blocks, groups, overlapping=False)


def picked_best(by_model: np.ndarray) -> np.ndarray:
    """What "take the best model" scores in each fold, when the other folds of its repeat do the picking.

    `by_model` is (models, repeats, folds). The best mean alone flatters the winner, who was partly lucky.
    """
    elsewhere = by_model.sum(axis=2, keepdims=True) - by_model
    picked = np.isclose(elsewhere, elsewhere.max(axis=0), rtol=0, atol=1e-12)
    return (by_model * picked).sum(axis=0) / picked.sum(axis=0)
