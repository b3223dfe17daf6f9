"""From the user's `backend` to what runs its jobs. Nothing here reaches the network."""

import numpy as np

from qohort.devices.extra import needing_extra
from qohort.devices.jobs import Runner
from qohort.devices.options import DeviceOptions
from qohort.errors import InputError


def runner_for(options: DeviceOptions, rng: np.random.Generator | None = None) -> Runner:
    with needing_extra():
        from qiskit.primitives import BaseEstimatorV2
        from qiskit_ibm_runtime import IBMBackend

        from qohort.devices.backends.ibm import IBMDevice
        from qohort.devices.backends.own import own_runner
        from qohort.devices.backends.simulated import SimulatedDevice
        from qohort.devices.backends.simulators import SIMULATORS, simulator_named

    backend = options.backend
    if isinstance(backend, IBMBackend) or (isinstance(backend, str) and backend.startswith("ibm_")):
        return IBMDevice(options)
    if isinstance(backend, str):
        return SimulatedDevice(simulator_named(backend, options.noise), options, rng)
    if isinstance(backend, SIMULATORS):
        return SimulatedDevice(backend, options, rng)
    if isinstance(backend, BaseEstimatorV2):
        return own_runner(options)
    raise InputError(
        f"backend takes a name, an IBM, fake or Aer backend, or a Qiskit V2 estimator, not {type(backend).__name__}. "
        "For another maker's backend, pass qiskit.primitives.BackendEstimatorV2(backend=...)."
    )
