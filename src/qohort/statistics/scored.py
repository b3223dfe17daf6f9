"""Held-out predictions beside what happened."""

from dataclasses import dataclass

import numpy as np

from qohort.outcomes.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Scored:
    outcome: Outcome
    predictions: np.ndarray
    """As `Outcome.predict` gives them."""
    thresholds: np.ndarray
    """For each row, those that were set without it. Of a measurement, the numbers of its prediction interval."""

    @classmethod
    def at(cls, outcome: Outcome, predictions: np.ndarray, thresholds: np.ndarray) -> "Scored":
        """With the same thresholds for every row."""
        return cls(outcome, predictions, np.broadcast_to(thresholds, (len(outcome), len(thresholds))))

    def __len__(self) -> int:
        return len(self.outcome)

    def __getitem__(self, rows: np.ndarray) -> "Scored":
        return Scored(self.outcome[rows], self.predictions[rows], self.thresholds[rows])


def mean_predictions(scored: Scored) -> dict[str, float]:
    """The mean risk of each stratum, by its label. A measurement has no risks."""
    if scored.outcome.n_predictions == 1:
        return {}
    means = np.average(scored.predictions, axis=0, weights=scored.outcome.weights)
    return dict(zip(scored.outcome.labels, means.tolist(), strict=True))
