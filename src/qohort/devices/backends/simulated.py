"""Jobs on Aer and IBM's fake devices, with readout correction and zero-noise extrapolation.

IBM's own mitigation also runs locally, but it simulates 32 twirled copies of each circuit and every idle qubit:
far slower, and out of memory on a large fake device.
"""

from collections.abc import Callable, Sequence

import numpy as np
from qiskit import ClassicalRegister, QuantumCircuit
from qiskit.providers import BackendV2

from qohort.devices.backends.compiling import columns_of, compiled
from qohort.devices.export.qiskit_objects import qiskit_circuit
from qohort.devices.jobs import NOISE_FACTORS, Job, Means, Runner, in_turn
from qohort.devices.options import DeviceOptions
from qohort.devices.settings import Setting
from qohort.errors import InputError
from qohort.models.recipe import CircuitRun

MOST_SHOTS = 10**7  # Aer draws them one by one
_CALIBRATION_SHOTS = 16  # times those of a circuit: every row shares a calibration's error

Counts = dict[str, int]


class SimulatedDevice(Runner):
    is_local = True

    def __init__(self, backend: BackendV2, options: DeviceOptions, rng: np.random.Generator | None) -> None:
        super().__init__(backend.name, options)
        if self.mitigation == "pec":
            raise InputError("pec needs IBM's noise learner, which runs only on real devices. Use --mitigation zne.")
        if (options.shots or 0) > MOST_SHOTS:
            raise InputError(f"A simulated device takes up to {MOST_SHOTS:,} --shots. Without --backend, any number.")
        self.backend = backend
        self.rng = np.random.default_rng(rng)
        self._circuits: dict[tuple[CircuitRun, Setting], QuantumCircuit] = {}
        self._readouts: dict[tuple[int, ...], np.ndarray] = {}

    def results(self, jobs: Sequence[Job], finished_one: Callable[[], None]) -> list[Means]:
        return in_turn(self._result, jobs, finished_one)

    def circuit(self, run: CircuitRun, setting: Setting) -> QuantumCircuit:
        """Measured before it is compiled, so that bit i is the setting's qubit i wherever that ends up."""
        if (run, setting) not in self._circuits:
            circuit = qiskit_circuit(setting.after(run.circuit), run.weights)
            circuit.add_register(ClassicalRegister(len(setting.bases)))
            circuit.measure(list(setting.bases), circuit.clbits)
            self._circuits[run, setting] = compiled(circuit, self.backend, self.options)
        return self._circuits[run, setting]

    def _result(self, job: Job) -> Means:
        pieces = job.pieces
        versions = [self._versions(self.circuit(run, setting)) for run, setting, _ in pieces]
        sent = [(each, piece.inputs) for piece, circuits in zip(pieces, versions, strict=True) for each in circuits]
        bindings = [{p: values.tolist() for p, values in columns_of(*each).items()} for each in sent]
        counts = iter(self._counts([circuit for circuit, _ in sent], 1, parameter_binds=bindings))
        results = []
        for (_, setting, inputs), circuits in zip(pieces, versions, strict=True):
            readout = self._readout(circuits[0])
            means = [np.array([_means(next(counts), setting, readout) for _ in inputs]) for _ in circuits]
            results.append(_at_zero_noise(*means) if len(means) > 1 else means[0])
        return results

    def _counts(self, circuits: list[QuantumCircuit], multiple: int, **options: object) -> list[Counts]:
        shots = multiple * (self.shots or 0)
        seed = int(self.rng.integers(2**62))
        counts = self.backend.run(circuits, shots=shots, seed_simulator=seed, **options).result().get_counts()
        return counts if isinstance(counts, list) else [counts]

    def _versions(self, circuit: QuantumCircuit) -> list[QuantumCircuit]:
        """One for each level of noise. Without two-qubit gates there is nothing to amplify."""
        if self.mitigation != "zne" or not circuit.num_nonlocal_gates():
            return [circuit]
        return [folded(circuit, factor) for factor in NOISE_FACTORS]

    def _readout(self, circuit: QuantumCircuit) -> np.ndarray:
        """The mean reading of each measured qubit when it is 0 and when it is 1, (2, bits)."""
        if self.mitigation == "none":
            return np.array([[1.0], [-1.0]])
        measured = {op.clbits[0]: circuit.find_bit(op.qubits[0]).index for op in circuit if op.name == "measure"}
        qubits = tuple(measured[bit] for bit in circuit.clbits)
        if qubits not in self._readouts:
            zeros, ones = (QuantumCircuit(circuit.num_qubits, len(qubits)) for _ in range(2))
            ones.x(qubits)
            for prepared in zeros, ones:
                prepared.measure(qubits, prepared.clbits)
            outcomes = map(_readings, self._counts([zeros, ones], _CALIBRATION_SHOTS))
            readout = np.array([shares @ readings for readings, shares in outcomes])
            if (contrast := readout[0] - readout[1]).min() < 0.2:
                raise InputError(
                    f"Qubit {qubits[contrast.argmin()]} of {self.name} reads 0 and 1 too much alike to correct. "
                    "Use more --shots, another layout or device, or --mitigation none."
                )
            self._readouts[qubits] = readout
        return self._readouts[qubits]


def folded(circuit: QuantumCircuit, factor: int) -> QuantumCircuit:
    """The same circuit, with each two-qubit gate done, undone and done again to `factor` times its noise."""
    result = circuit.copy_empty_like()
    for instruction in circuit:
        result.append(instruction)
        for _ in range(factor // 2 if len(instruction.qubits) == 2 else 0):
            result.append(instruction.operation.inverse(), instruction.qubits)
            result.append(instruction)
    return result


def _at_zero_noise(weaker: np.ndarray, stronger: np.ndarray) -> np.ndarray:
    low, high = NOISE_FACTORS
    return (high * weaker - low * stronger) / (high - low)


def _readings(counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """Each outcome as ±1 for each bit, and its share of the shots. Qiskit writes bit 0 last."""
    numbers = np.array(list(counts.values()))
    return np.array([[1 if bit == "0" else -1 for bit in reversed(bits)] for bits in counts]), numbers / numbers.sum()


def _means(counts: Counts, setting: Setting, readout: np.ndarray) -> np.ndarray:
    """Each reading is rescaled so that its mean is right, which undoes errors that differ between 0 and 1 too."""
    readings, shares = _readings(counts)
    of_zero, of_one = readout
    return shares @ setting.values((2 * readings - of_zero - of_one) / (of_zero - of_one))
