"""Multi-VQC: variational circuits in series (arXiv:2505.20797)."""

from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from itertools import product
from typing import ClassVar

import numpy as np
from joblib import effective_n_jobs

from qohort.circuits import RX, RY, Circuit, pauli
from qohort.circuits.templates import angle_encoding, basic_layer, strong_layer
from qohort.engine import Dense, Measure, Network, Rescale
from qohort.engine.memory import require_memory
from qohort.engine.network import Stage
from qohort.engine.training import Examples, Start
from qohort.errors import InputError
from qohort.estimators.parameters import (
    BOOLEAN,
    COUNT,
    NONE,
    RandomState,
    one_of,
)
from qohort.features.scaling import Step, one_for_each_qubit
from qohort.models.fitting.scales import evened
from qohort.models.forms import Regressor, Survival, form_of
from qohort.models.training import Training
from qohort.models.variational.depth_search import search_depth
from qohort.models.variational.model import TRAINING_RULES, VariationalClassifier, VariationalModel
from qohort.models.variational.problem import Problem, Share
from qohort.models.variational.starts import joined, stage_start
from qohort.runtime.threads import in_threads

SEARCH = "search"
MOST_CLASSES_UNASKED = 10
_CHOICES: dict[str, tuple] = {
    "encoding": ("x", "y"),
    "ansatz": ("basic", "strong"),
    "reupload": (False, True),
}


@dataclass(frozen=True)
class Architecture:
    """The choices that the paper searches over."""

    encoding: str
    ansatz: str
    reupload: bool
    n_layers: int


@lru_cache(maxsize=256)
def _circuit(design: Architecture, n_qubits: int, entangle: bool) -> Circuit:
    encoding = angle_encoding(n_qubits, RX if design.encoding == "x" else RY)
    circuit = Circuit(n_qubits)
    for number in range(design.n_layers):
        layer = basic_layer(n_qubits) if design.ansatz == "basic" else strong_layer(n_qubits, number)
        circuit = circuit.then(encoding + layer if design.reupload or number == 0 else layer)
    return circuit if entangle else circuit.without_entanglement()


class MultiVQCModel(VariationalModel):
    """Variational circuits in series, trained together.

    Every qubit's <Z> is the next circuit's input angle, and the last circuit reads one qubit for each score.
    The method is from "Multi-VQC: A Novel QML Approach for Enhancing Healthcare
    Classification" (arXiv:2505.20797); docs/multi-vqc.md gives the published settings.

    Parameters
    ----------
    n_circuits : the length of the chain.
    n_qubits : None is 4, or with `projection=None` one for each feature; at least one for each score.
    n_layers : layers in each circuit, or "search" to add layers until the validation loss has not improved
        for `n_qubits` depths.
    encoding : "x" or "y", the axis that inputs turn about, or "search".
    ansatz : "basic" (RX and a CNOT ring) or "strong" (RZ, RY, RZ and a ring of growing reach), or "search".
    reupload : whether inputs are encoded before every layer or only the first, or "search".
    entangle : False leaves out the CNOTs.
    projection : how features become angles. "learned" is a trained, penalised linear map of standardised
        features; "pca" is min-max, PCA and scaling to 0..π; None scales each feature to 0..π.
    rescale : a trained scale and bias after each circuit, and calibration on the held-out rows. Without
        them a two-class probability cannot leave 0.12 to 0.88.
    alpha : the strength of the penalty on all weights; 0 is none.
    class_weight : of a classifier. "balanced" or a dict weights the loss, which inflates the risk of a rare class.
    learning_rate, max_epochs : for Adam.
    batch_size : rows in a step. None is all rows; "auto" is 64, or up to 4,096 on a large table.
    early_stopping : False trains a single member on all rows for exactly `max_epochs`.
    patience, tol : a member stops after `patience` epochs without its validation loss falling by `tol`. "auto" is
        20 up to 32,000 training rows, falling to 4.
    validation_fraction : the share of rows that each member holds out, rounded to 1/2, 1/3, 1/4…
    n_members : how many members are averaged, each from its own start and with its own held-out rows. "auto" is
        10 up to 2,000 rows, falling to 4.
    n_jobs : threads. The model does not depend on it.
    random_state : fixes starts, splits and batches.

    Attributes
    ----------
    circuits_ : the circuits of the chain.
    design_ : the encoding, ansatz, re-uploading and depth in use.
    search_results_ : a dict for each design that a search tried, with its `validation_loss`.
    loss_curve_, accuracy_curve_, validation_loss_curve_, validation_accuracy_curve_, n_iter_, stop_reason_ :
        the first member's training. Only a classifier has accuracies. `members_` has the weights and history of each.
    """

    _rules: ClassVar = TRAINING_RULES | {
        "n_circuits": COUNT,
        "n_qubits": COUNT | NONE,
        "n_layers": COUNT | one_of(SEARCH),
        "encoding": one_of("x", "y", SEARCH),
        "ansatz": one_of("basic", "strong", SEARCH),
        "reupload": BOOLEAN | one_of(SEARCH),
        "projection": one_of("learned", "pca") | NONE,
        "rescale": BOOLEAN,
    }
    _stored: ClassVar = VariationalModel._stored | {"design": "design_", "search_results": "search_results_"}
    _usual_patience = 20

    def __init__(
        self,
        n_circuits: int = 2,
        n_qubits: int | None = None,
        n_layers: int | str = 2,
        *,
        encoding: str = "y",
        ansatz: str = "strong",
        reupload: bool | str = True,
        entangle: bool = True,
        projection: str | None = "learned",
        rescale: bool = True,
        alpha: float = 1.0,
        class_weight: str | dict | None = None,
        learning_rate: float = 0.01,
        max_epochs: int = 300,
        batch_size: int | str | None = "auto",
        early_stopping: bool = True,
        patience: int | str = "auto",
        tol: float = 1e-4,
        validation_fraction: float = 0.2,
        n_members: int | str = "auto",
        n_jobs: int | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.n_circuits = n_circuits
        self.n_qubits = n_qubits
        self.n_layers = n_layers
        self.encoding = encoding
        self.ansatz = ansatz
        self.reupload = reupload
        self.entangle = entangle
        self.projection = projection
        self.rescale = rescale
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
        n_scores = training.objective.n_scores
        self.n_qubits_ = self._count_qubits(n_scores)
        require_memory(self.n_qubits_, (self.n_circuits + 1) * effective_n_jobs(self.n_jobs))
        self.steps_ = self._scaling(training)
        examples = self._examples(training)
        shares = self._shares(training, rng, self.early_stopping)
        self.search_results_: list[dict] = []
        self.design_, *others = self._designs()
        if others or self.n_layers == SEARCH:
            held_out = shares if self.early_stopping else self._shares(training, rng, hold_out=True)
            losses = self._search(examples, held_out, n_scores)
            self.search_results_ = [asdict(d) | {"validation_loss": loss} for d, loss in losses.items()]
            self.design_ = min(losses, key=losses.__getitem__)
        return Problem(self._network(self.design_, n_scores), examples, shares)

    def _count_qubits(self, n_classes: int) -> int:
        direct = self.n_features_in_ if self.projection is None else 0
        n_qubits = int(self.n_qubits or max(direct or 4, n_classes))
        if self.n_qubits is None and n_classes > MOST_CLASSES_UNASKED:
            raise InputError(
                f"{n_classes} classes need a qubit each, and every qubit doubles the time. "
                f"Merge them into at most {MOST_CLASSES_UNASKED}, or set n_qubits to accept that."
            )
        if n_qubits < n_classes:
            raise InputError(f"Each of the {n_classes} classes needs a qubit. Raise n_qubits from {n_qubits}.")
        if n_qubits < direct:
            raise InputError(
                f"With projection=None each of the {direct} features needs a qubit. "
                f'Raise n_qubits from {n_qubits}, or use projection="learned".'
            )
        return n_qubits

    def _scaling(self, training: Training) -> tuple[Step, ...]:
        if self.projection == "learned":
            return (evened(training),)
        return one_for_each_qubit(training.X, self.n_qubits_, 0, np.pi, pca=self.projection == "pca")

    def _designs(self) -> list[Architecture]:
        options = (
            every if getattr(self, name) == SEARCH else [getattr(self, name)] for name, every in _CHOICES.items()
        )
        depth = 1 if isinstance(self.n_layers, str) else int(self.n_layers)
        return [Architecture(encoding, ansatz, bool(again), depth) for encoding, ansatz, again in product(*options)]

    def _search(self, examples: Examples, shares: list[Share], n_scores: int) -> dict[Architecture, float]:
        if not len(shares[0].validation):
            raise InputError("A search needs rows to validate on, and a single group cannot be split.")
        designs = self._designs()

        def loss_of(design: Architecture) -> float:
            n_jobs = self.n_jobs if len(designs) == 1 else 1
            problem = Problem(self._network(design, n_scores), examples, shares)
            members = self._train(problem, self._initialise(problem), n_jobs)
            return float(np.mean([member.history[member.best_epoch - 1, 2] for member in members]))

        def losses_of(design: Architecture) -> dict[Architecture, float]:
            if self.n_layers != SEARCH:
                return {design: loss_of(design)}
            by_depth = search_depth(lambda depth: loss_of(replace(design, n_layers=depth)), self.n_qubits_)
            return {replace(design, n_layers=depth): loss for depth, loss in by_depth.items()}

        return {d: loss for losses in in_threads(losses_of, designs, self.n_jobs) for d, loss in losses.items()}

    def _network(self, design: Architecture, n_scores: int) -> Network:
        circuit = _circuit(design, self.n_qubits_, bool(self.entangle))
        stages: list[Stage] = [Dense(self.n_features_in_, self.n_qubits_)] if self.projection == "learned" else []
        for width in [self.n_qubits_] * (self.n_circuits - 1) + [n_scores]:
            stages.append(Measure(circuit, tuple(pauli("Z", qubit) for qubit in range(width))))
            if self.rescale:
                stages.append(Rescale(width))
        return Network(tuple(stages))

    def _start(self, network: Network, rng: np.random.Generator) -> Start:
        parts = []
        for stage in network.stages:
            n_inputs, n_weights, width = stage.shape
            if isinstance(stage, Measure):
                parts.append(stage_start(rng.uniform(0, 2 * np.pi, n_weights), 0.3 * self.alpha))
                continue
            if isinstance(stage, Dense):
                # Angles start close together, where the circuit is nearly linear, and the penalty keeps
                # their spread the same for any number of features.
                matrix = rng.normal(0, 0.1 / np.sqrt(n_inputs), (width, n_inputs))
                parts.append(stage_start(matrix, 20 * n_inputs * self.alpha, centre=0.0))
            else:
                scale = 3.0 if stage is network.stages[-1] else 1.0
                parts.append(stage_start(np.full(width, scale), 0.3 * self.alpha))
            parts.append(stage_start(np.zeros(width)))
        return joined(parts)

    def _caption(self) -> str:
        readout = "Each score is read from one qubit."
        if self.n_circuits == 1:
            return readout
        return (
            f"A chain of {self.n_circuits} such circuits, each with its own weights. "
            f"What one measures becomes the angles of the next. {readout}"
        )


@form_of(MultiVQCModel)
class MultiVQCClassifier(MultiVQCModel, VariationalClassifier):
    """Multi-VQC for classes, through a softmax."""


@form_of(MultiVQCModel)
class MultiVQCRegressor(MultiVQCModel, Regressor):
    """Multi-VQC for a continuous outcome, trained on the squared error."""


@form_of(MultiVQCModel)
class MultiVQCSurvival(MultiVQCModel, Survival):
    """Multi-VQC for a time to event. Its score for each cause is the log of a factor on that hazard."""
