"""How often a study's 95% intervals cover the truth for a time to event, with 60% censored, and for a measurement.

The truth is what the same procedure scores on average on new patients, as in intervals.py. But for Harrell's C, which
depends on the length of follow-up, it is taken on patients who are never censored.
Usage: python benchmarks/intervals_over_time.py [STUDIES]
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat

import numpy as np
import pandas as pd

from qohort import HamiltonianRegressor, HamiltonianSurvival, events_and_times
from qohort.outcomes.continuous import Continuous
from qohort.outcomes.outer_folds import outer_folds
from qohort.outcomes.survival import TimeToEvent
from qohort.statistics.estimates import cross_validated, single_sample
from qohort.statistics.kinds import ASSESSMENTS
from qohort.statistics.scored import Scored
from qohort.statistics.thresholds import ThresholdRule

HORIZON = 2.0
SCENARIOS = {"one event": 400, "competing": 400, "measurement": 300}  # patients


def cohort(rng, scenario, n_rows, censored=True):
    X = rng.normal(size=(n_rows, 3))
    if scenario == "measurement":
        return X, Continuous(6 * np.exp(X @ [0.3, 0.2, 0.1]) * rng.gamma(6, 1 / 6, n_rows), 6.0)
    competing = scenario == "competing"
    rates = np.c_[0.2 * np.exp(X @ [0.6, 0.5, 0.3]), competing * 0.1 * np.exp(0.7 * X[:, 0])]
    ends = rng.exponential(1 / rates.sum(axis=1))
    causes = 1 + (rng.random(n_rows) * rates.sum(axis=1) > rates[:, 0])
    left = rng.uniform(0, 3.5 if competing else 5.3, n_rows) if censored else np.inf
    y = events_and_times(np.where(ends <= left, causes, 0), np.minimum(ends, left))
    return X, TimeToEvent(y, HORIZON, ("censored", "event", "other")[: 2 + competing])


def fitted(X, outcome):
    """A function from new rows and their outcomes to those rows scored."""
    if isinstance(outcome, Continuous):
        model = HamiltonianRegressor().fit(X, outcome.y)
        thresholds = model.interval_.numbers
    else:
        model = HamiltonianSurvival().fit(X, outcome.y)
        thresholds = ASSESSMENTS[outcome.kind].thresholds(ThresholdRule(), outcome, None)
    return lambda new_X, new: Scored.at(new, new.predict(model, new_X), thresholds)


def true_figures(model, rng, scenario, n_rows):
    def figures(censored):
        scored = model(*cohort(rng, scenario, n_rows, censored))
        return ASSESSMENTS[scored.outcome.kind].figures(scored)

    true = figures(censored=False)
    return true | {"c_index": figures(censored=True)["c_index"]} if "c_index" in true else true


def held_out(X, outcome, folds):
    parts = [fitted(X[folds != f], outcome[folds != f])(X[folds == f], outcome[folds == f]) for f in np.unique(folds)]
    back = np.argsort(np.argsort(folds, kind="stable"))
    return Scored(
        outcome, *(np.vstack([getattr(p, name) for p in parts])[back] for name in ("predictions", "thresholds"))
    )


def simulate(scenario, n_studies):
    rng, hits, patients = np.random.default_rng(1), defaultdict(list), SCENARIOS[scenario]
    models = (fitted(*cohort(rng, scenario, patients * 4 // 5)) for _ in range(300))
    true = pd.DataFrame([true_figures(model, rng, scenario, 3000) for model in models]).mean()

    def record(where, intervals, values):
        for name, interval in intervals.items():
            if not np.isnan(interval.low):
                hits[where, name].append(interval.low <= values[name] <= interval.high)

    for seed in range(n_studies):
        X, outcome = cohort(rng, scenario, patients)
        folds = outer_folds(outcome, None, 5, 3, seed)
        record("a study", cross_validated([held_out(X, outcome, of_row) for of_row in folds], folds), true)
        model = fitted(X, outcome)
        final_test = single_sample(model(*cohort(rng, scenario, patients)), None)
        record("a validation", final_test, true_figures(model, rng, scenario, 40_000))
    return {name: np.mean(values) for name, values in sorted(hits.items())}


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(simulate, SCENARIOS, repeat(count)))
    print(f"Share of {count} studies\n{pd.DataFrame(dict(zip(SCENARIOS, results, strict=True))).round(3).to_string()}")
