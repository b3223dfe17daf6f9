"""Jobs for a Qiskit V2 estimator, here or elsewhere."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.primitives import BaseEstimatorV2
from qiskit.providers import BackendV2

from qohort.circuits import PauliSum
from qohort.devices.backends.compiling import columns_of, compiled
from qohort.devices.cost import DEFAULT_MAX_SHOTS
from qohort.devices.export.qiskit_objects import qiskit_circuit, qiskit_observable
from qohort.devices.jobs import Job, JobsFailedError, Means, Piece, Runner, checked
from qohort.devices.keeping import when_safe
from qohort.devices.options import DeviceOptions
from qohort.devices.remote.budget import TimeBudget
from qohort.devices.remote.checkpoint import Checkpoint, Entry
from qohort.devices.remote.dispatcher import Dispatcher, Order
from qohort.devices.remote.waiting import RemoteJob
from qohort.models.recipe import CircuitRun, Recipe


class EstimatorRunner(Runner):
    backend: BackendV2 | None

    def __init__(self, name: str, options: DeviceOptions) -> None:
        super().__init__(name, options)
        self._circuits: dict[CircuitRun, QuantumCircuit] = {}

    def pubs(self, job: Job) -> list[tuple]:
        return [self._pub(piece) for piece in job.pieces]

    def submit(self, estimator: BaseEstimatorV2, pubs: list[tuple]) -> Any:
        precision = (self.shots - 0.5) ** -0.5 if self.shots else None  # estimators round 1/precision² up
        return estimator.run(pubs, precision=precision)

    def _pub(self, piece: Piece) -> tuple:
        """All its rows against all its strings, which follow their qubits to where the transpiler left them."""
        run, setting, inputs = piece
        if run not in self._circuits:
            circuit = qiskit_circuit(run.circuit, run.weights)
            self._circuits[run] = compiled(circuit, self.backend, self.options) if self.backend else circuit
        circuit = self._circuits[run]
        strings = (qiskit_observable(PauliSum(((1.0, string),)), run.circuit.n_qubits) for string in setting.strings)
        values = np.transpose(list(columns_of(circuit, inputs).values()))
        return circuit, [string.apply_layout(circuit.layout) for string in strings], values[:, None]


def means_of(result: Any) -> Means:
    return [np.asarray(pub.data.evs, float) for pub in result]


class RemoteRunner(EstimatorRunner):
    """A real device, or what may be one."""

    is_local = False
    dispatcher: Dispatcher
    """Of the run under way."""

    def __init__(self, name: str, options: DeviceOptions) -> None:
        super().__init__(name, options)
        self.budget = replace(self.budget, shots=options.max_shots or DEFAULT_MAX_SHOTS)

    @abstractmethod
    def send(self, job: Job, pubs: list[tuple], batch: Any, entry: Entry) -> RemoteJob: ...

    def batch(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def find(self, entry: Entry) -> RemoteJob | None:
        """Qiskit has no general way to look a job up."""
        return None

    def job_seconds(self, job: Job) -> int:
        return 0

    @property
    def identity(self) -> object:
        """What results depend on, beside the jobs."""
        layout = None if self.options.layout is None else list(map(int, self.options.layout))
        return self.name, self.shots, layout, self.options.optimization_level

    def scores(self, recipe: Recipe, rows: np.ndarray, finished_one: Callable[[], None]) -> np.ndarray:
        checkpoint = Checkpoint(self.options.checkpoint)
        budget = TimeBudget(self.budget.seconds, self.cost(recipe, len(rows)).seconds or 0)
        self.dispatcher = Dispatcher(self, checkpoint, budget)
        try:
            scores = super().scores(recipe, rows, finished_one)
        except JobsFailedError as error:
            raise JobsFailedError(
                f"{error} The same run again goes on from what is kept in {checkpoint.folder}, and sends only the rest."
            ) from error
        when_safe(checkpoint.clear)
        return scores

    def results(self, jobs: Sequence[Job], finished_one: Callable[[], None]) -> list[Means]:
        kept = self.dispatcher.results([self._order(job) for job in jobs], finished_one)
        return [[np.array(values) for values in result] for result in kept]

    def content(self, job: Job) -> bytes:
        pieces = [
            (run.circuit.operations, run.weights.tolist(), setting.strings, inputs.tolist())
            for run, setting, inputs in job.pieces
        ]
        return repr((self.identity, job.mitigation, pieces)).encode()

    def _order(self, job: Job) -> Order:
        def read(result: Any) -> list:
            return [values.tolist() for values in checked(job, means_of(result))]

        return Order(self.content(job), self.job_seconds(job), partial(self.send, job, self.pubs(job)), read)
