"""The searches, the feature maps and their controls, under both protocols."""

from typing import Any

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from qohort.features.gaps import GapImputer
from qohort.features.skew import SkewCorrector
from qohort.models.fitting.any_estimator import seeded
from qohort.models.qcnn import QCNNClassifier
from qohort.papers.experiments import Bench, Experiment, grid
from qohort.papers.protocols import scored, scores, split, studied, using
from qohort.selection.selecting import SelectingClassifier
from qohort.selection.selector import SwarmSelector, quick_qcnn
from qohort.selection.swarms import METHODS
from qohort.statistics.classes.curves import roc

MAPS = {"zz": "ZZ", "real_amplitudes": "RealAmplitudes", "efficient_su2": "EfficientSU2"}
BEST_MAP = "efficient_su2"
CONTROLS = {"qcnn": "qohort's default QCNN", "logistic": "Logistic regression", "forest": "Random forest"}
CURVES = ("accuracy_curve_", "validation_accuracy_curve_", "loss_curve_", "validation_loss_curve_")


def table(bench: Bench, data: str, cleaned: bool = False) -> tuple[pd.DataFrame, pd.Series]:
    """`cleaned` is without follow-up time and without duplicate rows."""
    X, y = bench.datasets[data].xy()
    if not cleaned:
        return X, y
    first = ~X.join(y).duplicated()
    return X[first].drop(columns="time", errors="ignore"), y[first]


def one_hot(X: pd.DataFrame, categories: dict[str, list[int]]) -> pd.DataFrame:
    coded = {name: codes for name, codes in categories.items() if name in X}
    marks = {f"{name} = {code}": (X[name] == code).astype(int) for name, codes in coded.items() for code in codes}
    return X.drop(columns=list(coded)).assign(**marks)


def _steps(bench: Bench, data: str, model: str) -> list[Any]:
    epochs = bench.plan["epochs"][data]
    classifiers = {
        **{name: QCNNClassifier(name, max_epochs=epochs, patience=epochs, **bench.plan["model"]) for name in MAPS},
        "qcnn": QCNNClassifier(),
        "logistic": LogisticRegression(),
        "forest": RandomForestClassifier(bench.plan["trees"]),
    }
    return [GapImputer(), SkewCorrector(exact_range=True), classifiers[model]]


def _model(bench: Bench, data: str, model: str, features: str) -> Any:
    steps = _steps(bench, data, model)
    return using(bench.published[data]["features"], *steps) if features == "published" else make_pipeline(*steps)


def _selector(bench: Bench, method: str, seed: int | None = None) -> SwarmSelector:
    return SwarmSelector(quick_qcnn(), method, **bench.plan["search"], n_jobs=1, random_state=seed)


def as_published(bench: Bench, data: str, model: str, features: str, cleaned: bool, seed: int) -> dict:
    X, X_test, y, y_test = split(*table(bench, data, cleaned), bench.plan["test_share"], seed)
    fitted = seeded(_model(bench, data, model, features), seed).fit(X, y)
    test = scored(fitted, X_test, y_test)
    curves = CURVES if model == BEST_MAP and not cleaned else ()
    return scores(test) | {"roc": roc([test])} | {name: getattr(fitted[-1], name) for name in curves}


def search(bench: Bench, data: str, method: str, cleaned: bool, seed: int) -> dict:
    """One run on the training rows. What the cuckoo search finds goes on to the paper's best model."""
    X, y = table(bench, data, cleaned)
    X, X_test, y, y_test = split(one_hot(X, bench.plan["categories"]), y, bench.plan["test_share"], seed)
    selector = _selector(bench, method, seed)
    chosen = list(
        make_pipeline(GapImputer(), SkewCorrector(exact_range=True), selector).fit(X, y).get_feature_names_out()
    )
    result = {"chosen": chosen, "error": 1 - selector.best_fitness_, "convergence": selector.convergence_[0]}
    if method == "cuckoo":
        fitted = seeded(using(chosen, *_steps(bench, data, BEST_MAP)), seed).fit(X, y)
        result |= scores(scored(fitted, X_test, y_test))
    return result


def leak_free(bench: Bench, data: str, model: str, features: str) -> dict:
    if features == "found":
        estimator = SelectingClassifier(_selector(bench, "cuckoo"), make_pipeline(*_steps(bench, data, model)))
        return studied(bench, *table(bench, data), estimator)
    return studied(bench, *table(bench, data), _model(bench, data, model, features))


def experiments(bench: Bench) -> list[Experiment]:
    data = list(bench.datasets)
    seed = bench.seeds
    four = {"data": data, "model": [*MAPS, *CONTROLS], "features": ["published"]}
    forest = {"data": data, "model": ["forest"], "features": ["all"]}
    # Time is not among the published four, so only a search can let it in. Duplicates reach any model.
    timed = [name for name in data if name == "heart_failure"]
    repeating = [name for name in data if name == "heart_disease"]
    return [
        *grid(leak_free, data=data, model=[BEST_MAP], features=["found"]),
        *grid(leak_free, **four),
        *grid(leak_free, **forest),
        *grid(search, data=data, method=METHODS, cleaned=[False], seed=seed),
        *grid(search, data=timed, method=["cuckoo"], cleaned=[True], seed=seed),
        *grid(as_published, **four, cleaned=[False], seed=seed),
        *grid(as_published, data=repeating, model=[BEST_MAP], features=["published"], cleaned=[True], seed=seed),
        *grid(as_published, **forest, cleaned=[False, True], seed=seed),
    ]
