"""A classifier whose score is the energy of a learned, sparse Hamiltonian."""

from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import block_diag
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted

from qohort.circuits import Circuit, PauliSum, pauli
from qohort.engine.losses import BinomialLoss
from qohort.errors import InputError, suggestion
from qohort.estimators.parameters import (
    BOOLEAN,
    SEED,
    RandomState,
    whole,
)
from qohort.features.scaling import Projection, Warp
from qohort.models.base import Training
from qohort.models.fitting.scales import unit_scale, value_scale
from qohort.models.hamiltonian.blocks import FEATURE, PAIR, measure_blocks, side_by_side
from qohort.models.hamiltonian.terms import Terms, TrainingTerms
from qohort.models.quantum import QuantumClassifier
from qohort.models.recipe import Beside, CircuitRun, Circuits, ClassScores, Recipe, follow


class HamiltonianClassifier(QuantumClassifier):
    """The log-odds of the event are <ψ(x)|H|ψ(x)>, for a sum H of one- and two-qubit Pauli strings.

    Each feature turns three qubits, whose Z and X give a smooth curve. Each interaction that the data support
    gets two qubits joined by a CNOT. <H> is linear in the coefficients, so they are fitted by logistic
    regression, with penalties learned from the evidence. Every term involves at most two qubits, so any number
    of features is cheap to simulate, and for the same reason there is no quantum advantage.

    With more than two classes each has a Hamiltonian against the rest; `label` picks one in the methods below.

    Parameters
    ----------
    max_interactions : the most pairs of features to join.
    entangle : False joins none, which leaves an additive model.
    random_state : unused: the same rows always give the same model.

    Attributes
    ----------
    terms_ : the coefficients, for the event or for each class.
    circuits_ : the block of a pair, if any pair is joined, and the block of a feature.
    """

    _rules: ClassVar = {
        "max_interactions": whole(0),
        "entangle": BOOLEAN,
        "random_state": SEED,
    }
    _stored: ClassVar = QuantumClassifier._stored | {"by_rank": "by_rank_", "by_value": "by_value_", "terms": "terms_"}

    def __init__(self, max_interactions: int = 20, *, entangle: bool = True, random_state: RandomState = None) -> None:
        self.max_interactions = max_interactions
        self.entangle = entangle
        self.random_state = random_state

    def _fit(self, training: Training, rng: np.random.Generator) -> None:
        X, outcome = training.X, training.outcome
        self.by_rank_ = unit_scale(training).onto(0, np.pi)
        self.by_value_ = value_scale(training).onto(np.pi / 4, 3 * np.pi / 4)  # cos is nearly straight
        terms = TrainingTerms(X, outcome.strata, self._angles, self.max_interactions if self.entangle else 0)
        weights = training.evidence
        events = [outcome.y == label for label in outcome.sought]
        self.terms_ = tuple(terms.fit(BinomialLoss(), event, event, weights) for event in events)

    def _angles(self, X: np.ndarray) -> np.ndarray:
        return np.stack([self.by_rank_(X), self.by_value_(X)], axis=2)

    def _recipe(self) -> Recipe:
        features = np.arange(self.n_features_in_)
        pairs = np.vstack([terms.pairs for terms in self.terms_])
        blocks = (FEATURE, np.c_[features, len(features) + features]), (PAIR, pairs)
        runs = tuple(CircuitRun(block.circuit, block.observables, reads) for block, reads in blocks if len(reads))
        of_features = np.transpose([terms.of_features.ravel() for terms in self.terms_])
        of_pairs = block_diag(*(terms.of_pairs.reshape(-1, 1) for terms in self.terms_))
        constants = np.array([terms.intercept - terms.means.sum() for terms in self.terms_])
        energies = Projection(np.vstack([of_features, of_pairs]), constants)
        return Beside((self.by_rank_, self.by_value_)), Circuits(runs), energies, ClassScores()

    def _log_odds(self, X: np.ndarray) -> np.ndarray:
        return follow(self._recipe()[:-1], X)

    def _caption(self) -> str:
        with_pairs = "One block with a CNOT for each pair of features that interact, and one three-qubit block"
        blocks = with_pairs if self._has_pairs else "One such block"
        return f"{blocks} for each feature. The score is a weighted sum of what is measured on them all."

    @property
    def _has_pairs(self) -> bool:
        return any(len(terms.pairs) for terms in self.terms_)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """<H>: (rows,) for two classes, else (rows, classes)."""
        log_odds = self._in_parts(self._log_odds, X)
        return log_odds[:, 0] if len(self.terms_) == 1 else log_odds

    @property
    def circuits_(self) -> tuple[Circuit, ...]:
        return (PAIR.circuit, FEATURE.circuit) if self._has_pairs else (FEATURE.circuit,)

    def _terms(self, label: object) -> Terms:
        check_is_fitted(self)
        labels = self.classes_[-len(self.terms_) :].tolist()
        if label is None and len(labels) == 1:
            return self.terms_[0]
        if label not in labels:
            raise InputError(f"label must be one of {labels}, not {label!r}.")
        return self.terms_[labels.index(label)]

    def _names(self) -> list[str]:
        return self._input_names().tolist()

    def contributions(self, X: ArrayLike, label: object = None) -> pd.DataFrame:
        """What each feature and interaction adds to each row's log-odds. With the intercept they sum to <H>."""
        terms = self._terms(label)
        names = self._names()

        def parts(rows: np.ndarray) -> np.ndarray:
            angles = self._angles(rows)
            return np.c_[
                np.full(len(rows), terms.intercept),
                terms.contributions(angles, measure_blocks(FEATURE, angles)),
            ]

        columns = ["intercept", *names, *(f"{names[a]} × {names[b]}" for a, b in terms.pairs)]
        return pd.DataFrame(self._in_parts(parts, X), X.index if isinstance(X, pd.DataFrame) else None, columns)

    def risk_curve(self, feature: str | int, label: object = None) -> pd.DataFrame:
        """Over the feature's training range: its `contribution`, and the `risk` with all else at its average."""
        terms = self._terms(label)
        names = self._names()
        if feature not in names and feature not in range(len(names)):
            raise InputError(f"There is no feature {feature!r}. {suggestion(str(feature), names)}")
        number = names.index(feature) if isinstance(feature, str) else feature
        knots = self.by_rank_.knots[number]
        values = np.interp(np.linspace(0, len(knots) - 1, 6 * len(knots) - 5), range(len(knots)), knots)
        is_yes_no = len(np.unique(knots)) <= 2 and not terms.of_features[number, 1:].any()
        values = np.unique(knots if is_yes_no else values)
        angles = [
            Warp(warp.knots[[number]], warp.levels[[number]])(values[:, None])
            for warp in (self.by_rank_, self.by_value_)
        ]
        part = measure_blocks(FEATURE, np.stack(angles, axis=2))[:, 0] @ terms.of_features[number] - terms.means[number]
        return pd.DataFrame({"value": values, "contribution": part, "risk": expit(terms.intercept + part)})

    def interactions(self, label: object = None) -> list[tuple[str, str]]:
        """The pairs that were joined, the best supported first."""
        names = self._names()
        return [(names[a], names[b]) for a, b in self._terms(label).pairs]

    def angles(self, X: ArrayLike) -> np.ndarray:
        """The inputs of the circuit that `hamiltonian` gives: two for each feature."""
        rows = self._checked(X)
        return self._angles(rows).reshape(len(rows), -1)

    def hamiltonian(self, label: object = None) -> tuple[Circuit, PauliSum]:
        """The whole circuit, with every block side by side, and H. Its expectation is `decision_function`."""
        terms = self._terms(label)
        blocks = [(FEATURE, (2 * f, 2 * f + 1), row) for f, row in enumerate(terms.of_features)]
        blocks += [
            (PAIR, (2 * a, 2 * b), row) for (a, b), row in zip(terms.pairs.tolist(), terms.of_pairs, strict=True)
        ]
        circuit, hamiltonian = side_by_side(blocks)
        return circuit, hamiltonian + (terms.intercept - float(terms.means.sum())) * pauli("I")
