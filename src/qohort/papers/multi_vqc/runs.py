"""Every data set, number of components and length of chain, under both protocols."""

from dataclasses import asdict
from typing import Any

from qohort.models.multi_vqc import MultiVQCClassifier
from qohort.papers.experiments import Bench, Experiment, grid
from qohort.papers.multi_vqc.classical import BestClassical
from qohort.papers.protocols import scored, scores, split, studied

CLASSICAL = 0
"""Stands for the number of circuits."""
CIRCUITS = (1, 2, 3, CLASSICAL)
DEFAULT_MODELS = ("multi-vqc", "logistic")


def component_counts(bench: Bench, data: str) -> list[int]:
    return [row[0] for row in bench.published[data]["classical"] if row[0] <= bench.plan["most_components"]]


def _model(bench: Bench, components: int, circuits: int) -> Any:
    plan, share = bench.plan, bench.plan["validation_share"]
    if circuits == CLASSICAL:
        return BestClassical(components, plan["trees"], share)
    settings = {"max_epochs": plan["max_epochs"], "validation_fraction": share, **plan["model"]}
    return MultiVQCClassifier(circuits, components, **settings)


def as_published(bench: Bench, data: str, components: int, circuits: int, seed: int) -> dict:
    X, X_test, y, y_test = split(*bench.datasets[data].xy(), bench.plan["test_share"], seed)
    X, X_val, y, y_val = split(X, y, bench.plan["validation_share"], seed)
    model = _model(bench, components, circuits).set_params(random_state=seed).fit(X, y, X_val=X_val, y_val=y_val)
    return scores(scored(model, X_test, y_test)) | {
        "training": scores(scored(model, X, y)),
        "validation": scores(scored(model, X_val, y_val)),
        "choice": model.name_ if circuits == CLASSICAL else asdict(model.design_),
    }


def leak_free(bench: Bench, data: str, components: int, circuits: int) -> dict:
    return studied(bench, *bench.datasets[data].xy(), _model(bench, components, circuits))


def with_defaults(bench: Bench, data: str, model: str) -> dict:
    return studied(bench, *bench.datasets[data].xy(), model, "balanced")


def experiments(bench: Bench) -> list[Experiment]:
    wanted = []
    for data in bench.datasets:
        cells: dict = {"data": [data], "components": component_counts(bench, data), "circuits": CIRCUITS}
        wanted += grid(leak_free, **cells) + grid(as_published, **cells, seed=bench.seeds)
    return wanted + grid(with_defaults, data=bench.datasets, model=DEFAULT_MODELS)
