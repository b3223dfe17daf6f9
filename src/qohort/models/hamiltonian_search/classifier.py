"""The inverse VQE's classifier: a fixed patient state, and a searched Hamiltonian and threshold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self, get_args
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from qohort.circuits import Circuit, PauliSum
from qohort.circuits.patient_state import MAX_QUBITS, patient_state, pauli_strings, through_cnots
from qohort.circuits.paulis import PauliString
from qohort.engine import expectations
from qohort.engine.losses import MultinomialLoss
from qohort.engine.shots import measured, sampled_expectations, string_expectations
from qohort.errors import InputError, suggestion
from qohort.estimators.parameters import (
    BOOLEAN,
    COUNT,
    LIST,
    NONE,
    SEED,
    RandomState,
    one_of,
    whole,
)
from qohort.features.patient_angles import AngleEncoding, choose_columns, patient_angles
from qohort.features.scaling import Columns, Projection, apply
from qohort.models.base import Account
from qohort.models.fitting.calibration import calibrate
from qohort.models.forms import Classifier
from qohort.models.hamiltonian_search.cuts import Cut, CutLoss, best_cut
from qohort.models.hamiltonian_search.trials import MAX_TRIALS, Coefficients, coefficient_pool, make_trials
from qohort.models.quantum import QuantumModel
from qohort.models.recipe import CircuitRun, Circuits, ClassScores, Recipe, in_blocks
from qohort.models.training import Training
from qohort.outcomes.classes import Classes
from qohort.outcomes.folds import stratified_folds

_CLEARLY_LIKELIER = 10.0  # in log-likelihood
_ENOUGH_TO_CALIBRATE = 500  # held-out rows of every class


class HamiltonianSearchClassifier(QuantumModel, Classifier):
    """Scores a patient by <ψ(x)|H|ψ(x)>, with H and a threshold searched to minimise a loss.

    This is Algorithm 4 of "Variational Quantum Eigensolver for Clinical Biomarker Discovery: A Multi-Qubit
    Model". With more than two classes, each gets a Hamiltonian that tells it from the rest.

    Parameters
    ----------
    n_terms : Pauli strings in H. It has fewer if there are no more, or if one alone makes no error or gives
        clearly better risks.
    loss : "simple" is (FN + FP)/N, "penalized" is (2FN + FP)/N, "balanced" is 1 − balanced accuracy.
    encode : names or numbers of the columns for θ1, φ1, θ2, φ2…. None chooses them from the training rows.
    n_qubits : where `encode` is None, two columns are chosen for each.
    encoding : "one-to-one", or the published "full-turn", under which yes/no columns vanish.
    coefficients : "grid" is ±1, ±1/2 and ±1/4. The published "correlations" are of random pairs of columns.
    max_trials : Hamiltonians to draw. If there are no more than this, all are tried.
    shots : measurements of each Pauli string, in fitting and predicting. None is exact.
    remeasure : with `shots`, measure every trial anew, as published. The search then picks lucky noise.
    entangle : False removes the CNOTs.
    calibration_folds : probabilities come from repeating the search in these folds. 0 uses the fitted rows.
    random_state : fixes the trials, the folds and the shots.

    Attributes
    ----------
    hamiltonian_, threshold_, loss_ : what was found. With more than two classes, a tuple by class.
    cuts_ : those and the rest of each search's result, such as sensitivity on the fitted rows.
    encoded_ : the numbers of the encoded columns.
    circuits_ : the patient state.
    """

    _rules: ClassVar = {
        "n_terms": COUNT,
        "loss": one_of(*get_args(CutLoss)),
        "encode": LIST | NONE,
        "n_qubits": whole(1, MAX_QUBITS),
        "encoding": one_of(*get_args(AngleEncoding)),
        "coefficients": one_of(*get_args(Coefficients)),
        "max_trials": whole(1, MAX_TRIALS),
        "shots": COUNT | NONE,
        "remeasure": BOOLEAN,
        "entangle": BOOLEAN,
        "calibration_folds": whole(2) | whole(0, 0),
        "random_state": SEED,
    }
    _stored: ClassVar = Classifier._stored | {
        "steps": "steps_",
        "circuit": "circuit_",
        "shot_seed": "shot_seed_",
        "cuts": "cuts_",
        "energy_scales": "energy_scales_",
        "readout": "readout_",
        "calibration": "calibration_",
    }

    def __init__(
        self,
        n_terms: int = 4,
        loss: CutLoss = "balanced",
        *,
        encode: Sequence[int | str] | None = None,
        n_qubits: int = 2,
        encoding: AngleEncoding = "one-to-one",
        coefficients: Coefficients = "grid",
        max_trials: int = 2000,
        shots: int | None = None,
        remeasure: bool = False,
        entangle: bool = True,
        calibration_folds: int = 3,
        random_state: RandomState = None,
    ) -> None:
        self.n_terms = n_terms
        self.loss = loss
        self.encode = encode
        self.n_qubits = n_qubits
        self.encoding = encoding
        self.coefficients = coefficients
        self.max_trials = max_trials
        self.shots = shots
        self.remeasure = remeasure
        self.entangle = entangle
        self.calibration_folds = calibration_folds
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Rows with the same entry in `groups` are never split apart. X must not hold the outcome.

        A row counts as `sample_weight` rows.
        """
        if isinstance(outcome := getattr(y, "name", None), str) and outcome in getattr(X, "columns", ()):
            raise InputError(f"{outcome!r} is the outcome, and is also a column of X. Drop it from X.")
        return super().fit(X, y, groups, sample_weight)

    def _fit(self, training: Training, rng: np.random.Generator) -> None:
        X, labels, groups = training.X, training.outcome.y, training.groups
        columns = None if self.encode is None else self._named_columns(self.encode)
        self._search(training, columns, rng)
        scores = np.zeros((len(X), len(self.classes_)))
        held = np.zeros(len(X), bool)
        folds = stratified_folds(labels, groups, self.calibration_folds, rng) if self.calibration_folds else []
        for train, test in folds:
            if self._rarest(labels[train]) and self._rarest(labels[held]) < _ENOUGH_TO_CALIBRATE:
                inner = clone(self)._search(training[train], columns, rng)
                scores[test] = inner._standard_scores(X[test])
                held[test] = True
        self.calibration_ = calibrate(self._standard_scores(X), labels, training.weights)
        if self._rarest(labels[held]):
            # A fold's search can be luckier than the final one, which must not borrow its confidence.
            held_out = calibrate(scores[held], labels[held], training.weights[held])
            self.calibration_ = min(self.calibration_, held_out, key=lambda calibration: calibration.slope)

    def _rarest(self, labels: np.ndarray) -> int:
        return int(np.bincount(labels, minlength=len(self.classes_)).min())

    def _named_columns(self, encode: Sequence[int | str]) -> np.ndarray:
        names = list(getattr(self, "feature_names_in_", ()))
        for column in encode:
            if column not in names and column not in range(self.n_features_in_):
                advice = suggestion(str(column), names) if names else f"Use 0 to {self.n_features_in_ - 1}."
                raise InputError(f"X has no column {column!r} to encode. {advice}")
        if not 1 <= len(encode) <= 2 * MAX_QUBITS:
            raise InputError(f"encode takes 1 to {2 * MAX_QUBITS} columns, not {len(encode)}.")
        return np.array([names.index(column) if column in names else column for column in encode], int)

    def _search(self, training: Training, columns: np.ndarray | None, rng: np.random.Generator) -> Self:
        X, labels = training.X, training.outcome.y
        if columns is None:
            columns = choose_columns(X, labels, 2 * self.n_qubits, rng)
        encoded = training.with_columns(columns)
        self.steps_ = (Columns(columns), patient_angles(encoded.X, self.encoding, encoded.groups, encoded.jumps))
        self.circuit_ = circuit = patient_state(len(columns), entangle=self.entangle)
        self.shot_seed_ = int(rng.integers(2**31))

        strings = [through_cnots(string, circuit) for string in pauli_strings(circuit.n_qubits)]
        values = string_expectations(circuit, strings, inputs=apply(self.steps_, X)).T.copy()
        if self.shots and not self.remeasure:
            values = measured(values, self.shots, rng)
        n_classes = labels.max() + 1
        sought = Classes.numbered(labels).sought
        self.cuts_ = tuple(self._best_cut(training, strings, values, labels == label, rng) for label in sought)

        # Folds find different Hamiltonians, whose energies can be pooled only on a common scale.
        energies = self._energies(X)
        spreads = energies.std(axis=0)
        self.energy_scales_ = 1 / np.where(spreads > 1e-12, spreads, np.inf)
        weights = np.eye(n_classes)[sought]
        offsets = 0.0
        if n_classes > 2:  # a class between two others shows in their energies more than in its own
            standard = (energies - energies.mean(axis=0)) * self.energy_scales_
            joint = LogisticRegression().fit(standard, labels, training.sample_weight)
            weights, offsets = joint.coef_.T, joint.intercept_
        matrix = self.energy_scales_[:, None] * weights
        self.readout_ = Projection(matrix, offsets - energies.mean(axis=0) @ matrix)
        return self

    def _best_cut(
        self,
        training: Training,
        strings: Sequence[PauliString],
        values: np.ndarray,
        positive: np.ndarray,
        rng: np.random.Generator,
    ) -> Cut:
        """More terms can sharpen a decision and yet add noise to the risks, which a single term then gives better."""
        cuts = []
        shots = self.shots if self.remeasure else None
        for n_terms in sorted({1, self.n_terms}):
            pool = coefficient_pool(self.coefficients, training.X, n_terms, rng)
            if n_terms == 1:  # a threshold undoes the size of a lone coefficient
                pool = pool.one_of_each_sign(rng)
            trials = make_trials(strings, pool, n_terms, self.max_trials, rng, repeats=bool(shots))
            cuts.append(best_cut(trials, values, positive, self.loss, shots, rng, training.sample_weight))
            if cuts[-1].loss == 0:
                break
        if len(cuts) == 1:
            return cuts[0]
        single, several = (self._log_loss(cut, training, positive) for cut in cuts)
        return cuts[0] if single < several - _CLEARLY_LIKELIER else cuts[1]

    def _log_loss(self, cut: Cut, training: Training, positive: np.ndarray) -> float:
        """Of the risks that follow from its energy, summed over the training rows."""
        energies = expectations(self.circuit_, [cut.hamiltonian], inputs=apply(self.steps_, training.X))
        scores, labels = ClassScores()(energies), positive.astype(int)
        calibrated = calibrate(scores, labels, training.weights)(scores)
        return float(training.evidence @ MultinomialLoss(2).value(calibrated, labels))

    def _energies(self, X: np.ndarray) -> np.ndarray:
        angles = apply(self.steps_, X)
        hamiltonians = [cut.hamiltonian for cut in self.cuts_]
        if self.shots is None:
            return expectations(self.circuit_, hamiltonians, inputs=angles)
        rng = np.random.default_rng([self.shot_seed_, crc32(angles.tobytes())])  # other rows, other noise
        return sampled_expectations(self.circuit_, hamiltonians, inputs=angles, shots=self.shots, rng=rng)

    def _standard_scores(self, X: np.ndarray) -> np.ndarray:
        return self.readout_(self._energies(X))

    def _recipe(self) -> Recipe:
        circuit = self.circuit_
        hamiltonians = tuple(cut.hamiltonian for cut in self.cuts_)
        energies = CircuitRun(circuit, hamiltonians, in_blocks(circuit.n_inputs, circuit.n_inputs))
        return *self.steps_, Circuits((energies,)), self.readout_, self.calibration_

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.calibration_(self._standard_scores(X))

    def energies(self, X: ArrayLike) -> np.ndarray:
        """<H> for each row, (rows,), or (rows, classes) with more than two classes."""
        energies = self._energies(self._checked(X))
        return energies[:, 0] if len(self.cuts_) == 1 else energies

    def classify(self, X: ArrayLike) -> np.ndarray:
        """The class by the searched threshold, or of several the one furthest above its own.

        `predict` gives the most probable class instead, which is seldom a rare one.
        """
        margins = self.energies(X) - self.threshold_
        if margins.ndim == 1:
            return self.classes_[(margins >= 0).astype(int)]
        return self.classes_[(margins * self.energy_scales_).argmax(axis=1)]

    def _found(self, name: str) -> Any:
        found = tuple(getattr(cut, name) for cut in self.cuts_)
        return found[0] if len(found) == 1 else found

    @property
    def hamiltonian_(self) -> PauliSum | tuple[PauliSum, ...]:
        return self._found("hamiltonian")

    @property
    def threshold_(self) -> float | tuple[float, ...]:
        return self._found("threshold")

    @property
    def loss_(self) -> float | tuple[float, ...]:
        return self._found("loss")

    @property
    def encoded_(self) -> np.ndarray:
        return self.steps_[0].numbers

    @property
    def circuits_(self) -> tuple[Circuit, ...]:
        return (self.circuit_,)

    def _caption(self) -> str:
        return "Two chosen features on each qubit. The score is the energy of the Hamiltonian that the search found."

    def _account(self) -> Account:
        return replace(super()._account(), chosen=self.encoded_.tolist())
