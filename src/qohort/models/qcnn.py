"""The quantum convolutional network of QHF-CS (Kottapalle et al., doi:10.32604/cmc.2025.065287)."""

from functools import lru_cache
from typing import ClassVar

import numpy as np
from joblib import effective_n_jobs

from qohort.circuits import pauli
from qohort.circuits.convolution import convolutional_network
from qohort.circuits.feature_maps import efficient_su2, real_amplitudes, zz_feature_map
from qohort.engine import Dense, Dropout, Measure, Network, Relu
from qohort.engine.memory import require_memory
from qohort.engine.network import Stage
from qohort.engine.training import Start
from qohort.errors import InputError
from qohort.estimators.parameters import COUNT, NONE, RandomState, instance, one_of, real, whole
from qohort.features.scaling import PairProducts, Step, min_max, one_for_each_qubit
from qohort.models.fitting.scales import evened
from qohort.models.forms import Regressor, Survival, form_of
from qohort.models.training import Training
from qohort.models.variational.model import TRAINING_RULES, VariationalClassifier, VariationalModel
from qohort.models.variational.optimisers import OPTIMISERS, Optimiser
from qohort.models.variational.problem import Problem
from qohort.models.variational.starts import joined, stage_start

MOST_QUBITS_UNASKED = 4
# Around π every phase of the ZZ map is small, so it is smooth and no two patients share a state.
ZZ_RANGE = (np.pi - 0.6, np.pi + 0.6)


@lru_cache(maxsize=64)
def _measurement(feature_map: str, n_qubits: int, n_layers: int, entangle: bool) -> Measure:
    layers, kept = convolutional_network(n_qubits, n_layers)
    if feature_map == "zz":
        circuit = zz_feature_map(n_qubits, entangle=entangle) + layers
    else:
        circuit = (real_amplitudes if feature_map == "real_amplitudes" else efficient_su2)(n_qubits) + layers
    if not entangle:  # nothing is pooled into the kept qubits, so a fair control reads them all
        circuit = circuit.without_entanglement()
        kept = list(range(n_qubits))
    return Measure(circuit, tuple(pauli("Z", qubit) for qubit in kept))


class QCNNModel(VariationalModel):
    """A feature map, convolution and pooling down to two qubits, an ansatz, and a dense head on their <Z>.

    Parameters
    ----------
    feature_map : "zz", "real_amplitudes" or "efficient_su2", as in Qiskit. The angles of the last two are a
        trained linear map of the features, which starts with feature i on qubit i.
    n_qubits : None is one for each feature, from 2 to 4. With more features than qubits, "zz" takes
        principal components.
    n_layers : CZ and RY layers in the closing ansatz.
    feature_range : (low, high) scales features there by min-max; the paper's is (0, 1). None evens them out
        by rank, and for "zz" puts them within 0.6 of π.
    hidden_units : the width of a ReLU layer in the head; 0 is none.
    dropout : the share of the last layer's inputs that each gradient step leaves out.
    optimizer : "adam" follows gradients. "cobyla" is the paper's: an epoch is ten evaluations of the loss.
    entangle : False leaves out the two-qubit gates, and reads every qubit.
    alpha : the strength of the penalty on all weights; 0 is none.
    class_weight : of a classifier. "balanced" or a dict weights the loss, which inflates the risk of a rare class.
    learning_rate, max_epochs, batch_size : for the optimiser. A batch of None is all rows.
    early_stopping, patience, tol, validation_fraction, n_members : as in `MultiVQCClassifier`, but "auto" patience
        starts at 15.
    n_jobs : threads. The model does not depend on it.
    random_state : fixes starts, splits and batches.

    Attributes
    ----------
    circuits_ : the one circuit.
    loss_curve_, accuracy_curve_, validation_loss_curve_, validation_accuracy_curve_, n_iter_, stop_reason_ :
        the first member's training. Only a classifier has accuracies. `members_` has the weights and history of each.
    """

    _rules: ClassVar = TRAINING_RULES | {
        "feature_map": one_of("zz", "real_amplitudes", "efficient_su2"),
        "n_qubits": whole(2) | NONE,
        "n_layers": COUNT,
        "feature_range": instance((tuple, list), "a pair") | NONE,
        "hidden_units": whole(0),
        "dropout": real(0, 1),
        "optimizer": one_of(*OPTIMISERS),
    }
    _usual_patience = 15

    def __init__(
        self,
        feature_map: str = "real_amplitudes",
        n_qubits: int | None = None,
        n_layers: int = 1,
        *,
        feature_range: tuple[float, float] | None = None,
        hidden_units: int = 0,
        dropout: float = 0.0,
        optimizer: str = "adam",
        entangle: bool = True,
        alpha: float = 1.0,
        class_weight: str | dict | None = None,
        learning_rate: float = 0.02,
        max_epochs: int = 200,
        batch_size: int | str | None = "auto",
        early_stopping: bool = True,
        patience: int | str = "auto",
        tol: float = 1e-4,
        validation_fraction: float = 0.2,
        n_members: int | str = "auto",
        n_jobs: int | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.feature_map = feature_map
        self.n_qubits = n_qubits
        self.n_layers = n_layers
        self.feature_range = feature_range
        self.hidden_units = hidden_units
        self.dropout = dropout
        self.optimizer = optimizer
        self.entangle = entangle
        self.alpha = alpha
        self.class_weight = class_weight
        self.learning_rate = learning_rate
        self.max_epochs = max_epochs
        self.batch_size = batch_size
        self.early_stopping = early_stopping
        self.patience = patience
        self.tol = tol
        self.validation_fraction = validation_fraction
        self.n_members = n_members
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _prepare(self, training: Training, rng: np.random.Generator) -> Problem:
        self.n_qubits_ = int(self.n_qubits or np.clip(self.n_features_in_, 2, MOST_QUBITS_UNASKED))
        require_memory(self.n_qubits_, 2 * effective_n_jobs(self.n_jobs))
        self.steps_ = self._scaling(training)
        network = self._network(training.objective.n_scores)
        return Problem(network, self._examples(training), self._shares(training, rng, self.early_stopping))

    def _scaling(self, training: Training) -> tuple[Step, ...]:
        X = training.X
        span = self.feature_range
        if span is not None and not (len(span) == 2 and span[0] < span[1]):
            raise InputError(f"feature_range takes (low, high) with low below high, not {span!r}.")
        scaled = evened(training) if span is None else min_max(X).onto(*span)
        if self.feature_map != "zz":
            return (scaled,)
        angles = one_for_each_qubit(scaled(X), self.n_qubits_, *span or ZZ_RANGE, pca=X.shape[1] > self.n_qubits_)
        return (scaled, *angles, PairProducts(np.pi)) if self.entangle else (scaled, *angles)

    def _network(self, n_scores: int) -> Network:
        measure = _measurement(self.feature_map, self.n_qubits_, int(self.n_layers), bool(self.entangle))
        n_angles, _, width = measure.shape
        stages: list[Stage] = [measure] if self.feature_map == "zz" else [Dense(self.n_features_in_, n_angles), measure]
        if self.hidden_units:
            stages += [Dense(width, self.hidden_units), Relu(self.hidden_units)]
            width = self.hidden_units
        if self.dropout:
            stages.append(Dropout(width, self.dropout))
        return Network((*stages, Dense(width, n_scores)))

    def _start(self, network: Network, rng: np.random.Generator) -> Start:
        parts = []
        gentle = 0.3 * self.alpha
        for stage in network.stages:
            n_inputs, n_weights, width = stage.shape
            if isinstance(stage, Measure):
                parts.append(stage_start(rng.uniform(0, 2 * np.pi, n_weights), gentle))
            elif isinstance(stage, Dense) and stage is network.stages[0]:
                plain = self._plain_map(width)
                matrix = plain + rng.normal(0, 0.03 / np.sqrt(n_inputs), plain.shape)
                parts.append(stage_start(matrix, 20 * n_inputs * self.alpha, centre=plain.ravel()))
                parts.append(stage_start(np.zeros(width), gentle))
            elif isinstance(stage, Dense):
                matrix = rng.normal(0, 2 / np.sqrt(n_inputs), (width, n_inputs))
                parts += [stage_start(matrix, gentle, centre=0.0), stage_start(np.zeros(width))]
        return joined(parts)

    def _plain_map(self, n_angles: int) -> np.ndarray:
        """Feature i turns qubit i in the map's last RY layer, where no CNOT mixes it with the others."""
        n = self.n_qubits_
        features = np.arange(self.n_features_in_)
        matrix = np.zeros((n_angles, len(features)))
        last_layer = n_angles - (n if self.feature_map == "real_amplitudes" else 2 * n)
        matrix[last_layer + features % n, features] = 0.3 * min(1, n / len(features))
        return matrix

    def _optimiser(self) -> Optimiser:
        return OPTIMISERS[self.optimizer]

    def _caption(self) -> str:
        return "A feature map, then convolution and pooling down to two qubits, from which the score is read."


@form_of(QCNNModel)
class QCNNClassifier(QCNNModel, VariationalClassifier):
    """The QCNN for classes, through a softmax."""


@form_of(QCNNModel)
class QCNNRegressor(QCNNModel, Regressor):
    """The QCNN for a continuous outcome, trained on the squared error."""


@form_of(QCNNModel)
class QCNNSurvival(QCNNModel, Survival):
    """The QCNN for a time to event. Its score for each cause is the log of a factor on that hazard."""


QCNNS: dict[str, type[QCNNModel]] = {form._kind: form for form in (QCNNClassifier, QCNNRegressor, QCNNSurvival)}
"""By the kind of outcome."""
