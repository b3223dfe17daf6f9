"""The classical models of a time to event."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qohort.features.scaling import Columns
from qohort.models.classical.families import FAMILIES, Workload, boosting, forest, line_and_curves
from qohort.models.classical.hazard_learners import Cox, EachCause, PoissonBoosting, RiskForest
from qohort.models.classical.portable.conversion import portable_values
from qohort.models.training import Training


def _cox(workload: Workload, alpha: float) -> Any:
    return make_pipeline(StandardScaler(), EachCause(Cox(alpha), workload.n_scores))


def _spline(workload: Workload, alpha: float, curvature: float) -> Any:
    return make_pipeline(line_and_curves(curvature), EachCause(Cox(alpha), workload.n_scores))


def _forest(workload: Workload, **settings: Any) -> Any:
    return EachCause(RiskForest(forest(RandomForestRegressor, workload, **settings)), workload.n_scores)


def _boosting(workload: Workload, **settings: Any) -> Any:
    poisson = partial(HistGradientBoostingRegressor, loss="poisson")
    return EachCause(PoissonBoosting(boosting(poisson, workload, **settings)), workload.n_scores)


def _untouched(training: Training) -> Columns:
    return Columns(np.arange(training.X.shape[1]))


_like = partial(replace, portable=portable_values)

HAZARD_MODELS = {
    "cox": _like(
        FAMILIES["logistic"], title="Cox regression",
        build=_cox, candidates=ParameterGrid({"alpha": [0.1, 1, 4, 12, 40, 120, 400, 2000]}),
    ),
    "spline": _like(
        FAMILIES["spline"], title="Cox regression on splines",
        build=_spline, candidates=ParameterGrid({"alpha": [3, 20, 80, 400], "curvature": [1, 4]}),
    ),
    "forest": _like(
        FAMILIES["forest"], title="relative-risk forest",
        build=_forest, candidates=ParameterGrid({"min_samples_leaf": [3, 8, 15, 35], "max_features": ["sqrt", 0.12]}),
    ),
    "boosting": _like(
        FAMILIES["boosting"],
        build=_boosting, candidates=ParameterGrid({"max_depth": [1, 2, 3, 6], "learning_rate": [0.02, 0.08]}),
    ),
    "cox-unpenalised": _like(
        FAMILIES["logistic"], title="unpenalised Cox regression", colour="#888888", line="dotted",
        build=_cox, candidates=ParameterGrid({"alpha": [0]}), scaling=_untouched,
    ),
}  # fmt: skip
