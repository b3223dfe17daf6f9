"""What the classifiers that train a network share: members, early stopping, calibration and curves."""

from abc import abstractmethod
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import validate_data

from qohort.circuits import Circuit
from qohort.engine import Network, evaluate
from qohort.engine.training import Examples, Settings, Start, Trained, examples_of, train
from qohort.errors import InputError
from qohort.features.scaling import Step, apply
from qohort.models.base import COUNT, Classifier, checked_training_rows
from qohort.models.ensemble import Ensemble
from qohort.models.fitting.calibration import Calibration, calibrate
from qohort.models.fitting.folds import stratified_folds
from qohort.models.fitting.groups import row_weights
from qohort.models.recipe import Recipe, follow
from qohort.threads import core_count, in_threads

TRAINING_CONSTRAINTS: dict[str, list] = {
    "entangle": ["boolean"],
    "alpha": [Interval(Real, 0, None, closed="left")],
    "class_weight": [StrOptions({"balanced"}), dict, None],
    "learning_rate": [Interval(Real, 0, None, closed="neither")],
    "max_epochs": [COUNT],
    "batch_size": [COUNT, StrOptions({"auto"}), None],
    "early_stopping": ["boolean"],
    "patience": [COUNT, StrOptions({"auto"})],
    "tol": [Interval(Real, 0, None, closed="left")],
    "validation_fraction": [Interval(Real, 0, 0.5, closed="right")],
    "n_members": [COUNT, StrOptions({"auto"})],
    "n_jobs": [Integral, None],
    "random_state": ["random_state"],
}
_LARGE = 32_000  # training rows
_TRUST = 10.0  # trained scores are nearly calibrated, and few rows must not pull them far


class Share(NamedTuple):
    """What one member works with. All shares are drawn before any training, so threads change nothing."""

    training: np.ndarray
    validation: np.ndarray
    seed: int
    patients: float
    """What the training rows are worth, where those of a group tell much the same."""


class GivenSplit(NamedTuple):
    """Takes the place of `groups` where the caller has chosen the validation rows."""

    training: np.ndarray
    validation: np.ndarray


def _curve(column: int, doc: str) -> property:
    return property(lambda self: self.members_[0].history[:, column].tolist(), doc=doc)


class VariationalClassifier(Classifier):
    """Trains members that each stop on a different held-out fold, and averages their scores."""

    class_weight: str | dict | None
    learning_rate: float
    max_epochs: int
    batch_size: int | str | None
    early_stopping: bool
    patience: int | str
    tol: float
    validation_fraction: float
    n_members: int | str
    n_jobs: int | None
    _usual_patience: ClassVar[int]

    steps_: tuple[Step, ...]
    network_: Network
    members_: tuple[Trained, ...]
    calibration_: Calibration

    loss_curve_ = _curve(0, "The first member's training loss in each epoch.")
    accuracy_curve_ = _curve(1, "The first member's training accuracy in each epoch.")
    validation_loss_curve_ = _curve(2, "The same on its held-out rows; NaN without early stopping.")
    validation_accuracy_curve_ = _curve(3, "The same on its held-out rows; NaN without early stopping.")

    @property
    def n_iter_(self) -> int:
        return len(self.members_[0].history)

    @property
    def stop_reason_(self) -> str:
        return "max_epochs" if self.n_iter_ == self.max_epochs else "no improvement"

    @property
    def circuits_(self) -> tuple[Circuit, ...]:
        return self.network_.circuits

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
    ) -> Self:
        """Rows with the same entry in `groups` are never split apart.

        `X_val` and `y_val` replace the rows that members hold out. Like those, they count in scaling and class weights.
        """
        if X_val is None and y_val is None:
            return super().fit(X, y, groups)
        if X_val is None or y_val is None or not self.early_stopping:
            raise InputError("X_val and y_val go together, and need early_stopping=True.")
        rows, classes, labels = checked_training_rows(self, X, y, groups)
        held, outcomes = validate_data(self, X_val, y_val, dtype=np.float64, reset=False)
        if not np.isin(outcomes, classes).all():
            raise InputError("y_val holds a class that y lacks. Train on rows of every class.")
        split = GivenSplit(np.arange(len(rows)), len(rows) + np.arange(len(held)))
        return self._fit_checked(np.vstack([rows, held]), classes, np.r_[labels, classes.searchsorted(outcomes)], split)

    @abstractmethod
    def _start(self, network: Network, rng: np.random.Generator) -> Start:
        """First weights, and penalties on the scale of the loss summed over the rows."""

    def _examples(self, X: np.ndarray, labels: np.ndarray) -> Examples:
        weights = np.ones(len(self.classes_))
        if self.class_weight is not None:
            weights = compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_[labels])
        return examples_of(apply(self.steps_, X), labels, weights / weights[labels].mean())

    def _shares(self, labels: np.ndarray, groups: Any, rng: np.random.Generator, hold_out: bool) -> list[Share]:
        # The fewer the rows, the more a member depends on its luck, and the less another one costs.
        count = min(max(20_000 // len(labels), 4), 10) if isinstance(self.n_members, str) else self.n_members
        given = isinstance(groups, GivenSplit)
        folds: list = [groups] * count * given
        while hold_out and len(folds) < count:
            folds += (more := stratified_folds(labels, groups, round(1 / self.validation_fraction), rng))
            hold_out = bool(more)  # a single group cannot be split
        folds = folds[:count] or [(np.arange(len(labels)), np.arange(0))]
        worth = row_weights(labels, None if given else groups)
        return [Share(rows, held, int(rng.integers(2**63)), worth[rows].sum()) for rows, held in folds]

    def _train_members(
        self, network: Network, examples: Examples, shares: list[Share], n_jobs: int | None
    ) -> tuple[Trained, ...]:
        """Threads take a member each. Those that are left without one share the others' steps."""
        threads, finished = min(effective_n_jobs(n_jobs), core_count()), []
        contrasts = len(self.classes_) - 1  # each needs its own room in the same weights

        def member(share: Share) -> Trained:
            start = self._start(network, np.random.default_rng(share.seed))
            start = start._replace(penalty=start.penalty / (share.patients * contrasts))
            if not network.ends_in_circuit:
                _start_at_prevalence(network, start.weights, examples, share.training)
            finished.append(trained := self._optimise(network, start, examples, share, threads_for_one))
            return trained

        def threads_for_one() -> int:
            return max(threads // (len(shares) - len(finished)), 1)

        return tuple(in_threads(member, shares, threads))

    def _settings(self, share: Share) -> Settings:
        # On a large table, large batches keep Adam's steps quiet.
        size = min(max(64, len(share.training) // 32), 4096) if isinstance(self.batch_size, str) else self.batch_size
        # More rows give a steadier validation loss and longer epochs, so a plateau shows in fewer of them.
        shorter = max(round(self._usual_patience * min(np.sqrt(_LARGE / len(share.training)), 1)), 4)
        patience = shorter if isinstance(self.patience, str) else self.patience
        return Settings(
            self.max_epochs, self.learning_rate, size, patience if len(share.validation) else None, self.tol
        )

    def _optimise(
        self, network: Network, start: Start, examples: Examples, share: Share, threads: Callable[[], int]
    ) -> Trained:
        settings = self._settings(share)
        return train(network, start, examples, share.training, share.validation, settings, share.seed, threads)

    def _calibrate(self, examples: Examples, shares: list[Share]) -> Calibration:
        """From each member's scores of its held-out rows. Bare expectations are left as they are."""
        if self.network_.ends_in_circuit or not len(shares[0].validation):
            return Calibration(1.0, np.zeros(len(self.classes_)))
        scores = [
            evaluate(self.network_, member.weights, examples.rows[share.validation])
            for member, share in zip(self.members_, shares, strict=True)
        ]
        labels = np.concatenate([examples.labels[share.validation] for share in shares])
        return calibrate(np.vstack(scores), labels, trust=_TRUST, class_weights=examples.class_weights)

    def _recipe(self) -> Recipe:
        members = Ensemble(self.network_, [member.weights for member in self.members_], self.n_jobs)
        return *self.steps_, members, self.calibration_

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return follow(self._recipe(), X)


def _start_at_prevalence(network: Network, weights: np.ndarray, examples: Examples, training: np.ndarray) -> None:
    """Sets the closing biases, so that no patience is spent on finding a rare class's rate."""
    counts = np.bincount(examples.labels[training], minlength=network.n_outputs) + 0.5
    sample = examples.rows[training[:: 1 + len(training) // 16]]
    wanted = np.log(np.maximum(counts * examples.class_weights, 1e-9))
    weights[-network.n_outputs :] += wanted - wanted.mean() - evaluate(network, weights, sample).mean(axis=0)


def stage_start(weights: np.ndarray, penalty: float | np.ndarray = 0.0, centre: Any = None) -> Start:
    """Part of a start. The penalty pulls towards the first weights unless another centre is given."""
    weights = np.ravel(weights)
    return Start(weights, np.full(len(weights), penalty), np.full(len(weights), weights if centre is None else centre))


def joined(parts: list[Start]) -> Start:
    return Start(*map(np.concatenate, zip(*parts, strict=True)))
