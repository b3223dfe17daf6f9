"""A cohort's outcome, in the keys that a study's `results.json` uses."""

from typing import Any

import numpy as np

from qohort.studies.summary import _counts


def outcome_summary(target: str, labels: tuple[str, ...], outcome: np.ndarray) -> dict[str, Any]:
    positive = labels[1] if len(labels) == 2 else None
    return {"target": target, "labels": labels, "positive": positive, **_counts(outcome, labels)}
