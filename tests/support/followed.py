"""Synthetic patients with follow-up, or with a length of stay, whose true risks and means are known."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from qohort import events_and_times

HORIZON = 2.0
SHAPE = 1.4  # of the Weibull hazards, which both causes share


class Followed(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    rates: np.ndarray
    """(rows, 2): of the event and of the competing one."""

    def risk(self, time=HORIZON):
        total = self.rates.sum(axis=1)
        return self.rates[:, 0] / total * -np.expm1(-total * time**SHAPE)

    @property
    def table(self):
        status = np.array(["alive", "relapse", "died"])[self.y["event"].astype(int)]
        return self.X.assign(years=self.y["time"], status=status)


def _predictors(n_rows, rng):
    return pd.DataFrame(
        {
            "age": rng.normal(62, 11, n_rows).round(),
            "marker": rng.lognormal(0, 0.6, n_rows).round(3),
            "weight": rng.normal(80, 12, n_rows).round(1),
            "smoker": rng.integers(2, size=n_rows),
        }
    )


def cohort(n_rows, seed=0, competing=False, censored=True):
    """About 60% are censored, with or without the competing event."""
    rng = np.random.default_rng(seed)
    X = _predictors(n_rows, rng)
    age = (X.age.to_numpy() - 62) / 11
    of_event = 0.13 * np.exp(0.6 * age + np.log(X.marker.to_numpy()) + 0.5 * X.smoker.to_numpy())
    rates = np.c_[of_event, competing * 0.07 * np.exp(0.8 * age)]
    ends = (rng.exponential(size=n_rows) / rates.sum(axis=1)) ** (1 / SHAPE)
    causes = 1 + (rng.random(n_rows) * rates.sum(axis=1) > of_event)
    left = rng.uniform(0, 3.3 if competing else 4.3, n_rows) if censored else np.inf
    return Followed(X, events_and_times(np.where(ends <= left, causes, 0), np.minimum(ends, left)), rates)


def stays(n_rows, seed=0):
    """Skewed, with errors that grow with the mean. Also gives the true mean."""
    rng = np.random.default_rng(seed)
    X = _predictors(n_rows, rng)
    mean = 6 * np.exp(0.025 * (X.age - 62) + 0.4 * np.log(X.marker) + 0.3 * X.smoker).to_numpy()
    return X, (mean * rng.gamma(6, 1 / 6, n_rows)).round(1), mean
