"""The regressor that matches each classical classifier. They learn a standardised outcome."""

from dataclasses import replace
from functools import partial
from typing import Any

from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import ParameterGrid
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR, LinearSVR
from sklearn.tree import DecisionTreeRegressor

from qohort.models.classical.families import FAMILIES, Workload, boosting, forest, line_and_curves, mlp, svm, tree
from qohort.models.classical.portable.conversion import portable_values


def _linear(workload: Workload, alpha: float) -> Any:
    return make_pipeline(StandardScaler(), Ridge(alpha))


def _spline(workload: Workload, alpha: float, curvature: float) -> Any:
    return make_pipeline(line_and_curves(curvature), Ridge(alpha))


_like = partial(replace, portable=portable_values)

REGRESSORS = {
    "linear": _like(
        FAMILIES["logistic"], title="linear regression",
        build=_linear, candidates=ParameterGrid({"alpha": [0.01, 1, 4, 12, 40, 120, 400, 2000]}),
    ),
    "spline": _like(
        FAMILIES["spline"], title="linear regression on splines",
        build=_spline, candidates=ParameterGrid({"alpha": [1, 10, 50, 300], "curvature": [1, 4]}),
    ),
    "tree": _like(FAMILIES["tree"], build=partial(tree, DecisionTreeRegressor)),
    "forest": _like(
        FAMILIES["forest"], build=partial(forest, RandomForestRegressor),
        candidates=ParameterGrid({"min_samples_leaf": [1, 4, 10, 25], "max_features": ["sqrt", 0.5]}),
    ),
    "boosting": _like(FAMILIES["boosting"], build=partial(boosting, HistGradientBoostingRegressor)),
    "svm": _like(FAMILIES["svm"], build=partial(svm, SVR, partial(LinearSVR, loss="squared_epsilon_insensitive"))),
    "mlp": _like(
        FAMILIES["mlp"], build=partial(mlp, MLPRegressor),
        candidates=ParameterGrid({"width": [8, 32], "alpha": [1, 5, 15, 40]}),
    ),
}  # fmt: skip
