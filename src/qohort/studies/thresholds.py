"""The stated rule that turns a risk into a decision."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qohort.errors import InputError

_UPPER_LIMITS = {"risk": 1.0, "cost": math.inf, "sensitivity": 1.0}


@dataclass(frozen=True)
class ThresholdRule:
    kind: str = "balanced"
    value: float = math.nan

    @classmethod
    def parse(cls, rule: str | float) -> "ThresholdRule":
        kind, _, number = str(rule).lower().replace(" ", "").rpartition("=")
        if (kind, number) == ("", "balanced"):
            return cls()
        try:
            if 0 < float(number) < _UPPER_LIMITS[kind or "risk"]:
                return cls(kind or "risk", float(number))
        except (KeyError, ValueError):
            pass
        raise InputError(
            f"--threshold takes balanced, cost=4 (a miss costs 4 false alarms), sensitivity=0.9 "
            f"or a risk such as 0.2, not {rule!r}."
        )

    def __str__(self) -> str:
        return {
            "balanced": "each class's share of the training rows, which weighs the classes equally",
            "risk": f"a risk of {self.value:g}",
            "cost": f"the risk at which one missed event costs as much as {self.value:g} false alarms",
            "sensitivity": f"the highest risk with a sensitivity of at least {self.value:g} on inner folds",
        }[self.kind]

    def thresholds(self, labels: np.ndarray, held_out_risks: Callable[[], np.ndarray]) -> np.ndarray:
        """One for each class, from training rows. `held_out_risks` gives theirs from inner folds."""
        if self.kind == "balanced":
            return np.bincount(labels) / len(labels)
        risk = 1 / (1 + self.value) if self.kind == "cost" else self.value
        if self.kind == "sensitivity":
            of_events = np.sort(held_out_risks()[labels == 1])
            # A new event falls below the j-th of n earlier ones with probability j / (n + 1).
            risk = of_events[max(int((1 - self.value) * (len(of_events) + 1) + 1e-9) - 1, 0)]
        risk = min(risk, 1 - 1e-9)
        return np.array([1 - risk, risk])
