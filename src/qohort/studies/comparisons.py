"""Which differences in AUROC are more than luck. Each function takes AUROCs by name, (repeats, folds)."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import combinations

import numpy as np

from qohort.studies.statistics.estimates import auroc_interval, picked_best
from qohort.studies.statistics.intervals import LEVEL, Interval, holm, p_value, t_interval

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


def above_chance(aurocs: Aurocs) -> list[str]:
    tests = paired({(name, "chance"): aurocs[name] - 0.5 for name in ranked(aurocs)})
    return [test["first"] for test in tests if is_gain(test)]


def is_gain(test: dict) -> bool:
    return test["p_adjusted"] < LEVEL and test["difference"]["estimate"] > 0


def best_model(aurocs: Aurocs, labels: np.ndarray) -> dict:
    """The model with the highest mean, what picking it can be expected to score, and whom it surely beats."""
    name = ranked(aurocs)[0]
    picked = auroc_interval(picked_best(np.array(list(aurocs.values()))), labels)
    own = auroc_interval(aurocs[name], labels)
    fair = Interval(min(picked.estimate, own.estimate), min(picked.low, own.low), max(picked.high, own.estimate))
    beats = [test["second"] for test in all_pairs(aurocs) if test["first"] == name and is_gain(test)]
    return {
        "name": name,
        "auroc": asdict(fair),
        "beats": beats,
        "is_winner": 0 < len(beats) == len(aurocs) - 1,
    }
