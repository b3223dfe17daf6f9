"""Feature selection by a swarm search (Kottapalle et al., doi:10.32604/cmc.2025.065287)."""

from itertools import combinations, islice
from math import comb
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_regressor
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import get_scorer_names
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from qohort.errors import InputError
from qohort.estimators.base import Estimator
from qohort.estimators.parameters import (
    COUNT,
    JOBS,
    NONE,
    SEED,
    RandomState,
    Rule,
    generator,
    having,
    one_of,
    real,
    whole,
)
from qohort.features.association import association
from qohort.models.qcnn import QCNNS, QCNNModel
from qohort.models.training import Training, checked_training
from qohort.outcomes.classes import Classes
from qohort.outcomes.continuous import Continuous
from qohort.outcomes.folds import stratified_folds
from qohort.outcomes.sampling import at_most
from qohort.outcomes.survival import TimeToEvent
from qohort.selection.fitness import Fitness, Scorer, Subset, scorer_for
from qohort.selection.swarms import METHODS

MOST_SUBSETS = 100_000
KEPT_SUBSETS = 20


def quick_qcnn(max_epochs: int = 20, alpha: float = 1.0, kind: str = Classes.kind) -> QCNNModel:
    """One short run, which is enough to compare subsets by their main effects."""
    return QCNNS[kind](early_stopping=False, max_epochs=max_epochs, learning_rate=0.06, alpha=alpha)


def thorough_qcnn(kind: str) -> QCNNModel:
    """Features that matter only together show after more epochs, under a lighter penalty."""
    return quick_qcnn(35, 0.5, kind)


class SwarmSelector(SelectorMixin, MetaEstimatorMixin, Estimator):
    """Searches for the features on which an estimator scores best, cross-validated within the given rows.

    Parameters
    ----------
    estimator : any classifier, regressor or survival model. None is a briefly trained QCNN: for a time to event if
        y is a structured array, for a continuous outcome if it has fractions, and otherwise for classes.
    method : "cuckoo", "abc" (bee colony), "pso" (particle swarm), "aco" (ant colony) or "exhaustive".
    n_features_to_select : the features with the highest positions are taken. None takes any number: those
        whose position is above 0.5.
    size_penalty : λ. Fitness is the score less λ times the share of the searched features that is used.
    scoring : a scikit-learn scorer or its name. The paper's is "accuracy". The default is minus the log loss: for
        a time to event Cox's, and for a continuous outcome half the squared error over the variance.
    cv : folds.
    population, n_iterations, n_runs : of the swarm. Runs start afresh, and share what has been scored.
    max_subsets : stop after training so many different subsets.
    max_features : a wider table is first screened to the features most associated with the outcome.
    max_rows : a longer table is searched on a stratified sample.
    n_jobs : threads. The result does not depend on it.
    random_state : fixes the sample, the folds, the swarm and the estimator.

    Attributes
    ----------
    support_ : the mask of the chosen features.
    best_fitness_ : their fitness. It was picked for being high, so it is no estimate of performance.
    best_subsets_ : (feature numbers, fitness) of the best few, best first.
    convergence_ : the best fitness so far, (runs, 1 + iterations).
    n_subsets_, n_fits_ : how many different subsets were scored, and how many fits that took.
    """

    _rules: ClassVar = {
        "estimator": having("fit") | NONE,
        "method": one_of(*METHODS, "exhaustive"),
        "n_features_to_select": COUNT | NONE,
        "size_penalty": real(0),
        "scoring": one_of(*get_scorer_names()) | Rule(callable, "a function"),
        "cv": whole(2),
        "population": whole(2),
        "n_iterations": COUNT,
        "n_runs": COUNT,
        "max_subsets": COUNT | NONE,
        "max_features": COUNT | NONE,
        "max_rows": COUNT | NONE,
        "n_jobs": JOBS,
        "random_state": SEED,
    }
    _stored: ClassVar = {
        "support": "support_",
        "best_fitness": "best_fitness_",
        "best_subsets": "best_subsets_",
        "convergence": "convergence_",
        "n_subsets": "n_subsets_",
        "n_fits": "n_fits_",
    }
    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        estimator: Any = None,
        method: str = "cuckoo",
        n_features_to_select: int | None = 4,
        *,
        size_penalty: float = 0.05,
        scoring: str | Scorer = "neg_log_loss",
        cv: int = 3,
        population: int = 10,
        n_iterations: int = 100,
        n_runs: int = 1,
        max_subsets: int | None = None,
        max_features: int | None = 40,
        max_rows: int | None = 2000,
        n_jobs: int | None = -1,
        random_state: RandomState = None,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.n_features_to_select = n_features_to_select
        self.size_penalty = size_penalty
        self.scoring = scoring
        self.cv = cv
        self.population = population
        self.n_iterations = n_iterations
        self.n_runs = n_runs
        self.max_subsets = max_subsets
        self.max_features = max_features
        self.max_rows = max_rows
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Rows with the same entry in `groups` are never split apart. A row counts as `sample_weight` rows."""
        training = checked_training(self, self._kind_of(y), X, y, groups, sample_weight)
        table, strata = training.X, training.outcome.strata
        rng = generator(self.random_state)
        columns = np.arange(table.shape[1])
        width = max(self.max_features or len(columns), self.n_features_to_select or 1)
        if len(columns) > width:
            columns = np.sort(np.argsort(-association(table, training.objective.signal), kind="stable")[:width])
        rows = at_most(self.max_rows or len(table), np.arange(len(table)), strata, rng)
        fitness = self._fitness(training[rows].with_columns(columns), rng)

        size = None if self.n_features_to_select is None else min(self.n_features_to_select, len(columns))
        if self.method == "exhaustive":
            self.convergence_ = np.maximum.accumulate(fitness(_every_subset(len(columns), size)))[None]
        else:
            self.convergence_ = np.array([self._run(fitness, size, rng) for _ in range(self.n_runs)])
        ranking = sorted(fitness.known.items(), key=lambda item: (-item[1], len(item[0])))[:KEPT_SUBSETS]
        self.best_subsets_ = [(tuple(columns[list(subset)].tolist()), value) for subset, value in ranking]
        self.best_fitness_ = ranking[0][1]
        self.support_ = np.isin(np.arange(table.shape[1]), self.best_subsets_[0][0])
        self.n_subsets_ = len(fitness.known)
        self.n_fits_ = len(fitness.known) * len(fitness.folds)
        return self

    def _kind_of(self, y: ArrayLike) -> str:
        values = np.asarray(y)
        if values.dtype.names:
            return TimeToEvent.kind
        if self.estimator is None:
            is_measured = values.dtype.kind == "f" and np.isfinite(values).all() and (values % 1).any()
        else:
            is_measured = isinstance(self.estimator, BaseEstimator) and is_regressor(self.estimator)
        return Continuous.kind if is_measured else Classes.kind

    def _fitness(self, training: Training, rng: np.random.Generator) -> Fitness:
        outcome = training.outcome
        folds = stratified_folds(outcome.strata, training.groups, self.cv, rng)
        folds = [(rows, held) for rows, held in folds if outcome[rows].sizes.all()]
        if not folds:
            raise InputError("Too few rows or groups to cross-validate: no fold can train on every class.")
        estimator = thorough_qcnn(outcome.kind) if self.estimator is None else self.estimator
        penalty = self.size_penalty if self.n_features_to_select is None else 0.0
        scorer = scorer_for(self.scoring, outcome)
        seed = int(rng.integers(2**31))
        return Fitness(estimator, training, folds, scorer, penalty, seed, self.max_subsets, self.n_jobs)

    def _run(self, fitness: Fitness, size: int | None, rng: np.random.Generator) -> np.ndarray:
        """The best fitness after the first positions and after each iteration."""
        best = -np.inf

        def cost(positions: np.ndarray) -> np.ndarray:
            nonlocal best
            values = fitness([subset_at(position, size) for position in positions])
            best = max(best, values.max())
            return -values

        positions = rng.random((self.population, fitness.rows.X.shape[1]))
        steps = METHODS[self.method](cost, positions, cost(positions), rng)
        return np.array([best, *(best for _ in islice(steps, self.n_iterations))])

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def subset_at(position: np.ndarray, size: int | None) -> Subset:
    """The `size` highest coordinates, or with no size those above 0.5 and at least one."""
    count = size or max(int((position > 0.5).sum()), 1)
    return tuple(sorted(np.argsort(-position, kind="stable")[:count].tolist()))


def _every_subset(n_columns: int, size: int | None) -> list[Subset]:
    sizes = [size] if size else range(1, n_columns + 1)
    if (count := sum(comb(n_columns, k) for k in sizes)) > MOST_SUBSETS:
        raise InputError(
            f"An exhaustive search would train {count:,} subsets, and the limit is {MOST_SUBSETS:,}. "
            "Use a swarm method, or fewer columns."
        )
    return [subset for k in sizes for subset in combinations(range(n_columns), k)]
