"""Fits any scikit-learn estimator by our rules: seeded, and with groups kept whole in its inner splits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from qohort.models.fitting.wrappers import AROUND_ONE_MODEL, parts_of, swapped_by
from qohort.outcomes.folds import Fold, stratified_folds
from qohort.outcomes.outcome import Outcome

USUAL_FOLDS = 5  # scikit-learn's, where `cv` is None
# Not a stack, which hands `groups` to its last estimator unasked, nor anything that resamples the rows without them.
_ROUTERS = (Pipeline, VotingClassifier, ColumnTransformer, FeatureUnion, *AROUND_ONE_MODEL)


def seeded(unfitted: Any, seed: int) -> Any:
    """A copy, with the seed wherever none was set."""
    unset = (name for name, value in unfitted.get_params().items() if name.endswith("random_state") and value is None)
    return clone(unfitted).set_params(**dict.fromkeys(unset, seed))


def fit_estimator(
    unfitted: Any,
    X: ArrayLike,
    outcome: Outcome,
    groups: np.ndarray | None,
    seed: int,
    sample_weight: np.ndarray | None = None,
) -> Any:
    """Many estimators fail under scikit-learn's metadata routing, so it is on only where `groups` need it."""
    estimator = seeded(outcome.adapt(unfitted), seed)
    if groups is None and sample_weight is None:
        return estimator.fit(X, outcome.y)
    if groups is None:
        return _fit_directly(estimator, X, outcome, {}, sample_weight)
    splitter = _GroupFolds(outcome, seed)
    _fix_folds(estimator, splitter, groups)
    steps = estimator.steps if isinstance(estimator, Pipeline) else [("", estimator)]
    with config_context(enable_metadata_routing=True):  # for this thread alone
        if _can_route(estimator):
            _ask_for_groups(estimator, splitter)
            if any(_wants_groups(step, "fit") and not _takes_groups(step) for _, step in steps):
                weights = {} if sample_weight is None else {"sample_weight": sample_weight}
                return estimator.fit(X, outcome.y, groups=groups, **weights)
    directly = [f"{name}__groups" if name else "groups" for name, step in steps if _takes_groups(step)]
    return _fit_directly(estimator, X, outcome, dict.fromkeys(directly, groups), sample_weight)


def _fit_directly(
    estimator: Any, X: ArrayLike, outcome: Outcome, keywords: dict[str, Any], sample_weight: np.ndarray | None
) -> Any:
    with config_context(enable_metadata_routing=False):
        return estimator.fit(X, outcome.y, **keywords, **weighting(estimator, sample_weight))


def weighting(estimator: Any, sample_weight: np.ndarray | None) -> dict[str, np.ndarray]:
    """The keyword of `fit` that weights the rows. In a pipeline it is for the last step."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return {f"{name}__{keyword}": weights for keyword, weights in weighting(last, sample_weight).items()}
    return {} if sample_weight is None else {"sample_weight": sample_weight}


@dataclass(frozen=True, eq=False)
class _GroupFolds:
    """A scikit-learn splitter, for any of the rows of `outcome`."""

    outcome: Outcome
    seed: int
    n_folds: int = USUAL_FOLDS

    def split(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike) -> Iterator[Fold]:
        strata = replace(self.outcome, y=np.asarray(y, self.outcome.y.dtype)).strata
        return iter(stratified_folds(strata, groups, self.n_folds, np.random.default_rng(self.seed)))

    def get_n_splits(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike) -> int:
        return len(list(self.split(X, y, groups)))

    def get_metadata_routing(self) -> MetadataRequest:
        return GroupKFold().get_metadata_routing()

    def instead_of(self, cv: Any) -> Any:
        """A number becomes this splitter. Any other `cv` is the user's choice."""
        return replace(self, n_folds=int(cv or USUAL_FOLDS)) if cv is None or isinstance(cv, Integral) else cv


def _takes_groups(estimator: Any) -> bool:
    return has_fit_parameter(estimator, "groups")


def _wants_groups(part: Any, method: str) -> bool:
    return bool(get_routing_for_object(part).consumes(method, ["groups"]))


def _fix_folds(estimator: Any, splitter: _GroupFolds, groups: np.ndarray) -> None:
    """A part that gets all the training rows can be given its folds, and then needs no groups for them."""
    parameters = estimator.get_params(deep=False)
    if "cv" in parameters and not _takes_groups(estimator):
        cv = splitter.instead_of(parameters["cv"])
        if _wants_groups(cv, "split"):
            y = splitter.outcome.y
            estimator.set_params(cv=list(cv.split(y, y, groups)))
    if isinstance(estimator, Pipeline | VotingClassifier):
        for part in parts_of(estimator):
            _fix_folds(part, splitter, groups)


def _can_route(estimator: Any) -> bool:
    if _takes_groups(estimator):
        return isinstance(estimator, BaseEstimator)
    if type(estimator) in _ROUTERS:
        return not swapped_by(estimator) and all(map(_can_route, parts_of(estimator)))
    try:
        # A subclass inherits the request for groups even if its own `fit` takes none.
        return not _wants_groups(estimator, "fit") and not parts_of(estimator)
    except NotImplementedError:  # as AdaBoost says
        return False


def _ask_for_groups(estimator: Any, splitter: _GroupFolds) -> None:
    if _takes_groups(estimator):
        estimator.set_fit_request(groups=True)
    elif type(estimator) in _ROUTERS:
        if "cv" in estimator.get_params(deep=False):
            estimator.set_params(cv=splitter.instead_of(estimator.cv))
        for part in parts_of(estimator):
            _ask_for_groups(part, splitter)
