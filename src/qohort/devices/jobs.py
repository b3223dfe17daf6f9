"""Packs each round of circuits into few jobs, and puts the rows back in order."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qohort.devices.cost import Budget, Cost
from qohort.devices.options import DeviceOptions
from qohort.devices.recipes import rounds_of
from qohort.devices.settings import Setting, combined, settings_of
from qohort.errors import InputError
from qohort.models.recipe import CircuitRun, Recipe, follow

ATTEMPTS = 3
DEFAULT_SHOTS = 4096
NOISE_FACTORS = (1, 3)
PEC_OVERHEAD = 10
_SHOTS_A_JOB = 9_000_000  # IBM allows 10 million, calibration included


class Piece(NamedTuple):
    """One parameterised circuit in one setting, with the rows of its inputs."""

    run: CircuitRun
    setting: Setting
    inputs: np.ndarray


class Job(NamedTuple):
    pieces: list[Piece]
    mitigation: str

    @property
    def size(self) -> int:
        return sum(len(piece.inputs) for piece in self.pieces)


Means = list[np.ndarray]
"""A job's result: for each piece the expectations of its setting's strings, (rows, strings)."""


class JobsFailedError(OSError):
    """A device gave no result for a job."""


class Runner(ABC):
    """Something that takes jobs."""

    is_local: bool
    """Whether it is known to compute on this machine."""

    def __init__(self, name: str, options: DeviceOptions) -> None:
        self.name, self.options = name, options
        self.shots: int | None = options.shots or DEFAULT_SHOTS
        self.mitigation = options.mitigation or "zne"
        self.budget = Budget(options.max_shots)

    @abstractmethod
    def results(self, jobs: Sequence[Job], finished_one: Callable[[], None]) -> list[Means]:
        """Of one round."""

    def scores(self, recipe: Recipe, rows: np.ndarray, finished_one: Callable[[], None]) -> np.ndarray:
        try:
            return follow(recipe, rows, JobMeter(self, finished_one))
        except (InputError, JobsFailedError):
            raise
        except Exception as error:  # each simulator and service has errors of its own
            raise JobsFailedError(f"The run on {self.name} failed ({error!r:.300}).") from error

    def jobs_for(self, runs: Sequence[CircuitRun], inputs: Callable[[CircuitRun], np.ndarray]) -> list[Job]:
        """IBM mitigates a whole job in one way, so circuits that need less go in jobs of their own."""
        pieces: dict[str, list[Piece]] = defaultdict(list)
        for run in runs:
            pieces[self._mitigation_of(run)] += (Piece(run, each, inputs(run)) for each in settings_of(run.observables))
        return [Job(part, way) for way, alike in pieces.items() for part in packed(alike, self._job_size(way))]

    def cost(self, recipe: Recipe, n_rows: int) -> Cost:
        def blank(run: CircuitRun) -> np.ndarray:
            return np.empty((n_rows * len(run.reads), 0))

        rounds = [self.jobs_for(runs, blank) for runs in rounds_of(recipe)]
        jobs = [job for each in rounds for job in each]
        circuits = sum(job.size * self.copies(job.mitigation) for job in jobs)
        return Cost(len(jobs), circuits, self.shots * circuits if self.shots else None, self.seconds(rounds))

    def seconds(self, rounds: list[list[Job]]) -> int | None:
        """The time that is billed, where that is known."""
        return None

    def copies(self, mitigation: str) -> int:
        """The most times that it runs each circuit."""
        return {"zne": len(NOISE_FACTORS), "pec": PEC_OVERHEAD}.get(mitigation, 1)

    def _mitigation_of(self, run: CircuitRun) -> str:
        """Extrapolation and cancellation act only on the noise of two-qubit gates."""
        return "readout" if self.mitigation in ("zne", "pec") and not run.circuit.coupled_pairs else self.mitigation

    def _job_size(self, mitigation: str) -> int:
        return max(1, min(self.options.job_size, _SHOTS_A_JOB // (self.shots or 1)) // self.copies(mitigation))


def packed(pieces: Sequence[Piece], size: int) -> list[list[Piece]]:
    """Parts of `size` rows in all, but for the last."""
    parts: list[list[Piece]] = []
    room = 0
    for run, setting, inputs in pieces:
        while len(inputs):
            if not room:
                parts.append([])
                room = size
            taken, inputs = inputs[:room], inputs[room:]
            parts[-1].append(Piece(run, setting, taken))
            room -= len(taken)
    return parts


def in_turn(result_of: Callable[[Job], Means], jobs: Sequence[Job], finished_one: Callable[[], None]) -> list[Means]:
    """For jobs that compute on this machine."""
    results = []
    for job in jobs:
        results.append(checked(job, result_of(job)))
        finished_one()
    return results


def checked(job: Job, result: Means) -> Means:
    if [values.shape for values in result] != [(len(piece.inputs), len(piece.setting.strings)) for piece in job.pieces]:
        raise ValueError("the results do not match the circuits in number")
    if not all(np.isfinite(values).all() for values in result):
        raise ValueError("some results are not finite")
    return [np.clip(values, -1, 1) for values in result]  # mitigation can overshoot what any state gives


@dataclass
class JobMeter:
    runner: Runner
    finished_one: Callable[[], None] = lambda: None

    def __call__(self, runs: Sequence[CircuitRun], X: np.ndarray) -> list[np.ndarray]:
        jobs = self.runner.jobs_for(runs, lambda run: run.inputs(X))
        means = defaultdict(list)
        for job, result in zip(jobs, self.runner.results(jobs, self.finished_one), strict=True):
            for piece, values in zip(job.pieces, result, strict=True):
                means[piece.run, piece.setting].append(values)
        return [combined(run, len(X), (np.vstack(means[run, s]) for s in settings_of(run.observables))) for run in runs]
