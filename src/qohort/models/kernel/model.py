"""Regression with a quantum kernel."""

from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from qohort.circuits import Circuit
from qohort.estimators.parameters import (
    BOOLEAN,
    COUNT,
    SEED,
    RandomState,
    one_of,
    real,
    whole,
)
from qohort.features.scaling import Projection, apply
from qohort.models.fitting.evidence import fit_by_evidence
from qohort.models.fitting.scales import evened
from qohort.models.forms import Classifier, Regressor, Survival, form_of
from qohort.models.kernel import kernels
from qohort.models.quantum import QuantumModel
from qohort.models.recipe import ClassScores, Recipe, follow
from qohort.models.training import Training
from qohort.outcomes.sampling import at_most
from qohort.runtime.slicing import slices

BANDWIDTHS = (0.05, 0.15, 0.4, 0.8, 1.4)
PROJECTED_ANGLE = 0.3  # radians for each standard deviation
FURTHEST = 7.0  # standard deviations. A rarer sign would turn its qubit full circle, back to the common state.
UNUSUAL = 5.0
MOST_COMPONENTS = 150
TUNING_ROWS = 2000
_ROWS_AT_ONCE = 1024


def _covering(count: int, rows: np.ndarray, strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The numbers of about so many scaled rows. Up to a tenth are unusual ones, which a plain sample could miss."""
    is_unusual = np.maximum(rows.max(axis=1), -rows.min(axis=1)) > UNUSUAL
    if len(rows) <= count or not 0 < is_unusual.mean() < 0.1:
        return at_most(count, np.arange(len(rows)), strata, rng)
    unusual = at_most(count // 10, np.flatnonzero(is_unusual), strata, rng)
    return np.sort(np.r_[unusual, at_most(count - len(unusual), np.flatnonzero(~is_unusual), strata, rng)])


class Regression(NamedTuple):
    log_evidence: float
    readout: Projection
    """From a row's kernel with the landmarks to its scores."""
    held_out: np.ndarray
    """About the scores that the rows would get from a fit to the others."""


class QuantumKernelModel(QuantumModel):
    """Scores a patient by how alike their quantum state is to those of training patients, the landmarks.

    Parameters
    ----------
    kernel : "fidelity" is |<ψ(x)|ψ(x')>|². "projected" compares only each qubit's own state, which a device
        measures with a few circuits a patient (Huang et al., 2021).
    bandwidth : how quickly likeness falls; at 1, two typical patients have about 0.14. "auto" takes the one of
        five with the highest evidence on the training rows.
    n_qubits : in a block. Features fill as many blocks as they need.
    n_landmarks : with more training rows, a sample of this size stands in for them (Nyström).
    entangle : False leaves out the CZs.
    random_state : fixes the sample.

    Attributes
    ----------
    bandwidth_ : the one in use.
    landmarks_ : scaled training rows. They are why this model is saved only on request.
    circuits_ : the circuit of a block.
    """

    _rules: ClassVar = {
        "kernel": one_of("fidelity", "projected"),
        "bandwidth": real(0, closed="neither") | one_of("auto"),
        "n_qubits": whole(1, 10),
        "n_landmarks": COUNT,
        "entangle": BOOLEAN,
        "random_state": SEED,
    }
    _stored: ClassVar = {
        "steps": "steps_",
        "circuit": "circuit_",
        "landmarks": "landmarks_",
        "bandwidth": "bandwidth_",
        "readout": "readout_",
    }

    def __init__(
        self,
        kernel: str = "projected",
        bandwidth: float | str = "auto",
        *,
        n_qubits: int = 4,
        n_landmarks: int = 300,
        entangle: bool = True,
        random_state: RandomState = None,
    ) -> None:
        self.kernel = kernel
        self.bandwidth = bandwidth
        self.n_qubits = n_qubits
        self.n_landmarks = n_landmarks
        self.entangle = entangle
        self.random_state = random_state

    def _fit(self, training: Training, rng: np.random.Generator) -> None:
        X, outcome = training.X, training.outcome
        scale = evened(training)
        self.steps_ = (replace(scale, levels=scale.levels.clip(-FURTHEST, FURTHEST)),)
        self.circuit_ = kernels.block_circuit(min(int(self.n_qubits), X.shape[1]), bool(self.entangle))
        rows = apply(self.steps_, X)
        self.landmarks_ = rows[_covering(self.n_landmarks, rows, outcome.strata, rng)]
        sample = _covering(TUNING_ROWS, rows, outcome.strata, rng)
        candidates = BANDWIDTHS if isinstance(self.bandwidth, str) else [float(self.bandwidth)]
        trials = {bandwidth: self._regress(training, rows, sample, bandwidth) for bandwidth in candidates}
        self.bandwidth_ = max(trials, key=lambda bandwidth: trials[bandwidth].log_evidence)
        best = trials[self.bandwidth_]
        if len(sample) < len(rows):
            best = self._regress(training, rows, slice(None), self.bandwidth_)
        self.readout_ = best.readout
        self._conclude(training, slice(None), best.held_out)

    @property
    def circuits_(self) -> tuple[Circuit, ...]:
        return (self.circuit_,)

    @property
    def holds_patient_rows(self) -> bool:
        return True

    def _kernel(self, rows: np.ndarray, others: np.ndarray, bandwidth: float) -> np.ndarray:
        return follow(self._kernel_steps(others, bandwidth), rows)

    def _kernel_steps(self, others: np.ndarray, bandwidth: float) -> Recipe:
        """Between scaled rows. The spread of the angles is set so that any number of features falls alike."""
        circuit = self.circuit_
        rate = bandwidth**2 / others.shape[1]
        if self.kernel == "fidelity":
            return kernels.fidelity(circuit, others, np.sqrt(2 * rate))
        return kernels.projected(circuit, others, PROJECTED_ANGLE, rate / PROJECTED_ANGLE**2)

    def _regress(
        self, training: Training, scaled: np.ndarray, sample: np.ndarray | slice, bandwidth: float
    ) -> Regression:
        rows, weights, objective = scaled[sample], training.evidence[sample], training.objective
        values, vectors = eigh(self._kernel(self.landmarks_, self.landmarks_, bandwidth))
        kept = np.flatnonzero(values > 1e-9 * values[-1])[-MOST_COMPONENTS:]
        basis = vectors[:, kept] / np.sqrt(values[kept])
        steps = self._kernel_steps(self.landmarks_, bandwidth)
        design = np.empty((len(rows), len(kept)))
        for part in slices(len(rows), _ROWS_AT_ONCE):
            design[part] = follow(steps, rows[part]) @ basis
        spread = np.vdot(design, design) / len(rows) - np.square(design.mean(axis=0)).sum()
        shape = np.full(len(kept), objective.expected_variance / max(spread, 1e-9))
        apart = np.arange(len(kept))  # each earns its own penalty, or a rare sign would be shrunk with the noise
        targets = [(loss, y[sample]) for loss, y in objective.each_score()]
        fits = [fit_by_evidence(loss, design, y, weights, shape, apart) for loss, y in targets]
        held_out = [fit.held_out(loss, design, y, weights) for fit, (loss, y) in zip(fits, targets, strict=True)]
        unit, centre = objective.unit, objective.centre
        matrix = unit * basis @ np.transpose([fit.coefficients for fit in fits])
        readout = Projection(matrix, centre + unit * np.array([fit.intercept for fit in fits]))
        return Regression(sum(fit.log_evidence for fit in fits), readout, centre + unit * np.transpose(held_out))

    def _recipe(self) -> Recipe:
        return *self.steps_, *self._kernel_steps(self.landmarks_, self.bandwidth_), self.readout_

    def _caption(self) -> str:
        return (
            "The features fill as many such blocks as they need. "
            "The score depends on how alike a patient's state is to those of training patients."
        )

    def kernel_matrix(self, X: ArrayLike, Y: ArrayLike | None = None) -> np.ndarray:
        """The fitted kernel between the rows of `X` and those of `Y`, or of `X` again."""
        first, second = (apply(self.steps_, self._checked(rows)) for rows in (X, X if Y is None else Y))
        return self._kernel(first, second, self.bandwidth_)


@form_of(QuantumKernelModel)
class QuantumKernelClassifier(QuantumKernelModel, Classifier):
    """Logistic regression with a quantum kernel."""

    def _recipe(self) -> Recipe:
        return *super()._recipe(), ClassScores()


@form_of(QuantumKernelModel)
class QuantumKernelRegressor(QuantumKernelModel, Regressor):
    """Ridge regression with a quantum kernel."""


@form_of(QuantumKernelModel)
class QuantumKernelSurvival(QuantumKernelModel, Survival):
    """Cox regression with a quantum kernel."""
