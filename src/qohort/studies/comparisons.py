"""Which differences in AUROC are more than luck. Each function takes AUROCs by name, (repeats, folds)."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import combinations

import numpy as np

from qohort.studies.statistics.estimates import auroc_interval, picked_best
from qohort.studies.statistics.intervals import (
    LEVEL,
    Interval,
    around,
    cautious_degrees,
    holm,
    p_value,
    standard_error,
    t_interval,
)

Aurocs = Mapping[str, np.ndarray]


def paired(differences: Mapping[tuple[str, str], np.ndarray]) -> list[dict]:
    """One family of tests, adjusted together."""
    raw = [p_value(values) for values in differences.values()]
    return [
        {"first": a, "second": b, "difference": asdict(t_interval(values)), "p": p, "p_adjusted": adjusted}
        for ((a, b), values), p, adjusted in zip(differences.items(), raw, holm(raw), strict=True)
    ]


def ranked(aurocs: Aurocs) -> list[str]:
    return sorted(aurocs, key=lambda name: -aurocs[name].mean())


def all_pairs(aurocs: Aurocs) -> list[dict]:
    """The better model comes first. Adjusting over every pair also allows for picking a pair afterwards."""
    return paired({(a, b): aurocs[a] - aurocs[b] for a, b in combinations(ranked(aurocs), 2)})


def side_by_side(pairs: Mapping[tuple[str, str], tuple[np.ndarray, np.ndarray]], labels: np.ndarray) -> list[dict]:
    """`paired`, with the AUROC of each side."""
    tests = paired({names: first - second for names, (first, second) in pairs.items()})
    return [
        test | {"first_auroc": auroc_interval(first, labels), "second_auroc": auroc_interval(second, labels)}
        for test, (first, second) in zip(tests, pairs.values(), strict=True)
    ]


def above_chance(aurocs: Aurocs, labels: np.ndarray) -> list[str]:
    tests = paired({(name, "chance"): aurocs[name] - 0.5 for name in ranked(aurocs)})
    names = [test["first"] for test in tests if is_gain(test)]
    return [name for name in names if auroc_interval(aurocs[name], labels).low > 0.5]


def is_gain(test: dict) -> bool:
    return test["p_adjusted"] < LEVEL and test["difference"]["estimate"] > 0


def compare(aurocs: Aurocs, labels: np.ndarray) -> dict:
    """Who beats chance, who beats whom, and the model with the highest mean."""
    useful, tests, name = above_chance(aurocs, labels), all_pairs(aurocs), ranked(aurocs)[0]
    # On noise, one model can seem to lead another merely because that one fell below chance.
    beats = [test["second"] for test in tests if name in useful and test["first"] == name and is_gain(test)]
    is_winner = 0 < len(beats) == len(aurocs) - 1
    best = {"name": name, "auroc": asdict(_fair_auroc(aurocs, labels)), "beats": beats, "is_winner": is_winner}
    return {"best": best, "above_chance": useful, "comparisons": tests}


def _fair_auroc(aurocs: Aurocs, labels: np.ndarray) -> Interval:
    """What picking the best model can be expected to score."""
    own = auroc_interval(aurocs[ranked(aurocs)[0]], labels)
    if len(aurocs) == 1:
        return own
    values = picked_best(np.array(list(aurocs.values())))
    fair = around(min(values.mean(), own.estimate), standard_error(values), cautious_degrees(values))
    return fair.covering(Interval(fair.estimate, own.low, own.estimate)).within(0, 1)
