"""A model that trains a network, in four steps: prepare, initialise, train and calibrate."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import validate_data

from qohort.circuits import Circuit
from qohort.engine import Network, evaluate
from qohort.engine.simulation import checked
from qohort.engine.training import Examples, Settings, Start, Trained
from qohort.errors import InputError
from qohort.estimators.parameters import (
    BOOLEAN,
    COUNT,
    JOBS,
    NONE,
    SEED,
    instance,
    one_of,
    real,
)
from qohort.features.scaling import Step, apply
from qohort.models.base import Account
from qohort.models.fitting.calibration import Calibration
from qohort.models.forms import Classifier
from qohort.models.quantum import QuantumModel
from qohort.models.recipe import Recipe
from qohort.models.training import Training, checked_training
from qohort.models.variational.ensemble import Ensemble
from qohort.models.variational.optimisers import OPTIMISERS, Optimiser
from qohort.models.variational.problem import Problem, Share, draw_shares
from qohort.models.variational.starts import with_closing_biases
from qohort.runtime.threads import core_count, in_threads

TRAINING_RULES = {
    "entangle": BOOLEAN,
    "alpha": real(0),
    "class_weight": one_of("balanced") | instance(dict, "a dict") | NONE,
    "learning_rate": real(0, closed="neither"),
    "max_epochs": COUNT,
    "batch_size": COUNT | one_of("auto") | NONE,
    "early_stopping": BOOLEAN,
    "patience": COUNT | one_of("auto"),
    "tol": real(0),
    "validation_fraction": real(0, 0.5, closed="right"),
    "n_members": COUNT | one_of("auto"),
    "n_jobs": JOBS,
    "random_state": SEED,
}
_LARGE = 32_000  # training rows
_TRUST = 10.0  # trained scores are nearly calibrated, and few rows must not pull them far


def _curve(column: int, doc: str) -> property:
    return property(lambda self: self.members_[0].history[:, column].tolist(), doc=doc)


class VariationalModel(QuantumModel):
    """Trains members that each stop on a different held-out fold, and averages their scores.

    Each step of `_fit` can be replaced alone: `_initialise` by a warm start, say, or `_optimiser` by another.
    """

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
    _stored: ClassVar = {
        "steps": "steps_",
        "n_qubits": "n_qubits_",
        "network": "network_",
        "members": "members_",
        "calibration": "calibration_",
    }

    steps_: tuple[Step, ...]
    network_: Network
    members_: tuple[Trained, ...]
    calibration_: Calibration

    loss_curve_ = _curve(0, "The first member's training loss in each epoch.")
    validation_loss_curve_ = _curve(2, "The same on its held-out rows; NaN without early stopping.")

    @property
    def n_iter_(self) -> int:
        return len(self.members_[0].history)

    @property
    def stop_reason_(self) -> str:
        return "max_epochs" if self.n_iter_ == self.max_epochs else "no improvement"

    @property
    def circuits_(self) -> tuple[Circuit, ...]:
        return self.network_.circuits

    def _fit(self, training: Training, rng: np.random.Generator) -> None:
        problem = self._prepare(training, rng)
        self.network_ = problem.network
        starts = self._initialise(problem)
        self.members_ = self._train(problem, starts, self.n_jobs)
        self._calibrate(training, problem)

    @abstractmethod
    def _prepare(self, training: Training, rng: np.random.Generator) -> Problem:
        """Learns `steps_`, from features to the network's inputs, and settles the network and the members' rows."""

    def _examples(self, training: Training) -> Examples:
        loss, y = training.objective.for_network()
        weights = self._row_weights(training)
        return Examples(
            checked("inputs", apply(self.steps_, training.X), None, None), y, weights / weights.mean(), loss
        )

    def _row_weights(self, training: Training) -> np.ndarray:
        if self.class_weight is not None:
            raise InputError(f"class_weight is for classifiers. Give {type(self).__name__} a sample_weight instead.")
        return training.weights

    def _shares(self, training: Training, rng: np.random.Generator, hold_out: bool) -> list[Share]:
        # The fewer the rows, the more a member depends on its luck, and the less another one costs.
        automatic = min(max(20_000 // len(training.X), 4), 10)
        n_members = automatic if isinstance(self.n_members, str) else self.n_members
        return draw_shares(training, n_members, round(1 / self.validation_fraction) if hold_out else None, rng)

    def _initialise(self, problem: Problem) -> list[Start]:
        """One for each member."""
        network, examples, shares = problem
        starts = []
        for share in shares:
            start = self._start(network, np.random.default_rng(share.seed))
            start = start._replace(penalty=start.penalty / share.evidence)
            if not network.ends_in_circuit:
                start = with_closing_biases(start, network, examples, share.training)
            starts.append(start)
        return starts

    @abstractmethod
    def _start(self, network: Network, rng: np.random.Generator) -> Start:
        """Random first weights, and penalties on the scale of the loss summed over the rows."""

    def _train(self, problem: Problem, starts: list[Start], n_jobs: int | None) -> tuple[Trained, ...]:
        """Threads take a member each. Those that are left without one share the others' steps."""
        network, examples, shares = problem
        threads = min(effective_n_jobs(n_jobs), core_count())
        optimise = self._optimiser()
        finished: list[Trained] = []

        def threads_for_one() -> int:
            return max(threads // (len(shares) - len(finished)), 1)

        def member(number: int) -> Trained:
            start, share = starts[number], shares[number]
            settings = self._settings(share)
            trained = optimise(
                network, start, examples, share.training, share.validation, settings, share.seed, threads_for_one
            )
            finished.append(trained)
            return trained

        return tuple(in_threads(member, range(len(shares)), threads))

    def _optimiser(self) -> Optimiser:
        return OPTIMISERS["adam"]

    def _settings(self, share: Share) -> Settings:
        # On a large table, large batches keep Adam's steps quiet.
        size = min(max(64, len(share.training) // 32), 4096) if isinstance(self.batch_size, str) else self.batch_size
        # More rows give a steadier validation loss and longer epochs, so a plateau shows in fewer of them.
        shorter = max(round(self._usual_patience * min(np.sqrt(_LARGE / len(share.training)), 1)), 4)
        patience = shorter if isinstance(self.patience, str) else self.patience
        return Settings(
            self.max_epochs, self.learning_rate, size, patience if len(share.validation) else None, self.tol
        )

    def _calibrate(self, training: Training, problem: Problem) -> None:
        """From each member's scores of its held-out rows. Bare expectations are left as they are."""
        network, examples, shares = problem
        has_held_out = len(shares[0].validation) > 0
        parts = [share.validation if has_held_out else share.training for share in shares]
        members = zip(self.members_, parts, strict=True)
        scores = np.vstack([evaluate(network, member.weights, examples.rows[part]) for member, part in members])
        rows = np.concatenate(parts)
        self.calibration_ = training.objective.uncalibrated
        if has_held_out and not network.ends_in_circuit:
            self.calibration_ = training.objective.calibrate(rows, scores, examples.weights[rows], _TRUST)
        self._conclude(training, rows, self.calibration_(scores))

    def _recipe(self) -> Recipe:
        members = Ensemble(self.network_, [member.weights for member in self.members_], self.n_jobs)
        return *self.steps_, members, self.calibration_

    def _account(self) -> Account:
        return replace(super()._account(), members=self.members_)


class VariationalClassifier(VariationalModel, Classifier):
    """What only classes have: weights for each, an accuracy, and the papers' own validation rows."""

    accuracy_curve_ = _curve(1, "The first member's training accuracy in each epoch.")
    validation_accuracy_curve_ = _curve(3, "The same on its held-out rows; NaN without early stopping.")

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
    ) -> Self:
        """Rows with the same entry in `groups` are never split apart. A row counts as `sample_weight` rows.

        `X_val` and `y_val` replace the rows that members hold out. Like those, they count in scaling and class weights.
        """
        if X_val is None and y_val is None:
            return super().fit(X, y, groups, sample_weight)
        if X_val is None or y_val is None or not self.early_stopping:
            raise InputError("X_val and y_val go together, and need early_stopping=True.")
        given = checked_training(self, self._kind, X, y, groups, sample_weight)
        classes = np.asarray(given.classes)
        held, outcomes = validate_data(self, X_val, y_val, dtype=np.float64, reset=False)
        if not np.isin(outcomes, classes).all():
            raise InputError("y_val holds a class that y lacks. Train on rows of every class.")
        outcome = replace(given.outcome, y=np.r_[given.outcome.y, classes.searchsorted(outcomes)])
        validation = len(given.X) + np.arange(len(held))
        weights = np.r_[given.weights, np.full(len(held), given.weights.mean())]
        return self._fit_checked(Training(np.vstack([given.X, held]), outcome, weights, None, validation, classes))

    def _row_weights(self, training: Training) -> np.ndarray:
        if self.class_weight is None:
            return training.weights
        labels, weights = training.outcome.y, training.weights
        y = self.classes_[labels]
        return (
            weights * compute_class_weight(self.class_weight, classes=self.classes_, y=y, sample_weight=weights)[labels]
        )
