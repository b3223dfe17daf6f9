"""How often a study's 95% intervals cover the truth, and how often it finds differences among equals.

Each simulated study runs the product's own folds and statistics on a new cohort. The truth is what the same
procedure scores on average: many models, each fitted to a cohort of a training fold's size, on new patients.
Usage: python benchmarks/intervals.py [STUDIES]
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat

import numpy as np
import pandas as pd
from scipy.special import expit

from qohort.outcomes.classes import Classes
from qohort.outcomes.outer_folds import outer_folds
from qohort.outcomes.privacy import are_enough, patients_in
from qohort.statistics.classes.metrics import figures
from qohort.statistics.comparisons import compare
from qohort.statistics.estimates import cross_validated, fold_scores, of_subgroup, single_sample
from qohort.statistics.scored import Scored

N_MODELS, WIDTH = 6, 3  # each model sees three columns of its own, and all are equally good
SUBGROUP_SHARE = 1 / 3

SCENARIOS = {  # patients, rows for each, intercept, strength of each column
    "300 rows": (300, 1, -1.0, 0.6),
    "80 rows": (80, 1, 0.0, 0.6),
    "600 rows, 6% events": (600, 1, -4.6, 0.6),
    "80 patients, 4 rows each": (80, 4, -0.5, 0.6),
    "noise": (200, 1, -0.5, 0.0),
}


def cohort(rng, patients, visits, intercept, strength):
    X = rng.normal(size=(patients, N_MODELS * WIDTH))
    y = (rng.random(patients) < expit(intercept + strength * X.sum(axis=1))).astype(int)
    groups = np.repeat(np.arange(patients), visits)
    noise = 0.3 * rng.normal(size=(len(groups), X.shape[1])) * (visits > 1)
    return X[groups] + noise, y[groups], groups if visits > 1 else None


def scored(model, X, y, new_X, new_y):
    """By ridge logistic regression. scikit-learn's would spend most of the run on checking its input."""
    design, new = (np.c_[rows[:, model * WIDTH : (model + 1) * WIDTH], np.ones(len(rows))] for rows in (X, new_X))
    penalty, weights = np.diag([1.0] * WIDTH + [0.0]), np.zeros(WIDTH + 1)
    for _ in range(8):
        risk = expit(design @ weights)
        curvature = (design.T * risk * (1 - risk)) @ design + penalty
        weights += np.linalg.solve(curvature, design.T @ (y - risk) - penalty @ weights)
    risk = expit(new @ weights)
    return Scored.at(Classes.numbered(new_y), np.c_[1 - risk, risk], np.array([1 - y.mean(), y.mean()]))


def joined(parts):
    outcome = Classes.numbered(np.concatenate([part.outcome.y for part in parts]))
    return Scored(
        outcome, np.vstack([part.predictions for part in parts]), np.vstack([part.thresholds for part in parts])
    )


def truth(rng, patients, *rest):
    fits = [scored(0, *cohort(rng, patients * 4 // 5, *rest)[:2], *cohort(rng, 1000, *rest)[:2]) for _ in range(400)]
    return figures(joined(fits)) | {"auroc": np.mean([figures(fit)["auroc"] for fit in fits])}


def held_out(model, X, y, folds):
    parts = [scored(model, X[folds != f], y[folds != f], X[folds == f], y[folds == f]) for f in range(folds.max() + 1)]
    return joined(parts)[np.argsort(np.argsort(folds, kind="stable"))]


def simulate(scenario, n_studies):
    rng, hits = np.random.default_rng(1), defaultdict(list)
    true = truth(rng, *scenario)

    def record(where, intervals, values):
        for name, interval in intervals.items():
            if not np.isnan(interval.low):
                hits[where, name].append(interval.low <= values[name] <= interval.high)

    for seed in range(n_studies):
        X, y, groups = cohort(rng, *scenario)
        outcome = Classes.numbered(y)
        inside = np.repeat(rng.random(scenario[0]) < SUBGROUP_SHARE, scenario[1])
        all_folds = outer_folds(outcome, groups, 5, 3, seed)
        runs = {str(model): [held_out(model, X, y, of_row) for of_row in all_folds] for model in range(N_MODELS)}
        for where, repeats in (("3 repeats", 3), ("1 repeat", 1)):
            folds, first = all_folds[:repeats], runs["0"][:repeats]
            record(where, cross_validated(first, folds, groups), true)
            if are_enough(patients_in(np.where(inside, y, -1), 2, groups)).all():
                record(f"{where}, a subgroup", of_subgroup(first, folds, groups, inside), true)
            aurocs = {name: fold_scores(outcome, [part.predictions for part in runs[name]], folds) for name in runs}
            compared = compare(aurocs, outcome, groups)
            record(f"{where}, the best model", {"auroc": compared.best.metric}, true)
            of_two = compare({name: aurocs[name] for name in "01"}, outcome, groups)
            hits[f"{where}, findings", "winner of 6"].append(compared.best.is_winner)
            hits[f"{where}, findings", "winner of 2"].append(of_two.best.is_winner)
            hits[f"{where}, findings", "the best beats any of 5"].append(bool(compared.best.beats))
            hits[f"{where}, findings", "any above chance"].append(bool(compared.above_chance))

        *final_test, test_groups = cohort(rng, *scenario)
        of_this_model = figures(scored(0, X, y, *cohort(rng, 20_000 // scenario[1], *scenario[1:])[:2]))
        record("a final test", single_sample(scored(0, X, y, *final_test), test_groups), of_this_model)
    return {name: np.mean(values) for name, values in sorted(hits.items())}


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(simulate, SCENARIOS.values(), repeat(count)))
    shares = pd.DataFrame(dict(zip(SCENARIOS, results, strict=True)))
    coverage = shares[~shares.index.get_level_values(0).str.endswith("findings")]
    print(f"Share of {count} studies\n{shares.round(3).to_string()}")
    print(f"\nThe worst figure\n{coverage.groupby(level=0).min().round(3).to_string()}")
