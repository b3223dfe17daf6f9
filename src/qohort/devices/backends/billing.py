"""The seconds that IBM will bill for a job, by the formula of its guide "Workload usage", rounded up throughout."""

import math
from collections.abc import Sequence

from qohort.devices.jobs import Job

_SECONDS_A_LOAD = 2  # IBM splits a large job, and each part is loaded on its own
_CIRCUITS_A_LOAD = 300  # IBM does not say where it splits; this is its devices' `max_experiments`
_SECONDS_A_SHOT = 350e-6  # the pause between shots, and a typical circuit
_SECONDS_A_GATE = 2e-6  # on top, for each two-qubit gate: the slowest, done once and three times, averages less
_FEWEST_SHOTS_A_TWIRL, _MOST_TWIRLS = 64, 32

# The noise learner's defaults: 32 twirls in 9 bases at 6 depths, which average 18 gates.
_LEARNING_CIRCUITS, _LEARNING_SHOTS, _LEARNING_GATES = 32 * 9 * 6, 128, 18


def job_seconds(job: Job, shots: int, copies: int) -> int:
    gates = max(len(piece.run.circuit.coupled_pairs) for piece in job.pieces)
    return _seconds(*executions(job, shots, copies), gates)


def executions(job: Job, shots: int, copies: int) -> tuple[int, int]:
    """The circuits that the device runs, and the shots of each. Twirling makes many circuits of one."""
    if job.mitigation == "none":
        return job.size, shots
    shots_a_twirl = _FEWEST_SHOTS_A_TWIRL
    if job.mitigation != "pec":
        shots_a_twirl = max(shots_a_twirl, math.ceil(shots / _MOST_TWIRLS))
    with_calibration = job.size * copies + 1
    return with_calibration * math.ceil(shots / shots_a_twirl), shots_a_twirl


def learning_seconds(jobs: Sequence[Job]) -> int:
    """For a round with error cancellation. Each two-qubit gate of each shape of circuit counts as a layer to learn."""
    shapes = {piece.run.circuit.coupled_pairs for job in jobs if job.mitigation == "pec" for piece in job.pieces}
    return sum(map(len, shapes)) * _seconds(_LEARNING_CIRCUITS, _LEARNING_SHOTS, _LEARNING_GATES)


def _seconds(circuits: int, shots: int, gates: int) -> int:
    loading = _SECONDS_A_LOAD * math.ceil(circuits / _CIRCUITS_A_LOAD)
    return loading + math.ceil(circuits * shots * (_SECONDS_A_SHOT + gates * _SECONDS_A_GATE))
