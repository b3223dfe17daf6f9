"""Which columns go into the patient state, and at which angles."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from qohort.features.jumps import Jump
from qohort.features.scaling import Warp, min_max, ranks
from qohort.outcomes.privacy import PatientOfRow
from qohort.outcomes.sampling import of_each_stratum

AngleEncoding = Literal["one-to-one", "full-turn"]

_ROWS_PER_CLASS = 2000


def patient_angles(
    X: np.ndarray, encoding: AngleEncoding = "one-to-one", patients: PatientOfRow = None, jumps: Sequence[Jump] = ()
) -> Warp:
    """Columns to θ1, φ1, θ2, φ2 and so on.

    "full-turn" is the published min-max onto 0..2π, which gives a column's two ends the same state.
    "one-to-one" keeps θ in 0..π, and φ in −π/3..π/3, away from the poles at which θ has no effect.
    """
    if encoding == "full-turn":
        return min_max(X).onto(0, 2 * np.pi)
    is_phi = np.arange(X.shape[1]) % 2 == 1
    return ranks(X, patients).stretched(jumps).onto(np.where(is_phi, -np.pi / 3, 0), np.where(is_phi, np.pi / 3, np.pi))


def choose_columns(X: np.ndarray, labels: np.ndarray, n_angles: int, rng: np.random.Generator) -> np.ndarray:
    """A column for each angle. Each in turn is the one that explains most of what the earlier ones left.

    The first choices go to the φ angles, because <X> = sin φ reads those with no other column mixed in.
    """
    classes = np.unique(labels)
    rows = of_each_stratum(_ROWS_PER_CLASS, labels, rng)
    sample = X[rows]
    unexplained = ranks(sample).standardised(sample)(sample)
    members = labels[rows] == classes[:, None]
    members = members / np.sqrt(members.sum(axis=1, keepdims=True))
    chosen: list[int] = []
    for _ in range(min(n_angles, X.shape[1])):
        sizes = np.einsum("ij,ij->j", unexplained, unexplained) + 1e-9
        gains = np.square(members @ unexplained).sum(axis=0) / sizes
        gains[chosen] = -1
        best = int(gains.argmax())
        chosen.append(best)
        unexplained -= np.outer(unexplained[:, best], unexplained[:, best] @ unexplained / sizes[best])
    columns = np.empty(len(chosen), int)
    columns[1::2], columns[::2] = np.split(chosen, [len(chosen) // 2])
    return columns
