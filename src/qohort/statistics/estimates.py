"""Every figure with its interval. Folds and blocks hold whole groups, so the intervals respect groups."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from qohort.outcomes.folds import stratified_folds
from qohort.outcomes.groups import row_weights
from qohort.outcomes.outcome import Outcome
from qohort.statistics.intervals import Interval, around, cautious_degrees, standard_error, t_interval, wilson
from qohort.statistics.kinds import ASSESSMENTS
from qohort.statistics.scored import Scored

BLOCKS = 20
FEW_FOLDS, ENOUGH_FOLDS = 5, 10


def fold_scores(outcome: Outcome, repeats: Sequence[np.ndarray], folds: np.ndarray) -> np.ndarray:
    """The main metric, (repeats, folds), from each row's predictions and fold in each repeat."""
    assessment = ASSESSMENTS[outcome.kind]
    return np.array([assessment.by_fold(outcome, *of_repeat) for of_repeat in zip(repeats, folds, strict=True)])


def main_interval(by_fold: np.ndarray, outcome: Outcome, groups: np.ndarray | None = None) -> Interval:
    """The mean over folds. Pooling would rank one fold's model against another's, which biases it."""
    assessment = ASSESSMENTS[outcome.kind]
    interval = t_interval(by_fold)
    cautious = around(interval.estimate, standard_error(by_fold), cautious_degrees(by_fold))
    if cautious.low <= assessment.chance:  # with little signal, folds depend on each other more than is corrected for
        interval = cautious
    if assessment.main.is_concordance and interval.high - interval.low < 1e-9:  # perfect folds are not certainty
        interval = wilson(interval.estimate, outcome.settled_sizes.min())
    if assessment.main.is_concordance and by_fold.size < FEW_FOLDS:  # two sites may agree by luck
        interval = interval.covering(wilson(interval.estimate, outcome.settled_sizes.min()))
    if by_fold.size < ENOUGH_FOLDS or groups is not None:
        patients = _settled_patients(outcome, row_weights(outcome.strata, groups))
        interval = _at_least_sampling_error(interval, outcome, patients)
    return interval.within(assessment.main.least, assessment.main.most)


def _settled_patients(outcome: Outcome, weights: np.ndarray) -> np.ndarray:
    return np.bincount(outcome.strata, weights * outcome.is_settled)


def _at_least_sampling_error(interval: Interval, outcome: Outcome, patients: np.ndarray) -> Interval:
    """A few folds, or folds of a few groups, can agree by luck, and then show less doubt than the patients leave."""
    assessment = ASSESSMENTS[outcome.kind]
    least = around(interval.estimate, assessment.least_error(interval.estimate, patients), np.inf)
    if assessment.main.is_concordance and 0 < least.estimate < 1:
        least = _on_log_odds(least, patients.min())
    return interval.covering(least)


def pooled_figures(
    repeats: Sequence[Scored], folds: np.ndarray, groups: np.ndarray | None, overlapping: bool = True
) -> dict[str, Interval]:
    """Figures over all the rows of a repeat, since one fold has too few events for a slope or a precision.

    Leaving out one fold at a time (the jackknife) shows how much they vary from fold to fold.
    """
    outcome = repeats[0].outcome
    numbers = np.unique(folds)
    assessment = ASSESSMENTS[outcome.kind]
    whole = [assessment.figures(scored) for scored in repeats]
    without = [
        [assessment.figures(scored[of_row != f]) if (of_row != f).any() else all_rows for f in numbers]
        for scored, of_row, all_rows in zip(repeats, folds, whole, strict=True)
    ]
    weights = row_weights(outcome.strata, groups)
    patients = _settled_patients(outcome, weights)
    trials = assessment.trials(repeats[0])
    from_strata = _stratum_size_variances(repeats[0], weights)
    metrics = {metric.name: metric for metric in assessment.metrics}
    intervals = {}
    for name in whole[0]:
        full = np.array([[of_repeat[name]] for of_repeat in whole])
        partial = np.array([[left[name] for left in of_repeat] for of_repeat in without])
        pseudo_values = len(numbers) * full - (len(numbers) - 1) * partial
        error = np.sqrt(standard_error(pseudo_values, overlapping) ** 2 + from_strata[name])
        interval = around(float(full.mean()), error, cautious_degrees(pseudo_values))
        if name in trials:  # near 0 or 1, a few folds understate the doubt
            interval = around(interval.estimate, error, len(numbers) - 1)  # every repeat has one cohort's threshold
            interval = interval.covering(wilson(interval.estimate, trials[name] * weights.mean()))
        elif metrics[name].is_concordance:
            interval = _on_log_odds(interval, patients.min())
        elif metrics[name].is_ratio:
            interval = _on_logs(interval)
        elif not metrics[name].has_interval:
            interval = Interval(interval.estimate, np.nan, np.nan)
        if name == assessment.main.name:
            interval = _at_least_sampling_error(interval, outcome, patients)
        intervals[name] = interval.within(metrics[name].least, metrics[name].most)
    return _allowing_for_chance(intervals, outcome)


def _allowing_for_chance(intervals: dict[str, Interval], outcome: Outcome) -> dict[str, Interval]:
    """A model that may be guessing may also have the figures of guessing, such as a calibration slope of 0."""
    assessment = ASSESSMENTS[outcome.kind]
    if intervals[assessment.main.name].low > assessment.chance:
        return intervals
    fixed = {
        m.name: Interval(m.by_chance, m.by_chance, m.by_chance) for m in assessment.metrics if m.by_chance is not None
    }
    return {
        name: own.covering(fixed.get(name, own)) if np.isfinite(own.low) else own for name, own in intervals.items()
    }


def _stratum_size_variances(scored: Scored, weights: np.ndarray) -> dict[str, float]:
    """Stratified folds all have the same share of events, so they hide that another cohort's would differ.

    Doubling a stratum, and doubling the rest, shows how each figure moves with that stratum's size.
    """
    strata = scored.outcome.fold_strata
    patients = np.bincount(strata, weights)
    figures = ASSESSMENTS[scored.outcome.kind].figures
    rows = np.arange(len(scored))
    variances = defaultdict[str, float](float)
    for stratum in np.flatnonzero(patients):
        inside = strata == stratum
        more = figures(scored[np.r_[rows, rows[inside]]])
        fewer = figures(scored[np.r_[rows, rows[~inside]]])
        for name in more:
            variances[name] += ((more[name] - fewer[name]) / np.log(4)) ** 2 / patients[stratum]
    return variances


def _on_log_odds(interval: Interval, cases: float) -> Interval:
    """A concordance near 1 can be much lower than it looks, but not much higher."""
    share = interval.estimate
    half = interval.high - interval.estimate
    if half < 1e-9 or share in (0, 1):
        return wilson(share, max(cases, 1))
    return Interval(share, *expit(logit(share) + np.array([-half, half]) / (share * (1 - share))).tolist())


def _on_logs(interval: Interval) -> Interval:
    if not interval.estimate > 0:
        return Interval(interval.estimate, np.nan, np.nan)
    factor = np.exp(min(interval.high / interval.estimate - 1, 50))
    return Interval(interval.estimate, interval.estimate / factor, interval.estimate * factor)


def cross_validated(
    repeats: Sequence[Scored], folds: np.ndarray, groups: np.ndarray | None = None
) -> dict[str, Interval]:
    outcome = repeats[0].outcome
    by_fold = fold_scores(outcome, [scored.predictions for scored in repeats], folds)
    main = ASSESSMENTS[outcome.kind].main
    return pooled_figures(repeats, folds, groups) | {main.name: main_interval(by_fold, outcome, groups)}


def single_sample(scored: Scored, groups: np.ndarray | None) -> dict[str, Interval]:
    """For one fixed model on rows that it has never seen."""
    splits = stratified_folds(scored.outcome.fold_strata, groups, BLOCKS, np.random.default_rng(0))
    if not splits:  # a single group gives no measure of variation
        figures = ASSESSMENTS[scored.outcome.kind].figures(scored)
        return {name: Interval(value, np.nan, np.nan) for name, value in figures.items()}
    blocks = np.zeros((1, len(scored)), int)
    for number, (_, rows) in enumerate(splits):
        blocks[0, rows] = number
    return pooled_figures([scored], blocks, groups, overlapping=False)


def of_subgroup(
    repeats: Sequence[Scored], folds: np.ndarray, groups: np.ndarray | None, inside: np.ndarray
) -> dict[str, Interval]:
    """From the study's rows, folds and groups, and the mask of the subgroup."""
    own = [scored[inside] for scored in repeats]
    members = None if groups is None else groups[inside]
    if all(len(np.unique(of_row)) == folds.max() + 1 for of_row in folds[:, inside]):
        return pooled_figures(own, folds[:, inside], members)
    # It misses some folds, as a site does when sites are the groups, so its own rows must show the variation.
    return single_sample(own[0], None if members is None or len(set(members)) < BLOCKS else members)


def picked_best(by_model: np.ndarray) -> np.ndarray:
    """What "take the best model" scores in each fold, when the other folds of its repeat do the picking.

    `by_model` is (models, repeats, folds). The best mean alone flatters the winner, who was partly lucky.
    """
    elsewhere = by_model.sum(axis=2, keepdims=True) - by_model
    picked = np.isclose(elsewhere, elsewhere.max(axis=0), rtol=0, atol=1e-12)
    return (by_model * picked).sum(axis=0) / picked.sum(axis=0)
