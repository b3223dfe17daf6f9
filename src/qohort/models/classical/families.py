"""The classical classifiers, all scikit-learn's own, each with the eight settings that tuning picks among."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from qohort.features.scaling import Step
from qohort.models.classical.portable.conversion import portable
from qohort.models.classical.portable.steps import Portable
from qohort.models.fitting.scales import as_measured, emphasised, evened, in_bins
from qohort.models.specification import Line
from qohort.models.training import Training

EXACT_SVM_ROWS = 1500
NYSTROEM_FEATURES = 200
MOST_ROWS_A_TREE = 10_000
BOOSTING_BINS = 100  # the widest then holds a 64th of the patients


class Workload(NamedTuple):
    """The size of the whole training table, and whether this is the fit that is kept."""

    n_rows: int
    n_features: int
    seed: int
    final: bool
    n_scores: int = 1


@dataclass(frozen=True)
class Family:
    """All that there is to say of a baseline. A new one needs nothing but its entry in `FAMILIES`."""

    title: str
    colour: str
    line: Line
    build: Callable[..., Any]
    candidates: ParameterGrid
    scaling: Callable[[Training], Step] = evened
    trust: float = 10.0
    """How nearly its scores are log-odds already; see `calibrate`."""
    portable: Callable[[Any], Portable] = portable
    """From the fitted model to the arrays that are saved."""
    note: Callable[[int], str | None] = lambda n_rows: None
    """What a reader must know of a fit to so many rows."""


def _logistic(workload: Workload, C: float) -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression(C=C, max_iter=500))


def line_and_curves(curvature: float) -> FeatureUnion:
    """Curves are added to a straight line, so that a penalty pulls towards the plain regression."""
    parts = [("line", "passthrough"), ("curve", SplineTransformer(n_knots=5))]
    return FeatureUnion(parts, transformer_weights={"curve": curvature})


def _spline(workload: Workload, C: float, curvature: float) -> Any:
    return make_pipeline(line_and_curves(curvature), LogisticRegression(C=C, max_iter=500))


def tree(kind: Callable[..., Any], workload: Workload, max_depth: int, leaf: float) -> Any:
    least = round(leaf * np.sqrt(workload.n_rows)) or 1
    return kind(max_depth=max_depth, min_samples_leaf=least, random_state=workload.seed)


def forest(kind: Callable[..., Any], workload: Workload, **settings: Any) -> Any:
    """More trees only ever help, so few are enough to compare settings."""
    share = (
        min(MOST_ROWS_A_TREE / workload.n_rows, 1.0)
        if workload.final or workload.n_rows < 2 * MOST_ROWS_A_TREE
        else 0.5
    )
    n_trees = 400 if workload.final else 30
    return kind(n_trees, max_samples=share, random_state=workload.seed, **settings)


def boosting(kind: Callable[..., Any], workload: Workload, max_depth: int, learning_rate: float) -> Any:
    return kind(
        learning_rate=learning_rate,
        max_iter=80 if workload.n_rows < 5000 else 200,
        max_depth=max_depth,
        min_samples_leaf=int(np.clip(workload.n_rows // 25, 2, 20)),
        l2_regularization=3.0,
        max_features=0.4,
        early_stopping=False,
        random_state=workload.seed,
    )


def svm(
    exact: Callable[..., Any], plain: Callable[..., Any], workload: Workload, kernel: str, C: float, width: float = 1.0
) -> Any:
    shape = {"kernel": kernel, "gamma": width / workload.n_features, "degree": 3, "coef0": float(kernel == "poly")}
    if workload.n_rows <= EXACT_SVM_ROWS:
        return exact(C=C, **shape)
    linear = plain(C=C, dual=False, tol=1e-3)
    if kernel == "linear":
        return make_pipeline(linear)
    return make_pipeline(Nystroem(n_components=NYSTROEM_FEATURES, random_state=workload.seed, **shape), linear)


def _svm_note(n_rows: int) -> str | None:
    if n_rows <= EXACT_SVM_ROWS:
        return None
    return f"Above {EXACT_SVM_ROWS:,} rows its kernel is approximated by {NYSTROEM_FEATURES} Nyström features."


def mlp(kind: Callable[..., Any], workload: Workload, width: int, alpha: float) -> Any:
    network = kind(hidden_layer_sizes=(width,), solver="lbfgs", alpha=alpha, max_iter=100, random_state=workload.seed)
    # Penalised weights lie in the span of the rows, so settings can be compared there at far less cost.
    return (
        make_pipeline(PCA(), network) if workload.n_features > 2 * workload.n_rows and not workload.final else network
    )


_SVM_SETTINGS = [
    {"kernel": ["rbf"], "C": [0.5, 4], "width": [0.1, 0.7]},
    {"kernel": ["linear"], "C": [0.01, 0.3]},
    {"kernel": ["poly", "sigmoid"], "C": [0.5], "width": [0.3]},
]
FAMILIES = {
    "logistic": Family(
        "logistic regression", "#222222", "dashed",
        _logistic, ParameterGrid({"C": [0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 30]}), as_measured,
    ),
    "spline": Family(
        "logistic regression on splines", "#56b4e9", "dashed",
        _spline, ParameterGrid({"C": [0.01, 0.04, 0.15, 1], "curvature": [1, 4]}), emphasised,
    ),
    "tree": Family(
        "decision tree", "#888888", "dotted",
        partial(tree, partial(DecisionTreeClassifier, criterion="entropy")),
        ParameterGrid({"max_depth": [2, 3, 5, 9], "leaf": [0.3, 1.3]}), in_bins, trust=1,
    ),
    "forest": Family(
        "random forest", "#999933", "dashed",
        partial(forest, RandomForestClassifier),
        ParameterGrid({"min_samples_leaf": [1, 4, 10, 25], "max_features": ["sqrt", 0.12]}), in_bins, trust=1,
    ),
    "boosting": Family(
        "gradient boosting", "#882255", "dashed",
        partial(boosting, HistGradientBoostingClassifier),
        ParameterGrid({"max_depth": [1, 2, 3, 6], "learning_rate": [0.04, 0.15]}),
        partial(in_bins, most=BOOSTING_BINS),
    ),
    "svm": Family(
        "support vector machine", "#332288", "dotted",
        partial(svm, SVC, LinearSVC), ParameterGrid(_SVM_SETTINGS), evened, trust=0.3, note=_svm_note,
    ),
    "mlp": Family(
        "neural network", "#44aa99", "dotted",
        partial(mlp, MLPClassifier), ParameterGrid({"width": [8, 32], "alpha": [0.3, 2, 6, 15]}), emphasised,
    ),
}  # fmt: skip
