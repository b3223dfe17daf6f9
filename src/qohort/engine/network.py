"""A network is circuits and classical stages in series. Each stage's outputs are the next one's inputs."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from qohort.circuits import Circuit, PauliSum
from qohort.errors import InputError


@dataclass(frozen=True)
class Measure:
    """Runs a circuit and gives the expectation of each observable."""

    circuit: Circuit
    observables: tuple[PauliSum, ...]

    def __post_init__(self) -> None:
        for observable in self.observables:
            if observable.n_qubits > self.circuit.n_qubits:
                raise InputError(f"{observable} does not fit a circuit of {self.circuit.n_qubits} qubit(s).")

    @property
    def shape(self) -> tuple[int, int, int]:
        """The numbers of inputs, weights and outputs."""
        return self.circuit.n_inputs, self.circuit.n_weights, len(self.observables)


@dataclass(frozen=True)
class Dense:
    """A matrix and a bias. Its weights are the matrix, output by output, and then the bias."""

    n_inputs: int
    n_outputs: int

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.n_inputs, (self.n_inputs + 1) * self.n_outputs, self.n_outputs


@dataclass(frozen=True)
class Rescale:
    """A scale and a bias for each value. Its weights are the scales and then the biases."""

    width: int

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.width, 2 * self.width, self.width


@dataclass(frozen=True)
class Relu:
    """Zeroes negative values."""

    width: int

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.width, 0, self.width


@dataclass(frozen=True)
class Dropout:
    """In training, zeroes each value with probability `rate` and scales the rest up to keep the mean."""

    width: int
    rate: float

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.width, 0, self.width


Stage = Measure | Dense | Rescale | Relu | Dropout


@dataclass(frozen=True)
class Network:
    """Its weights are those of its stages, one after another."""

    stages: tuple[Stage, ...]

    def __post_init__(self) -> None:
        # Kernels check no bounds, so sizes are checked here.
        if not self.stages or min(min(stage.shape) for stage in self.stages) < 0:
            raise InputError("A network needs at least one stage, and no size can be negative.")
        for before, after in pairwise(self.stages):
            if before.shape[2] != after.shape[0]:
                raise InputError(f"A stage with {before.shape[2]} outputs feeds {after.shape[0]} inputs.")

    @property
    def n_inputs(self) -> int:
        return self.stages[0].shape[0]

    @property
    def n_outputs(self) -> int:
        return self.stages[-1].shape[2]

    @property
    def n_weights(self) -> int:
        return self.weight_slices[-1].stop

    @cached_property
    def weight_slices(self) -> tuple[slice, ...]:
        """Where each stage's weights are."""
        ends = accumulate((stage.shape[1] for stage in self.stages), initial=0)
        return tuple(slice(*span) for span in pairwise(ends))

    @property
    def ends_in_circuit(self) -> bool:
        return isinstance(self.stages[-1], Measure)

    @property
    def circuits(self) -> tuple[Circuit, ...]:
        return tuple(stage.circuit for stage in self.stages if isinstance(stage, Measure))
