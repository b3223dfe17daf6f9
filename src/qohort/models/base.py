"""What every qohort model shares: checking its input, seeds, and scores for any number of rows."""

from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from qohort.circuits import Circuit
from qohort.engine.training import Trained
from qohort.estimators.base import Estimator
from qohort.estimators.parameters import RandomState, generator
from qohort.models.training import Training, checked_training
from qohort.runtime.slicing import slices
from qohort.runtime.threads import one_blas_thread
from qohort.statistics.continuous.prediction_intervals import PredictionInterval

_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Account:
    """What a fitted model tells a study about itself."""

    chosen: Sequence[int] = ()
    """The numbers of the features that it uses, if it chooses among them."""
    note: str | None = None
    circuits: tuple[Circuit, ...] = ()
    caption: str = ""
    """Of the circuits."""
    members: Sequence[Trained] = ()
    interval: PredictionInterval | None = None
    """Of a regressor."""

    @property
    def is_entangled(self) -> bool | None:
        if not any(circuit.operations for circuit in self.circuits):
            return None
        return any(circuit.coupled_pairs for circuit in self.circuits)


def account_of(estimator: Any) -> Account:
    return estimator._account() if hasattr(estimator, "_account") else Account()


class Model(Estimator, metaclass=ABCMeta):
    """A way to get scores from checked floats. One of the classes in `forms` says what they mean."""

    _kind: ClassVar[str]
    """Of its outcome."""
    random_state: RandomState

    __metadata_request__fit: ClassVar = {"groups": True}

    @abstractmethod
    def _fit(self, training: Training, rng: np.random.Generator) -> None: ...

    @abstractmethod
    def _scores(self, X: np.ndarray) -> np.ndarray:
        """(rows, scores), as its objective has them."""

    def _conclude(self, training: Training, rows: np.ndarray | slice, scores: np.ndarray) -> None:
        """Learns what lies between scores and predictions, from those that some rows get when they are held out."""

    def _account(self) -> Account:
        return Account()

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Rows with the same entry in `groups`, such as one patient's visits, are never split apart.

        A row counts as `sample_weight` rows.
        """
        return self._fit_checked(checked_training(self, self._kind, X, y, groups, sample_weight))

    def _fit_checked(self, training: Training) -> Self:
        """`fit`, from what `checked_training` gives."""
        self.n_features_in_ = training.X.shape[1]
        with one_blas_thread():
            self._fit(training, generator(self.random_state))
        return self

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _in_parts(self, function: Callable[[np.ndarray], np.ndarray], X: ArrayLike) -> np.ndarray:
        """So that working memory does not grow with the rows."""
        rows = self._checked(X)
        step = 1 + _CELLS_AT_ONCE // (rows.shape[1] + 64)
        return np.concatenate([function(rows[part]) for part in slices(len(rows), step)])
