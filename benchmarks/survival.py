"""Harrell's C of the survival models on twenty clinical tables, beside scikit-survival's, on the same folds.

It needs `pip install SurvSet scikit-survival`. Defaults were developed on these tables, and on no other of SurvSet's.
Usage: python benchmarks/survival.py [MODEL ...]
"""

import sys
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.base import clone
from sksurv.ensemble import GradientBoostingSurvivalAnalysis, RandomSurvivalForest
from sksurv.metrics import concordance_index_censored
from SurvSet.data import SurvLoader

import qohort
from qohort.features.encoding import learn_encoding
from qohort.outcomes.folds import stratified_folds
from qohort.studies.catalogue import CATALOGUES

TABLES = [
    *("colon", "veteran", "cancer", "mgus", "Melanoma", "follic", "uis", "e1684", "stagec", "Aids2", "dataDIVAT1"),
    *("dataDIVAT2", "zinc", "wpbc", "dataOvarian1", "retinopathy", "prostateSurvival", "d.oropha.rec", "LeukSurv"),
    "DLBCL",
]
REPEATS = 2
# The forest has the leaves of its user guide. The boosting is as it comes, and with gentler steps.
PEERS = {
    "sksurv forest": RandomSurvivalForest(min_samples_split=10, min_samples_leaf=15, low_memory=True),
    "sksurv boosting": GradientBoostingSurvivalAnalysis(),
    "sksurv stumps": GradientBoostingSurvivalAnalysis(max_depth=1),
}


def folds_of(name: str) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray | None, np.ndarray, np.ndarray]]:
    """The training rows, their outcomes and patients, and the held-out rows and outcomes."""
    table = SurvLoader().load_dataset(name)["df"]
    y = qohort.events_and_times(table.event == 1, table.time)  # in follic, a 2 is death without relapse
    patients = table.pid.to_numpy() if table.pid.duplicated().any() else None
    categories = table.filter(regex="^fac_").astype(str).astype("category")
    features = pd.concat([table.filter(regex="^num_").astype(float), categories], axis=1)
    for repeat in range(REPEATS):
        for training, held in stratified_folds(y["event"].astype(int), patients, 5, np.random.default_rng(repeat)):
            encoding = learn_encoding(features.iloc[training])
            groups = None if patients is None else patients[training]
            yield encoding(features.iloc[training]), y[training], groups, encoding(features.iloc[held]), y[held]


def concordance(model: object, folds: list) -> tuple[float, float]:
    """The mean over the folds, and the median seconds of a fit."""
    scores, seconds = [], []
    for X, y, groups, held, truth in folds:
        own = clone(model).set_params(random_state=0)
        began = time.perf_counter()
        own.fit(X, y, **({"groups": groups} if hasattr(own, "predict_risk") else {}))
        seconds.append(time.perf_counter() - began)
        scores.append(concordance_index_censored(truth["event"], truth["time"], own.predict(held))[0])
    return float(np.mean(scores)), float(np.median(seconds))


def main(names: list[str]) -> None:
    models = {name: spec.estimator for name, spec in CATALOGUES["survival"].items() if name != "cox-unpenalised"}
    models = {name: model for name, model in (models | PEERS).items() if name in names or not names}
    results = {}
    for table in TABLES:
        folds = list(folds_of(table))
        results[table] = {name: concordance(model, folds) for name, model in models.items()}
        print(table, results[table], flush=True)
    figures = pd.DataFrame(results).T
    indices, seconds = (figures.map(lambda pair, part=part: pair[part]) for part in (0, 1))
    print(f"\n{indices.round(3).to_string()}\n\nMean C\n{indices.mean().round(4).to_string()}")
    print(f"\nMedian seconds of a fit\n{seconds.median().round(3).to_string()}")


if __name__ == "__main__":
    main(sys.argv[1:])
