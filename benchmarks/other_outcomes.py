"""Seconds for a time to event and for a continuous outcome: estimators, figures and whole commands.

Usage: python benchmarks/other_outcomes.py [forest] [rows] [studies] [large]
"""

import os
import sys
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from commands import HEART_FAILURE, show
from sklearn.base import clone
from timing import followed, median_seconds

import qohort
from qohort.outcomes.survival import TimeToEvent
from qohort.runtime.threads import thread_pools
from qohort.statistics.scored import Scored
from qohort.statistics.survival.metrics import figures
from qohort.studies.catalogue import CATALOGUES


def forest() -> None:
    from sksurv.ensemble import RandomSurvivalForest

    theirs = RandomSurvivalForest(min_samples_split=10, min_samples_leaf=15)
    print("A fit of HamiltonianSurvival, and of scikit-survival's forest")
    for shape in (150, 8), (300, 12), (1000, 12):
        X, *ending = followed(*shape)
        y = qohort.events_and_times(*ending)
        fits = [median_seconds(partial(model.fit, X.to_numpy(), y)) for model in (qohort.HamiltonianSurvival(), theirs)]
        print(f"{shape}: {fits[0]:.4f} s and {fits[1]:.3f} s, {fits[1] / fits[0]:.0f} times", flush=True)


def rows() -> None:
    print("A fit on one core, at 10,000, 100,000 and 1,000,000 rows of 12 columns")
    tables = [followed(10**power, 12) for power in (4, 5, 6)]
    with thread_pools().limit(limits=1):
        for kind, regression in ("survival", "cox"), ("continuous", "linear"):
            ys = [qohort.events_and_times(*ending) if kind == "survival" else ending[1] for _, *ending in tables]
            for name in "hamiltonian", "kernel", "multi-vqc", regression:
                model = clone(CATALOGUES[kind][name].estimator).set_params(random_state=0)
                seconds = [median_seconds(partial(model.fit, X, y), 0.3) for (X, *_), y in zip(tables, ys, strict=True)]
                print(f"{kind:11}{name:12}", *(f"{own:7.2f}" for own in seconds), flush=True)
        seconds = []
        for X, *ending in tables:
            risks = 1 - np.exp(-0.4 * np.exp(0.7 * X.x0.to_numpy()))
            outcome = TimeToEvent(qohort.events_and_times(*ending), 365)
            scored = Scored.at(outcome, np.c_[1 - risks, risks], np.array([0.7, 0.3]))
            seconds.append(median_seconds(partial(figures, scored), 0.3))
        print(f"{'all figures at a horizon':23}", *(f"{own:7.2f}" for own in seconds), flush=True)


def table(n_rows: int) -> str:
    X, events, times = followed(n_rows, 12)
    X.assign(died=events, time=times.round(2)).to_csv(name := f"{n_rows}.csv", index=False)
    return name


def studies() -> None:
    for title, source in ("heart failure", HEART_FAILURE), ("3,000 x 12", (table(3000), "--target", "died")):
        classes = show(f"study of classes, {title}", "study", *source)
        timed = show("The same with --time", "study", *source, "--time", "time")
        print(f"That is {timed / classes:.2f} times as long")
    show("continuous study, heart failure", "study", HEART_FAILURE[0], "--target", "ejection_fraction")
    show("select --time, heart failure", "select", *HEART_FAILURE, "--time", "time")


def large() -> None:
    for n_rows in 10**5, 10**6:
        options = "--target", "died", "--time", "time", "--models", "hamiltonian", "--repeats", 1, "--no-twins"
        show(
            f"study of hamiltonian, one repeat, {n_rows:,} rows",
            "study",
            name := table(n_rows),
            *options,
            "--out",
            n_rows,
        )
        for command in "predict", "validate":
            show(f"{command}, {n_rows:,} rows", command, f"{n_rows}/models/hamiltonian.qohort", name)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in (forest, rows, studies, large):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
