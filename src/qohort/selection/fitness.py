"""How good a subset of columns is. Every search method asks this one evaluator."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer

from qohort.engine.losses import MultinomialLoss, SquaredLoss
from qohort.errors import InputError
from qohort.models.fitting.any_estimator import fit_estimator, seeded, weighting
from qohort.models.qcnn import QCNNS, QCNNModel
from qohort.models.training import Training
from qohort.outcomes.continuous import Continuous
from qohort.outcomes.folds import Fold
from qohort.outcomes.outcome import Outcome
from qohort.outcomes.survival import EVENT, TimeToEvent
from qohort.runtime.threads import in_threads
from qohort.statistics.survival.cox import PartialLikelihood, RiskSets

Subset = tuple[int, ...]
Scorer = Callable[..., float]
"""As scikit-learn's: from an estimator, X and y, and `sample_weight` where there is one."""


def _minus_log_loss(estimator: Any, X: np.ndarray, labels: np.ndarray, sample_weight: Any = None) -> float:
    """scikit-learn's own scorer spends as long on checks as a small circuit does on training."""
    probabilities = estimator.predict_proba(X)
    loss = MultinomialLoss(probabilities.shape[1])
    return -float(np.average(loss.of_probabilities(probabilities, labels, floor=1e-15), weights=sample_weight))


def _minus_squared_loss(
    estimator: Any, X: np.ndarray, y: np.ndarray, sample_weight: Any = None, *, unit: float
) -> float:
    return -float(np.average(SquaredLoss().value(estimator.predict(X) / unit, y / unit), weights=sample_weight))


def _minus_cox_loss(estimator: Any, X: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> float:
    """For a row, against that of equal hazards, which only tells how many rows the fold has."""
    sets = RiskSets(y["event"] == EVENT, y["time"], sample_weight)
    fitted, equal = (PartialLikelihood(sets, scores) for scores in (estimator.predict(X), np.zeros(len(y))))
    return (equal.loss - fitted.loss) / sets.weights.sum()


def scorer_for(scoring: str | Scorer, outcome: Outcome) -> Scorer:
    if scoring != "neg_log_loss":
        return get_scorer(scoring)
    if isinstance(outcome, Continuous):
        return partial(_minus_squared_loss, unit=outcome.scale or 1.0)
    return _minus_cox_loss if isinstance(outcome, TimeToEvent) else _minus_log_loss


@dataclass
class Fitness:
    """The mean held-out score, less `size_penalty` times the share of the columns used. Higher is better."""

    estimator: Any
    rows: Training
    folds: list[Fold]
    scorer: Scorer
    size_penalty: float
    seed: int
    """The same for every subset, so that subsets are compared on equal luck."""
    budget: int | None = None
    """How many subsets may be trained."""
    n_jobs: int | None = None
    known: dict[Subset, float] = field(default_factory=dict)

    @property
    def is_spent(self) -> bool:
        return self.budget is not None and len(self.known) >= self.budget

    def __call__(self, subsets: Sequence[Subset]) -> np.ndarray:
        """No subset is trained twice. One that the budget no longer covers counts as the worst so far."""
        unknown = (subset for subset in dict.fromkeys(subsets) if subset not in self.known)
        room = None if self.budget is None else self.budget - len(self.known)
        new = list(islice(unknown, room))
        scores = in_threads(self._score, [(subset, fold) for subset in new for fold in self.folds], self.n_jobs)
        for subset, of_folds in zip(new, np.reshape(scores, (len(new), len(self.folds))), strict=True):
            if np.isnan(of_folds).all():  # as an AUROC is where no fold holds both classes
                raise InputError("The score is undefined in every fold. Use fewer folds, or another scoring.")
            self.known[subset] = float(np.nanmean(of_folds) - self.size_penalty * len(subset) / self.rows.X.shape[1])
        worst = min(self.known.values()) if self.is_spent else -np.inf
        return np.array([self.known.get(subset, worst) for subset in subsets])

    def _score(self, task: tuple[Subset, Fold]) -> float:
        subset, (training, held) = task
        rows = self.rows.with_columns(subset)
        fitted = self._fitted(rows[training])
        test = rows[held]
        return self.scorer(fitted, test.X, test.outcome.y, **weighting(self.scorer, test.sample_weight))

    def _fitted(self, training: Training) -> Any:
        X, outcome = training.X, training.outcome
        if self._qcnn is None:
            return fit_estimator(self.estimator, X, outcome, training.groups, self.seed, training.sample_weight)
        return deepcopy(self._qcnn)._fit_checked(replace(training, classes=np.arange(len(outcome.labels))))

    @cached_property
    def _qcnn(self) -> QCNNModel | None:
        """Seeded and checked once, since scikit-learn's cloning and checks take as long as its training."""
        if type(self.estimator) is not QCNNS[self.rows.outcome.kind]:
            return None
        qcnn = seeded(self.estimator, self.seed)
        qcnn._check_parameters()
        return qcnn
