"""Reads the arrays out of the scikit-learn models that the classical families build."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from qohort.errors import NotSavedError
from qohort.features.scaling import Projection
from qohort.models.classical.hazard_learners import Cox, EachCause, PoissonBoosting, RiskForest
from qohort.models.classical.portable import steps
from qohort.models.classical.portable.trees import LEAF, Nodes, Trees
from qohort.models.recipe import AtLeast


def portable(model: Any) -> steps.Margins | steps.Shares:
    kind = steps.Margins if steps.has_margins(model) else steps.Shares
    return kind(tuple(_steps(model)))


def portable_values(model: Any) -> steps.Values:
    return steps.Values(tuple(_steps(model)))


def _steps(model: Any) -> list:
    if type(model) not in _CONVERSIONS:
        raise NotSavedError(f"qohort cannot write a {type(model).__name__} as arrays")
    return _CONVERSIONS[type(model)](model)


def _linear(model: Any) -> list:
    return [Projection(np.atleast_2d(model.coef_).T, np.atleast_1d(model.intercept_))]


def _splines(union: Any) -> list:
    curve = union.named_transformers["curve"]
    knots = np.array([spline.t for spline in curve.bsplines_])
    return [steps.Splines(knots, curve.degree, union.transformer_weights["curve"])]


def _mlp(model: Any) -> list:
    hidden, last = map(Projection, model.coefs_, model.intercepts_)
    return [hidden, AtLeast(), last]


def _averaged(members: list) -> list:
    """A leaf has a value for each class of one output, or for each of several outputs."""
    trees = [member.tree_ for member in members]
    nodes = [
        Nodes(t.feature, t.threshold, t.children_left, t.children_right, t.value.reshape(t.node_count, -1) / len(trees))
        for t in trees
    ]
    return [Trees.of(nodes, np.zeros(nodes[0].values.shape[1]), single_precision=True)]


def _boosted(model: Any) -> list:
    """Each round has a tree for each output. scikit-learn has no public view of them."""
    start = model._baseline_prediction[0]
    nodes = [
        Nodes(
            n["feature_idx"],
            n["num_threshold"],
            np.where(n["is_leaf"], LEAF, n["left"].astype(int)),
            n["right"],
            np.outer(n["value"], output),
        )
        for trees in model._predictors
        for n, output in zip((tree.nodes for tree in trees), np.eye(len(start)), strict=True)
    ]
    return [Trees.of(nodes, start, single_precision=False)]


def _similarities(model: Any, rows: np.ndarray) -> steps.Similarities:
    return steps.Similarities(rows, model.kernel, model.gamma, model.degree, model.coef0)


def _nystroem(model: Any) -> list:
    return [_similarities(model, model.components_), Projection(model.normalization_.T, np.zeros(1))]


def _svm(model: Any) -> list:
    """A support vector has a coefficient for its class's duel with each of the others."""
    n_classes = len(model.classes_)
    owner = np.repeat(np.arange(n_classes), model.n_support_)
    duels = [
        (owner == first) * model.dual_coef_[second - 1] + (owner == second) * model.dual_coef_[first]
        for first, second in combinations(range(n_classes), 2)
    ]
    margins = [_similarities(model, model.support_vectors_), Projection(np.array(duels).T, model.intercept_)]
    return [*margins, steps.Duels(n_classes)] if n_classes > 2 else margins


def _svr(model: Any) -> list:
    if not len(model.support_vectors_):  # every row was within its margin
        return [Projection(np.zeros((model.n_features_in_, 1)), model.intercept_)]
    return [_similarities(model, model.support_vectors_), Projection(model.dual_coef_.T, model.intercept_)]


def _each_cause(model: Any) -> list:
    nothing = [Projection(np.zeros((model.n_features_in_, 1)), np.zeros(1))]
    return [steps.Branches(tuple(tuple(nothing if own is None else _steps(own)) for own in model.learners_))]


_CONVERSIONS: dict[type, Callable[[Any], list]] = {
    Pipeline: lambda pipeline: [step for _, part in pipeline.steps for step in _steps(part)],
    StandardScaler: lambda scaler: [steps.Standardise(scaler.mean_, scaler.scale_)],
    LogisticRegression: _linear,
    LinearSVC: _linear,
    FeatureUnion: _splines,
    MLPClassifier: lambda network: [*_mlp(network), steps.Softmax()],
    MLPRegressor: _mlp,
    DecisionTreeClassifier: lambda tree: _averaged([tree]),
    RandomForestClassifier: lambda forest: _averaged(forest.estimators_),
    HistGradientBoostingClassifier: _boosted,
    Nystroem: _nystroem,
    SVC: _svm,
    Ridge: _linear,
    LinearSVR: _linear,
    SVR: _svr,
    DecisionTreeRegressor: lambda tree: _averaged([tree]),
    RandomForestRegressor: lambda forest: _averaged(forest.estimators_),
    HistGradientBoostingRegressor: _boosted,
    EachCause: _each_cause,
    Cox: _linear,
    RiskForest: lambda model: [*_steps(model.forest_), model.ratio_],
    PoissonBoosting: lambda model: _boosted(model.boosting_),  # whose trees add up to the log of the rate
}
