"""A classifier that first chooses its features, from the same rows that it then trains on."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from qohort.estimators.parameters import (
    SEED,
    RandomState,
    having,
)
from qohort.models.base import Account, Classifier, Training, account_of
from qohort.models.fitting.any_estimator import fit_estimator, weighting


class SelectingClassifier(Classifier):
    """`selector` and then `estimator`, like a pipeline, but one seed and `groups` reach both.

    Parameters
    ----------
    selector : a `SwarmSelector`, or another selector with a `random_state` whose `fit` takes `groups`.
    estimator : any classifier with `predict_proba`.
    random_state : fixes the search, and the classifier unless it has a seed of its own.

    Attributes
    ----------
    selected_features_ : the numbers of the chosen columns.
    estimator_ : the classifier, fitted to those.
    """

    _rules: ClassVar = {
        "selector": having("fit", "get_support"),
        "estimator": having("fit", "predict_proba"),
        "random_state": SEED,
    }
    _stored: ClassVar = Classifier._stored | {"selected_features": "selected_features_", "estimator": "estimator_"}

    def __init__(self, selector: Any, estimator: Any, *, random_state: RandomState = None) -> None:
        self.selector = selector
        self.estimator = estimator
        self.random_state = random_state

    def _fit(self, training: Training, rng: np.random.Generator) -> None:
        X, outcome, groups = training.X, training.outcome, training.groups
        first, second = rng.integers(2**31, size=2).tolist()
        selector = clone(self.selector).set_params(random_state=first)
        selector.fit(X, outcome.y, groups=groups, **weighting(selector, training.sample_weight))
        self.selected_features_ = selector.get_support(indices=True)
        chosen = X[:, self.selected_features_]
        self.estimator_ = fit_estimator(self.estimator, chosen, outcome, groups, second, training.sample_weight)

    def _account(self) -> Account:
        return replace(account_of(self.estimator_), chosen=self.selected_features_.tolist())

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(self.estimator_.predict_proba(X[:, self.selected_features_]), 1e-300))
