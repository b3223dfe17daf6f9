"""Fits any scikit-learn classifier under a study's rules: seeded, with probabilities, and with groups whole."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from qohort.models.folds import stratified_folds


def fit_estimator(
    unfitted: Any, X: pd.DataFrame, labels: np.ndarray, groups: np.ndarray | None, seed: int
) -> Any:
    estimator = clone(unfitted)
    if not hasattr(estimator, "predict_proba"):
        estimator = CalibratedClassifierCV(estimator, cv=min(5, np.bincount(labels).min()), ensemble=False)
    unseeded = (
        n for n, value in estimator.get_params().items() if n.endswith("random_state") and value is None
    )
    estimator.set_params(**dict.fromkeys(unseeded, seed))

    routed = {}
    steps = estimator.steps if isinstance(estimator, Pipeline) else [("", estimator)]
    for name, step in steps if groups is not None else ():
        if hasattr(step, "fit") and has_fit_parameter(step, "groups"):
            routed[f"{name}__groups".removeprefix("__")] = groups
        elif isinstance(n_folds := getattr(step, "cv", "none") or 5, int | np.integer):
            step.cv = stratified_folds(labels, groups, int(n_folds), np.random.default_rng(seed))
    return estimator.fit(X, labels, **routed)
