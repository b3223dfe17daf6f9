"""A classifier that first chooses its features, from the same rows that it then trains on."""

from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone
from sklearn.utils._param_validation import HasMethods

from qohort.models.base import Classifier, RandomState
from qohort.models.fitting.any_estimator import fit_estimator


class SelectingClassifier(Classifier):
    """`selector` and then `estimator`, like a pipeline, but one seed and `groups` reach both.

    Attributes
    ----------
    selected_features_ : the numbers of the chosen columns.
    estimator_ : the classifier, fitted to those.
    """

    _parameter_constraints: ClassVar[dict[str, list]] = {
        "selector": [HasMethods(["fit", "get_support"])],
        "estimator": [HasMethods(["fit", "predict_proba"])],
        "random_state": ["random_state"],
    }

    def __init__(self, selector: Any, estimator: Any, *, random_state: RandomState = None) -> None:
        self.selector = selector
        self.estimator = estimator
        self.random_state = random_state

    def _fit(self, X: np.ndarray, labels: np.ndarray, groups: Any, rng: np.random.Generator) -> None:
        first, second = rng.integers(2**31, size=2).tolist()
        selector = clone(self.selector).set_params(random_state=first).fit(X, labels, groups=groups)
        self.selected_features_ = selector.get_support(indices=True)
        self.estimator_ = fit_estimator(self.estimator, X[:, self.selected_features_], labels, groups, second)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(self.estimator_.predict_proba(X[:, self.selected_features_]), 1e-300))
