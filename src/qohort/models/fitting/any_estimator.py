"""Fits any scikit-learn classifier by our rules: seeded, with probabilities, and with groups kept whole."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from qohort.models.fitting.folds import stratified_folds


def fit_estimator(unfitted: Any, X: ArrayLike, labels: np.ndarray, groups: Any, seed: int) -> Any:
    estimator = clone(unfitted)
    if not hasattr(estimator, "predict_proba"):
        estimator = CalibratedClassifierCV(estimator, cv=min(5, np.bincount(labels).min()), ensemble=False)
    settings = estimator.get_params()
    estimator.set_params(
        **{name: seed for name in settings if name.endswith("random_state") and settings[name] is None}
    )

    routed = {}
    steps = estimator.steps if isinstance(estimator, Pipeline) else [("", estimator)]
    for name, step in steps if groups is not None else ():
        if hasattr(step, "fit") and has_fit_parameter(step, "groups"):
            routed[f"{name}__groups".removeprefix("__")] = groups
        elif isinstance(n_folds := getattr(step, "cv", "has none") or 5, int | np.integer):
            step.cv = stratified_folds(labels, groups, int(n_folds), np.random.default_rng(seed))
    return estimator.fit(X, labels, **routed)
