"""The user's own estimator, with the options that it has. Unless it is known to be local, it is a real device."""

import math
from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from typing import Any

from qiskit.primitives import StatevectorEstimator
from qiskit.providers import BackendV2
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit_aer.primitives import EstimatorV2 as AerEstimator
from qiskit_ibm_runtime import Estimator, EstimatorOptions
from qiskit_ibm_runtime.options_models.zne import DEFAULT_NOISE_FACTORS

from qohort.devices.backends.estimator import EstimatorRunner, RemoteRunner, means_of
from qohort.devices.backends.ibm import IBMRunner
from qohort.devices.backends.simulators import SIMULATORS
from qohort.devices.jobs import Job, Means, Runner, in_turn
from qohort.devices.options import DeviceOptions
from qohort.devices.remote.checkpoint import Entry
from qohort.devices.remote.waiting import RemoteJob
from qohort.errors import InputError


def own_runner(options: DeviceOptions) -> Runner:
    estimator, backend = options.backend, _backend_of(options.backend)
    if isinstance(estimator, StatevectorEstimator) or isinstance(backend, (*SIMULATORS, GenericBackendV2)):
        return OwnLocal(options)
    return OwnIBM(options) if isinstance(estimator, Estimator) else OwnRemote(options)


class OwnEstimator(EstimatorRunner):
    def __init__(self, options: DeviceOptions) -> None:
        self.estimator = options.backend
        self.backend = _backend_of(options.backend)
        super().__init__(self.backend.name if self.backend else type(self.estimator).__name__, options)
        if options.mitigation is not None:
            raise InputError("Your own estimator brings its own mitigation. Set it in the estimator's options.")
        if options.layout is not None and not self.backend:
            raise InputError(f"A layout needs a device, and this {self.name} names none as its backend.")
        self.mitigation = ""


class OwnLocal(OwnEstimator):
    is_local = True

    def __init__(self, options: DeviceOptions) -> None:
        super().__init__(options)
        self.shots = options.shots

    def results(self, jobs: Sequence[Job], finished_one: Callable[[], None]) -> list[Means]:
        return in_turn(lambda job: means_of(self.submit(self.estimator, self.pubs(job)).result()), jobs, finished_one)


class OwnRemote(OwnEstimator, RemoteRunner):
    def __init__(self, options: DeviceOptions) -> None:
        super().__init__(options)
        if options.max_seconds and not self.budget.seconds:
            raise InputError(f"qohort cannot limit the time of {self.name}. Use max_shots in place of max_seconds.")

    @property
    def identity(self) -> object:
        return super().identity, getattr(self.estimator, "options", None)

    def send(self, job: Job, pubs: list[tuple], batch: Any, entry: Entry) -> RemoteJob:
        return RemoteJob(self.submit(self.estimator, pubs))


class OwnIBM(OwnRemote, IBMRunner):
    """It stays in its own batch, if it has one. A copy takes each job's tag and time limit."""

    def __init__(self, options: DeviceOptions) -> None:
        super().__init__(options)
        environment = self.estimator.options.environment
        self.is_private = environment.private or "private" not in environment.model_fields_set
        self._copies = _copies(self.estimator.finalize_options())

    def copies(self, mitigation: str) -> int:
        return self._copies

    def send(self, job: Job, pubs: list[tuple], batch: Any, entry: Entry) -> RemoteJob:
        estimator = copy(self.estimator)
        estimator.options = deepcopy(estimator.options)
        return self.on_terms(entry, estimator.options, lambda: self.submit(estimator, pubs))


def _copies(options: EstimatorOptions) -> int:
    resilience = options.resilience
    if resilience.pec_mitigation and resilience.pec.max_overhead is None:
        raise InputError("Give your estimator a resilience.pec.max_overhead. Without one, its cost has no bound.")
    if resilience.pec_mitigation:
        return math.ceil(resilience.pec.max_overhead)
    factors = resilience.zne.noise_factors
    return len(DEFAULT_NOISE_FACTORS if factors == "auto" else factors) if resilience.zne_mitigation else 1


def _backend_of(estimator: Any) -> BackendV2 | None:
    """IBM's estimator has a method, Qiskit's a property, and Aer's nothing public."""
    found = estimator._backend if isinstance(estimator, AerEstimator) else getattr(estimator, "backend", None)
    found = found() if callable(found) else found
    return found if isinstance(found, BackendV2) else None
