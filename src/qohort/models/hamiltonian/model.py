"""Models whose score is the energy of a learned, sparse Hamiltonian."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import block_diag
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted

from qohort.circuits import Circuit, PauliSum, pauli
from qohort.errors import InputError, suggestion
from qohort.estimators.parameters import (
    BOOLEAN,
    SEED,
    RandomState,
    whole,
)
from qohort.features.scaling import Projection, Warp
from qohort.models.fitting.scales import unit_scale, value_scale
from qohort.models.forms import Classifier, Regressor, Survival, form_of
from qohort.models.hamiltonian.blocks import FEATURE, PAIR, measure_blocks, side_by_side
from qohort.models.hamiltonian.terms import Terms, TrainingTerms
from qohort.models.quantum import QuantumModel
from qohort.models.recipe import Beside, CircuitRun, Circuits, ClassScores, Recipe, follow
from qohort.models.training import Training


class HamiltonianModel(QuantumModel):
    """The score is <ψ(x)|H|ψ(x)>, for a sum H of one- and two-qubit Pauli strings.

    Each feature turns three qubits, whose Z and X give a smooth curve. Each interaction that the data support
    gets two qubits joined by a CNOT. <H> is linear in the coefficients, so they are fitted by
    regression, with penalties learned from the evidence. Every term involves at most two qubits, so any number
    of features is cheap to simulate, and for the same reason there is no quantum advantage.

    Parameters
    ----------
    max_interactions : the most pairs of features to join.
    entangle : False joins none, which leaves an additive model.
    random_state : unused: the same rows always give the same model.

    Attributes
    ----------
    terms_ : the coefficients, for each score.
    circuits_ : the block of a pair, if any pair is joined, and the block of a feature.
    """

    _rules: ClassVar = {
        "max_interactions": whole(0),
        "entangle": BOOLEAN,
        "random_state": SEED,
    }
    _stored: ClassVar = {"by_rank": "by_rank_", "by_value": "by_value_", "terms": "terms_"}

    def __init__(self, max_interactions: int = 20, *, entangle: bool = True, random_state: RandomState = None) -> None:
        self.max_interactions = max_interactions
        self.entangle = entangle
        self.random_state = random_state

    def _fit(self, training: Training, rng: np.random.Generator) -> None:
        self.by_rank_ = unit_scale(training).onto(0, np.pi)
        self.by_value_ = value_scale(training).onto(np.pi / 4, 3 * np.pi / 4)  # cos is nearly straight
        table = TrainingTerms(training, self._angles, self.max_interactions if self.entangle else 0)
        objective, strata = training.objective, training.outcome.strata
        fits = [table.fit(loss, y, strata, training.evidence) for loss, y in objective.each_score()]
        self.terms_ = tuple(terms.in_unit(objective.unit, objective.centre) for terms, _ in fits)
        held_out = np.transpose([scores for _, scores in fits])
        self._conclude(training, slice(None), objective.centre + objective.unit * held_out)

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
        return Beside((self.by_rank_, self.by_value_)), Circuits(runs), energies

    def _caption(self) -> str:
        with_pairs = "One block with a CNOT for each pair of features that interact, and one three-qubit block"
        blocks = with_pairs if self._has_pairs else "One such block"
        return f"{blocks} for each feature. The score is a weighted sum of what is measured on them all."

    @property
    def _has_pairs(self) -> bool:
        return any(len(terms.pairs) for terms in self.terms_)

    @property
    def circuits_(self) -> tuple[Circuit, ...]:
        return (PAIR.circuit, FEATURE.circuit) if self._has_pairs else (FEATURE.circuit,)

    def _terms(self, label: object) -> Terms:
        check_is_fitted(self)
        terms = self._terms_by_label()
        if label not in list(terms):
            raise InputError(
                f"label must be one of {[own for own in terms if own is not None] or None}, not {label!r}."
            )
        return terms[label]

    def _terms_by_label(self) -> dict[object, Terms]:
        return {None: self.terms_[0]}

    @abstractmethod
    def _meaning(self, terms: Terms, contributions: np.ndarray) -> dict[str, np.ndarray]:
        """Of one feature's contributions, with all else at its average."""

    def _names(self) -> list[str]:
        return self._input_names().tolist()

    def contributions(self, X: ArrayLike, label: object = None) -> pd.DataFrame:
        """What each feature and interaction adds to each row's score. With the intercept they sum to <H>."""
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
        """Over the feature's training range: its `contribution`, and the `risk`, `hazard_ratio` or `prediction`."""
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
        return pd.DataFrame({"value": values, "contribution": part} | self._meaning(terms, part))

    def interactions(self, label: object = None) -> list[tuple[str, str]]:
        """The pairs that were joined, the best supported first."""
        names = self._names()
        return [(names[a], names[b]) for a, b in self._terms(label).pairs]

    def angles(self, X: ArrayLike) -> np.ndarray:
        """The inputs of the circuit that `hamiltonian` gives: two for each feature."""
        rows = self._checked(X)
        return self._angles(rows).reshape(len(rows), -1)

    def hamiltonian(self, label: object = None) -> tuple[Circuit, PauliSum]:
        """The whole circuit, with every block side by side, and H. Its expectation is the score."""
        terms = self._terms(label)
        blocks = [(FEATURE, (2 * f, 2 * f + 1), row) for f, row in enumerate(terms.of_features)]
        blocks += [
            (PAIR, (2 * a, 2 * b), row) for (a, b), row in zip(terms.pairs.tolist(), terms.of_pairs, strict=True)
        ]
        circuit, hamiltonian = side_by_side(blocks)
        return circuit, hamiltonian + (terms.intercept - float(terms.means.sum())) * pauli("I")


@form_of(HamiltonianModel)
class HamiltonianClassifier(HamiltonianModel, Classifier):
    """A learned Hamiltonian for the log-odds of an event.

    With more than two classes each has one against the rest, and `label` picks among them in the methods.
    """

    def _recipe(self) -> Recipe:
        return *super()._recipe(), ClassScores()

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """<H>: (rows,) for two classes, else (rows, classes)."""
        log_odds = self._in_parts(lambda rows: follow(self._recipe()[:-1], rows), X)
        return log_odds[:, 0] if len(self.terms_) == 1 else log_odds

    def _terms_by_label(self) -> dict[object, Terms]:
        by_class = dict(zip(self.classes_[-len(self.terms_) :].tolist(), self.terms_, strict=True))
        return by_class | super()._terms_by_label() if len(by_class) == 1 else by_class

    def _meaning(self, terms: Terms, contributions: np.ndarray) -> dict[str, np.ndarray]:
        return {"risk": expit(terms.intercept + contributions)}


@form_of(HamiltonianModel)
class HamiltonianRegressor(HamiltonianModel, Regressor):
    """A learned Hamiltonian for a continuous outcome."""

    def _meaning(self, terms: Terms, contributions: np.ndarray) -> dict[str, np.ndarray]:
        return {"prediction": np.maximum(terms.intercept + contributions, self.interval_.floor)}


@form_of(HamiltonianModel)
class HamiltonianSurvival(HamiltonianModel, Survival):
    """A learned Hamiltonian for the log of a hazard, fitted by Cox's partial likelihood.

    Each competing cause has its own, and `label` picks a cause by its number in the methods.
    """

    def _terms_by_label(self) -> dict[object, Terms]:
        return super()._terms_by_label() | dict(enumerate(self.terms_, 1))

    def _meaning(self, terms: Terms, contributions: np.ndarray) -> dict[str, np.ndarray]:
        return {"hazard_ratio": np.exp(contributions)}
