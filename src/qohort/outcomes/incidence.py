"""How many have had an event by each time, under censoring (Aalen and Johansen, 1978).

Without a competing event this is one minus Kaplan and Meier's estimate.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

_MOST_CELLS = 1 << 20


@dataclass(frozen=True, eq=False)
class LifeTable:
    """For each group, how many rows ended at each of the `times`: (groups, times). Censoring follows a tied event."""

    times: np.ndarray
    censored: np.ndarray
    events: np.ndarray
    competing: np.ndarray

    @classmethod
    def of(cls, causes: np.ndarray, times: np.ndarray, groups: np.ndarray | int = 0, n_groups: int = 1) -> Self:
        """Cause 0 is censoring and 1 the event. With very many groups and times, neighbouring times are merged."""
        distinct, places = np.unique(times, return_inverse=True)
        step = 1 + (n_groups > 1) * n_groups * len(distinct) // _MOST_CELLS
        merged = distinct[::-1][::step][::-1]
        places = len(merged) - 1 - (len(distinct) - 1 - places) // step
        cells = (np.minimum(causes, 2) * n_groups + groups) * len(merged) + places
        counts = np.bincount(cells, minlength=3 * n_groups * len(merged))
        return cls(merged, *counts.reshape(3, n_groups, len(merged)))

    @classmethod
    def until(
        cls, horizon: float, causes: np.ndarray, times: np.ndarray, groups: np.ndarray | int = 0, n_groups: int = 1
    ) -> Self:
        """With all follow-up cut off at the horizon."""
        return cls.of(np.where(times <= horizon, causes, 0), np.minimum(times, horizon), groups, n_groups)

    def and_above(self) -> "LifeTable":
        """Each group together with all later ones."""
        counts = (self.censored, self.events, self.competing)
        return LifeTable(self.times, *(_from_the_end(count.T).T for count in counts))

    @cached_property
    def at_risk(self) -> np.ndarray:
        return _from_the_end(self.censored + self.events + self.competing)

    def _hazard(self, endings: np.ndarray) -> np.ndarray:
        return endings / np.maximum(self.at_risk, 1)

    @cached_property
    def free_before(self) -> np.ndarray:
        """The chance of having had no event of any cause, just before each time."""
        return _product_before(1 - self._hazard(self.events + self.competing))

    @cached_property
    def incidence(self) -> np.ndarray:
        return np.cumsum(self.free_before * self._hazard(self.events), axis=1)

    @property
    def followed_before(self) -> np.ndarray:
        """The chance of not having been censored, just before each time."""
        remaining = self.at_risk - self.events - self.competing
        return _product_before(1 - self.censored / np.maximum(remaining, 1))

    @cached_property
    def influence(self) -> np.ndarray:
        """On the last incidence, of a row that ends by censoring, the event or a competitor: (3, groups, times)."""
        staying = 1 - self._hazard(self.events + self.competing)
        still_to_come = (self.incidence[:, -1:] - self.incidence) / np.where(staying > 0, staying, 1)
        of_event = (self.free_before - still_to_come) / np.maximum(self.at_risk, 1)
        of_competitor = -still_to_come / np.maximum(self.at_risk, 1)
        expected = of_event * self._hazard(self.events) + of_competitor * self._hazard(self.competing)
        return np.array([np.zeros_like(expected), of_event, of_competitor]) - expected.cumsum(axis=1)

    @property
    def variance(self) -> np.ndarray:
        """Of each group's last incidence. Without a competing event it is Greenwood's."""
        return (np.array([self.censored, self.events, self.competing]) * self.influence**2).sum(axis=(0, 2))


def _from_the_end(counts: np.ndarray) -> np.ndarray:
    return counts[:, ::-1].cumsum(axis=1)[:, ::-1]


def _product_before(factors: np.ndarray) -> np.ndarray:
    return np.c_[np.ones(len(factors)), factors[:, :-1].cumprod(axis=1)]


def incidence_by(horizon: float, causes: np.ndarray, times: np.ndarray) -> float:
    return float(LifeTable.until(horizon, causes, times).incidence[0, -1]) if len(times) else np.nan
