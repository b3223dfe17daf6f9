"""The swarm searches: whether they find planted features, how near the optimum they get, and their speed."""

import cProfile
import os
import pstats
import time
from pathlib import Path

import numpy as np
import pandas as pd
from timing import median_seconds

import qohort
from qohort.selection.swarms import METHODS


def finds_planted_features(seed: int, n_rows: int) -> bool:
    """Four of sixteen columns matter, two of them only together."""
    rng = np.random.default_rng(seed)
    X, planted = rng.normal(size=(n_rows, 16)), rng.choice(16, 4, replace=False)
    a, b, c, d = X[:, planted].T
    together = c * d if seed % 2 else np.sign(c * d)
    y = rng.logistic(size=n_rows) < 1.2 * (a - b) + 1.5 * together
    return set(qohort.SwarmSelector(random_state=seed).fit(X, y).get_support(indices=True)) == set(planted)


def on_heart_failure() -> None:
    X = pd.read_csv(Path(os.environ["QOHORT_DATA"]) / "heart_failure.csv").drop(columns="time")
    y = X.pop("DEATH_EVENT")
    rows = X[["age", "ejection_fraction", "serum_creatinine", "serum_sodium"]].sample(240, random_state=0)
    for members in (1, 10):
        model = qohort.QCNNClassifier(n_members=members)
        seconds = median_seconds(lambda model=model: model.fit(rows, y[rows.index]))
        print(f"One QCNN fit, 240 x 4, {members} start(s): {1e3 * seconds:.1f} ms")

    cobyla = qohort.QCNNClassifier(optimizer="cobyla", n_members=1, max_epochs=20, early_stopping=False, random_state=0)
    with cProfile.Profile() as profile:
        cobyla.fit(rows, y[rows.index])
    calls = pstats.Stats(profile).get_stats_profile().func_profiles
    print(f"The same by COBYLA: {calls['objective'].cumtime / calls['minimize'].cumtime:.1%} of the time is circuits")

    print("method      runs  best fitness  mean of runs   fits  seconds")
    for method, runs in [("exhaustive", 1), *((method, runs) for runs in (1, 10) for method in METHODS)]:
        began = time.perf_counter()
        search = qohort.SwarmSelector(method=method, n_runs=runs, random_state=0).fit(X, y)
        figures = f"{search.best_fitness_:13.4f} {search.convergence_[:, -1].mean():13.4f} {search.n_fits_:6}"
        print(f"{method:11} {runs:4} {figures} {time.perf_counter() - began:8.1f}")


if __name__ == "__main__":
    on_heart_failure()
    for n_rows in (300, 600):
        found = sum(finds_planted_features(seed, n_rows) for seed in range(10))
        print(f"Cuckoo search found the four planted features in {found} of 10 tables of {n_rows} rows")
