"""Jobs on a real IBM device: private, limited in time, in batches, with IBM's own mitigation."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from qiskit.exceptions import QiskitError
from qiskit.quantum_info import PauliLindbladMap
from qiskit_ibm_runtime import Batch, Estimator, NoiseLearnerV3, QiskitRuntimeService, RuntimeJobNotFound

from qohort.devices.backends import billing
from qohort.devices.backends.estimator import RemoteRunner
from qohort.devices.backends.ibm_job import IBMJob
from qohort.devices.cost import DEFAULT_MAX_SECONDS
from qohort.devices.jobs import DEFAULT_SHOTS, NOISE_FACTORS, PEC_OVERHEAD, Job, Means
from qohort.devices.options import DeviceOptions
from qohort.devices.remote.checkpoint import Entry
from qohort.devices.remote.dispatcher import Order
from qohort.errors import InputError

_OPTIONS: dict[str, dict] = {
    "none": {"resilience_level": 0},
    "readout": {"resilience_level": 1},
    "zne": {"resilience_level": 2, "resilience": {"zne": {"noise_factors": NOISE_FACTORS, "extrapolator": "linear"}}},
    "pec": {"resilience_level": 1, "resilience": {"pec_mitigation": True, "pec": {"max_overhead": PEC_OVERHEAD}}},
}


class IBMRunner(RemoteRunner):
    """What holds for any job that goes to IBM."""

    backend: Any
    is_private = True

    def __init__(self, name: str, options: DeviceOptions) -> None:
        super().__init__(name, options)
        self.budget = replace(self.budget, seconds=options.max_seconds or DEFAULT_MAX_SECONDS)

    def job_seconds(self, job: Job) -> int:
        return billing.job_seconds(job, self.shots or DEFAULT_SHOTS, self.copies(job.mitigation))

    def seconds(self, rounds: list[list[Job]]) -> int:
        return sum(billing.learning_seconds(jobs) + sum(map(self.job_seconds, jobs)) for jobs in rounds)

    def find(self, entry: Entry) -> IBMJob | None:
        service = self.backend.service
        if entry.job_id is None:
            return next(map(IBMJob, service.jobs(limit=1, job_tags=[entry.tag])), None)
        try:
            return IBMJob(service.job(entry.job_id))
        except RuntimeJobNotFound:
            return None

    def on_terms(self, entry: Entry, options: Any, run: Callable[[], Any]) -> IBMJob:
        """Runs a primitive, once its `options` have the job's time limit, tag and privacy."""
        options.max_execution_time = min(entry.time_limit, options.max_execution_time or entry.time_limit)
        options.environment.job_tags = [*options.environment.job_tags, entry.tag]
        options.environment.private = self.is_private
        try:
            return IBMJob(run())
        except QiskitError as error:
            if not (self.is_private and _refuses_privacy(error)):
                raise
        warnings.warn("Your IBM plan has no private jobs, so IBM keeps these as it keeps any other.", stacklevel=1)
        self.is_private = options.environment.private = False
        return IBMJob(run())


def _refuses_privacy(error: QiskitError) -> bool:
    """A refusal, so no job was made. The address of a private endpoint has the word too."""
    status = getattr(error.__context__, "status_code", None)
    is_named = re.search(r"\bprivate\b(?!\.\w)", error.message, re.IGNORECASE)
    return status in (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN) and bool(is_named)


class IBMDevice(IBMRunner):
    """IBM is first contacted by the first round, which comes after the user's consent."""

    def __init__(self, options: DeviceOptions) -> None:
        self.backend = None if isinstance(options.backend, str) else options.backend
        super().__init__(self.backend.name if self.backend else options.backend, options)
        self._noise: list[tuple] = []

    def results(self, jobs: Sequence[Job], finished_one: Callable[[], None]) -> list[Means]:
        self.backend = self.backend or self._connect()
        if cancelling := [job for job in jobs if job.mitigation == "pec"]:
            self._noise = self._learned_noise(cancelling)
        return super().results(jobs, finished_one)

    @contextmanager
    def batch(self) -> Iterator[Batch]:
        """Closing a batch lets its jobs finish. Each round has its own, so none can expire between rounds."""
        batch = Batch(self.backend)
        try:
            yield batch
        finally:
            with suppress(Exception):  # its jobs run all the same
                batch.close()

    def send(self, job: Job, pubs: list[tuple], batch: Batch, entry: Entry) -> IBMJob:
        estimator = Estimator(batch, _OPTIONS[job.mitigation])
        if job.mitigation == "pec" and self._noise:
            estimator.options.resilience.layer_noise_model = self._noise
        elif job.mitigation == "pec":  # compiling has left no two-qubit gate
            estimator.options.resilience.pec_mitigation = False
        return self.on_terms(entry, estimator.options, lambda: self.submit(estimator, pubs))

    def _learned_noise(self, jobs: list[Job]) -> list[tuple]:
        """Each layer of two-qubit gates with its noise, from a job that is paid for like any other."""
        pubs = [pub for job in jobs for pub in self.pubs(job)]
        layers = Estimator(self.backend, _OPTIONS["pec"]).find_unique_layers(pubs)
        if not layers:
            return []

        def send(batch: Batch, entry: Entry) -> IBMJob:
            learner = NoiseLearnerV3(batch)
            return self.on_terms(entry, learner.options, lambda: learner.run(layers))

        def read(result: Any) -> list:
            return [(noise.to_sparse_list(), noise.num_qubits) for noise in result.to_pauli_lindblad_maps()]

        # The noise belongs to the qubits, and a new calibration can move a circuit to others.
        places = repr([(layer.qubits, [gate.qubits for gate in layer.operation.body]) for layer in layers])
        order = Order(b"".join(map(self.content, jobs)), billing.learning_seconds(jobs), send, read, places)
        (learned,) = self.dispatcher.results([order])
        maps = [PauliLindbladMap.from_sparse_list(list(map(tuple, terms)), size) for terms, size in learned]
        return list(zip(layers, maps, strict=True))

    def _connect(self) -> object:
        try:
            return QiskitRuntimeService().backend(self.name)
        except QiskitError as error:
            raise InputError(
                f"{self.name} could not be opened with your saved IBM account ({error.message:.300}). Check the "
                "name, or save an account with qiskit_ibm_runtime.QiskitRuntimeService.save_account."
            ) from error
