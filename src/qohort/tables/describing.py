"""What every output says of its cohort."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from qohort.tables.cohort import Cohort


def table_hash(cohort: Cohort) -> str:
    """Of the table as it was read, so it is the same however the file was saved."""
    digest = hashlib.sha256(repr((list(cohort.features), cohort.labels)).encode())
    for part in (pd.util.hash_pandas_object(cohort.features, index=False), cohort.outcome, cohort.groups):
        digest.update(b"" if part is None else np.asarray(part).astype("<u8").tobytes())
    return digest.hexdigest()


def class_counts(labels: np.ndarray, names: tuple[str, ...]) -> dict[str, Any]:
    """Of more than two outcomes, the events are the rows of the rarest."""
    sizes = np.bincount(labels, minlength=len(names))
    events = sizes[1] if len(names) == 2 else sizes.min()
    return {"rows": len(labels), "events": events, "classes": dict(zip(names, sizes, strict=True))}


def outcome_summary(target: str, labels: tuple[str, ...], outcome: np.ndarray) -> dict[str, Any]:
    positive = labels[1] if len(labels) == 2 else None
    return {"target": target, "labels": labels, "positive": positive, **class_counts(outcome, labels)}
