"""A fitted model as steps from features to scores. Predicting, device runs and export all read them.

Each step maps rows of numbers to rows of numbers, and only `Circuits` needs a quantum computer.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import log_expit

from qohort.circuits import Circuit, PauliSum
from qohort.engine import expectations

Recipe = tuple[Callable[[np.ndarray], np.ndarray], ...]


@dataclass(frozen=True, eq=False)
class CircuitRun:
    """One circuit, run for each row once for each line of `reads`, which names the column of each input."""

    circuit: Circuit
    observables: tuple[PauliSum, ...]
    reads: np.ndarray
    weights: np.ndarray = field(default_factory=lambda: np.empty(0))

    def inputs(self, X: np.ndarray) -> np.ndarray:
        return X.take(self.reads, axis=1).reshape(-1, self.circuit.n_inputs)


Meter = Callable[[Sequence[CircuitRun], np.ndarray], list[np.ndarray]]
"""Where circuits run: for each run, the expectations at its `inputs` of these rows."""


def exactly(runs: Sequence[CircuitRun], X: np.ndarray) -> list[np.ndarray]:
    return [expectations(run.circuit, run.observables, weights=run.weights, inputs=run.inputs(X)) for run in runs]


@dataclass(frozen=True, eq=False)
class Circuits:
    """Runs that do not wait for each other. Their expectations come out by run, line of `reads` and observable."""

    runs: tuple[CircuitRun, ...]

    def __call__(self, X: np.ndarray, meter: Meter = exactly) -> np.ndarray:
        return np.hstack([values.reshape(len(X), -1) for values in meter(self.runs, X)])


class Shortcut(ABC):
    """Several steps that a simulator can take at once."""

    @abstractmethod
    def __call__(self, X: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def steps(self) -> Recipe:
        """The same, as a device has to do it."""


@dataclass(frozen=True, eq=False)
class Beside:
    """The results of several classical steps on the same rows, side by side."""

    steps: Recipe

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.hstack([step(X) for step in self.steps])


@dataclass(frozen=True, eq=False)
class Append:
    """The columns, and then these constants."""

    values: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.hstack([X, np.tile(self.values, (len(X), 1))])


@dataclass(frozen=True)
class Scale:
    factor: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.factor * X


@dataclass(frozen=True)
class AtLeast:
    floor: float = 0.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.maximum(X, self.floor)


@dataclass(frozen=True)
class ClassScores:
    """From the log-odds of one event, or of each class against the rest, to log-probabilities up to a constant."""

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.hstack([np.zeros_like(X), X]) if X.shape[1] == 1 else log_expit(X)


def in_blocks(n_columns: int, size: int) -> np.ndarray:
    """The `reads` of a circuit that takes the columns in order, `size` at a time."""
    return np.arange(n_columns).reshape(-1, size)


def follow(steps: Iterable[Callable[[np.ndarray], np.ndarray]], X: np.ndarray, meter: Meter = exactly) -> np.ndarray:
    for step in steps:
        X = step(X, meter) if isinstance(step, Circuits) else step(X)
    return X
