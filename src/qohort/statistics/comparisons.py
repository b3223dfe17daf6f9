"""Which differences between models are more than luck. Each function takes the main metric, (repeats, folds)."""

from collections.abc import Collection, Mapping

import numpy as np

from qohort.outcomes.outcome import Outcome
from qohort.runtime.records import Number, Record
from qohort.statistics.estimates import main_interval, picked_best
from qohort.statistics.intervals import (
    LEVEL,
    Interval,
    around,
    cautious_degrees,
    holm_factors,
    p_value,
    standard_error,
    t_interval,
)
from qohort.statistics.kinds import ASSESSMENTS

ByFold = Mapping[str, np.ndarray]
Pair = tuple[str, str]


class Comparison(Record):
    first: str
    second: str
    difference: Interval
    p: Number
    p_adjusted: Number
    first_metric: Interval | None = None
    second_metric: Interval | None = None

    @property
    def is_clear(self) -> bool:
        return self.p_adjusted < LEVEL

    @property
    def is_gain(self) -> bool:
        return self.is_clear and self.difference.estimate > 0


class Best(Record):
    """The model with the highest mean."""

    name: str
    metric: Interval
    """What picking the best model can be expected to score."""
    beats: list[str]
    is_winner: bool


class Ranking(Record):
    best: Best
    above_chance: list[str]
    comparisons: list[Comparison]


def paired(
    differences: Mapping[Pair, np.ndarray], cautious: Mapping[Pair, np.ndarray] | None = None
) -> list[Comparison]:
    """One family of tests, adjusted together. A pair's `cautious` differences have to show a gain too."""
    cautious = cautious or {}
    raw = [
        max(p_value(own), _p_of_gain(cautious[pair]) if pair in cautious else 0) for pair, own in differences.items()
    ]
    tests = []
    for (pair, own), p, factor in zip(differences.items(), raw, holm_factors(raw), strict=True):
        # At the level that its test is held to, so it leaves out zero just where the adjusted p-value is below 0.05.
        interval = t_interval(own, LEVEL / factor).covering(t_interval(cautious.get(pair, own), LEVEL / factor))
        if p * factor >= LEVEL:  # equal differences give no width
            interval = interval.covering(Interval(0, 0, 0))
        tests.append(Comparison(first=pair[0], second=pair[1], difference=interval, p=p, p_adjusted=min(p * factor, 1)))
    return tests


def _p_of_gain(differences: np.ndarray) -> float:
    return p_value(differences) if differences.mean() > 0 else 1.0


def ranked(scores: ByFold) -> list[str]:
    return sorted(scores, key=lambda name: -scores[name].mean())


def _against_the_best(scores: ByFold, further: Collection[Pair]) -> list[Comparison]:
    """The better model of a pair comes first. The best was partly lucky, so one picked on other folds must lead too."""
    best, *others = order = ranked(scores)
    pairs = [(best, other) for other in others] + [sorted(pair, key=order.index) for pair in further]
    picked = picked_best(np.array(list(scores.values())))
    cautious = {(best, b): picked - scores[b] for b in others if len(others) > 1}  # of two, a two-sided test is enough
    return paired({(a, b): scores[a] - scores[b] for a, b in pairs}, cautious)


def side_by_side(
    scores: ByFold, pairs: list[Pair], outcome: Outcome, groups: np.ndarray | None = None
) -> list[Comparison]:
    """`paired`, with the figure of each side."""

    def with_sides(test: Comparison) -> Comparison:
        first, second = (main_interval(scores[name], outcome, groups) for name in (test.first, test.second))
        return test.model_copy(update={"first_metric": first, "second_metric": second})

    return [with_sides(test) for test in paired({(a, b): scores[a] - scores[b] for a, b in pairs})]


def above_chance(scores: ByFold, outcome: Outcome, groups: np.ndarray | None = None) -> list[str]:
    chance = ASSESSMENTS[outcome.kind].chance
    tests = paired({(name, "chance"): scores[name] - chance for name in ranked(scores)})
    # Perfect folds show no spread for the test to go by, but their interval still rests on the patients.
    likely = [test.first for test in tests if test.is_gain or np.ptp(scores[test.first]) == 0]
    return [name for name in likely if main_interval(scores[name], outcome, groups).low > chance]


def compare(
    scores: ByFold, outcome: Outcome, groups: np.ndarray | None = None, further: Collection[Pair] = ()
) -> Ranking:
    """Who beats chance, and whom the model with the highest mean beats. `further` pairs are tested with those."""
    useful = above_chance(scores, outcome, groups)
    tests = _against_the_best(scores, further)
    name = ranked(scores)[0]
    # On noise, one model can seem to lead another merely because that one fell below chance.
    beats = [test.second for test in tests if name in useful and test.first == name and test.is_gain]
    best = Best(
        name=name, metric=_fair_score(scores, outcome, groups), beats=beats, is_winner=0 < len(beats) == len(scores) - 1
    )
    return Ranking(best=best, above_chance=useful, comparisons=tests)


def _fair_score(scores: ByFold, outcome: Outcome, groups: np.ndarray | None) -> Interval:
    own = main_interval(scores[ranked(scores)[0]], outcome, groups)
    if len(scores) == 1:
        return own
    values = picked_best(np.array(list(scores.values())))
    fair = around(min(values.mean(), own.estimate), standard_error(values), cautious_degrees(values))
    main = ASSESSMENTS[outcome.kind].main
    return fair.covering(Interval(fair.estimate, own.low, own.estimate)).within(main.least, main.most)
