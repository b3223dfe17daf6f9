"""Fits any scikit-learn classifier by our rules: seeded, with probabilities, and with groups kept whole."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from qohort.models.fitting.folds import stratified_folds


def seeded(unfitted: Any, seed: int) -> Any:
    """A copy, with the seed wherever none was set."""
    unset = (name for name, value in unfitted.get_params().items() if name.endswith("random_state") and value is None)
    return clone(unfitted).set_params(**dict.fromkeys(unset, seed))


def fit_estimator(unfitted: Any, X: ArrayLike, labels: np.ndarray, groups: Any, seed: int) -> Any:
    if not hasattr(unfitted, "predict_proba"):
        unfitted = CalibratedClassifierCV(unfitted, cv=min(5, np.bincount(labels).min()), ensemble=False)
    estimator = seeded(unfitted, seed)
    routed = {}
    steps = estimator.steps if isinstance(estimator, Pipeline) else [("", estimator)]
    for name, step in steps if groups is not None else ():
        if hasattr(step, "fit") and has_fit_parameter(step, "groups"):
            routed[f"{name}__groups".removeprefix("__")] = groups
        elif isinstance(n_folds := getattr(step, "cv", "has none") or 5, int | np.integer):
            step.cv = stratified_folds(labels, groups, int(n_folds), np.random.default_rng(seed))
    return estimator.fit(X, labels, **routed)
