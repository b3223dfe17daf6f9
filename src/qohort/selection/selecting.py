"""A model that first chooses its features, from the same rows that it then trains on."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from qohort.estimators.parameters import (
    SEED,
    RandomState,
    having,
    instance,
)
from qohort.models.base import Account, Model, account_of
from qohort.models.fitting.any_estimator import fit_estimator, weighting
from qohort.models.forms import Classifier, Regressor, Survival, form_of
from qohort.models.training import Training


class SelectingModel(Model):
    """`selector` and then `estimator`, like a pipeline, but one seed and `groups` reach both.

    Parameters
    ----------
    selector : a `SwarmSelector`, or another selector with a `random_state` whose `fit` takes `groups`.
    estimator : any classifier with `predict_proba`, or for the other outcomes one of qohort's models.
    random_state : fixes the search, and the estimator unless it has a seed of its own.

    Attributes
    ----------
    selected_features_ : the numbers of the chosen columns.
    estimator_ : the estimator, fitted to those.
    """

    _rules: ClassVar = {
        "selector": having("fit", "get_support"),
        "random_state": SEED,
    }
    _stored: ClassVar = {"selected_features": "selected_features_", "estimator": "estimator_"}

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
        return self.estimator_._scores(X[:, self.selected_features_])


@form_of(SelectingModel)
class SelectingClassifier(SelectingModel, Classifier):
    """A classifier on chosen features."""

    _rules: ClassVar = SelectingModel._rules | {"estimator": having("fit", "predict_proba")}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(self.estimator_.predict_proba(X[:, self.selected_features_]), 1e-300))


@form_of(SelectingModel)
class SelectingRegressor(SelectingModel, Regressor):
    """A regressor on chosen features."""

    _rules: ClassVar = SelectingModel._rules | {"estimator": instance(Regressor, "one of qohort's regressors")}

    def _fit(self, training: Training, rng: np.random.Generator) -> None:
        super()._fit(training, rng)
        self.interval_ = self.estimator_.interval_


@form_of(SelectingModel)
class SelectingSurvival(SelectingModel, Survival):
    """A model of a time to event on chosen features."""

    _rules: ClassVar = SelectingModel._rules | {"estimator": instance(Survival, "one of qohort's survival models")}

    def _fit(self, training: Training, rng: np.random.Generator) -> None:
        super()._fit(training, rng)
        self.hazards_ = self.estimator_.hazards_
