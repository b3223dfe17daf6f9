"""From relative hazards to risks over time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import exprel

from qohort.errors import InputError
from qohort.outcomes.privacy import FEWEST_PATIENTS, PatientOfRow, are_enough, blended_quantiles, patients_in
from qohort.outcomes.survival import EVENT

MOST_KNOTS = 120
_HIGHEST_SCORE = 50.0


@dataclass(frozen=True, eq=False)
class Hazards:
    """Each cause's hazard at a score of 0, summed up to each of the `times` and constant between them."""

    times: np.ndarray
    """From 0 to the end of follow-up."""
    cumulative: np.ndarray
    """(causes, times)."""

    @property
    def end(self) -> float:
        return float(self.times[-1])

    def at(self, times: np.ndarray) -> np.ndarray:
        return np.array([np.interp(times, self.times, of_cause) for of_cause in self.cumulative])

    def incidence(self, scores: np.ndarray, times: ArrayLike, cause: int = EVENT) -> np.ndarray:
        """(rows, times). In each stretch of time, the causes share out those who leave it by their hazards."""
        wanted = self._checked(times)
        if cause not in range(1, len(self.cumulative) + 1):
            raise InputError(f"cause must be from 1 to {len(self.cumulative)}, not {cause!r}.")
        factors = np.exp(np.minimum(scores, _HIGHEST_SCORE))
        if len(self.cumulative) == 1:
            return -np.expm1(-factors * self.at(wanted))
        grid = np.union1d(self.times[self.times < wanted.max()], wanted)
        steps = np.diff(self.at(grid), prepend=0)
        of_all = factors @ steps
        free_before = np.exp(-np.c_[np.zeros(len(scores)), of_all[:, :-1].cumsum(axis=1)])
        of_cause = np.outer(factors[:, cause - 1], steps[cause - 1])
        return np.minimum((free_before * of_cause * exprel(-of_all)).cumsum(axis=1)[:, grid.searchsorted(wanted)], 1)

    def _checked(self, times: ArrayLike) -> np.ndarray:
        wanted = np.atleast_1d(np.asarray(times, float))
        if wanted.ndim != 1 or not len(wanted) or not (wanted >= 0).all():
            raise InputError("Risks need one or more times, none of them negative.")
        if wanted.max() > self.end:
            raise InputError(
                f"A time of {wanted.max():g} is past the follow-up of the model's training patients, which ends at "
                f"{self.end:g}. Check its unit, or choose an earlier one."
            )
        return wanted


def knots_in_time(happened: np.ndarray, times: np.ndarray, patients: PatientOfRow) -> np.ndarray:
    """Where hazards may change. None is one patient's time: follow-up ends where five patients still were."""
    end = blended_quantiles(times[:, None], patients, np.ones(1))[0, 0]
    if happened.sum() < FEWEST_PATIENTS:
        return np.unique([0, end])
    whose = None if patients is None else patients[happened]
    (blends,) = blended_quantiles(times[happened, None], whose)
    knots = np.unique(blends[np.linspace(0, len(blends) - 1, min(MOST_KNOTS, len(blends))).round().astype(int)])
    # Events that are found at a planned visit all come at once, and none just before it.
    at_knot = np.where(np.isin(times[happened], knots), knots.searchsorted(times[happened]), -1)
    just_before = knots[are_enough(patients_in(at_knot, len(knots), whose))] * (1 - 1e-9)
    return np.unique(np.r_[0, np.minimum(np.r_[knots, just_before], end), end])
