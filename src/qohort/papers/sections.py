"""What a write-up is made of. All of it but the pictures goes into `results.json`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qohort.report.reproduction import Picture

TITLES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "precision": "Precision",
    "sensitivity": "Recall",
    "specificity": "Specificity",
    "f1": "F1",
    "auroc": "AUROC",
    "aucpr": "AUCPR",
}


def spread(values: ArrayLike) -> dict[str, float]:
    """The mean over seeds, their range and their standard deviation."""
    found = np.asarray(values, float)
    deviation = found.std(ddof=1) if len(found) > 1 else np.nan
    return {"estimate": found.mean(), "low": found.min(), "high": found.max(), "sd": deviation}


def commonest(values: Iterable[str]) -> str:
    counts = Counter(values)
    value, count = counts.most_common(1)[0]
    return f"{value} ({count / counts.total():.0%})"


def side_by_side(published: Any, published_protocol: Any, leak_free: Any = None) -> dict[str, Any]:
    return {"published": published, "published_protocol": published_protocol, "leak_free": leak_free}


@dataclass(frozen=True)
class Measured:
    """One model's figures from all three sources."""

    published: Mapping[str, Any]
    by_seed: Sequence[Mapping[str, Any]]
    study: Mapping[str, Any] | None = None

    def over_seeds(self, metric: str) -> list:
        return [result[metric] for result in self.by_seed]

    def compared(self, metric: str) -> dict[str, Any]:
        ours = spread(self.over_seeds(metric)) if self.by_seed else None
        return side_by_side(self.published.get(metric), ours, (self.study or {}).get(metric))

    def row(self, *metrics: str) -> dict[str, dict]:
        return {TITLES[metric]: self.compared(metric) for metric in metrics}


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    rows: Mapping[str, Mapping[str, Any]]
    """By heading and then by column: text, a number, an estimate with its range, or three of those side by side."""
    digits: int = 3
    folded: bool = False
    """Whether the reader has to open it."""


@dataclass(frozen=True)
class Section:
    title: str
    claims: list[dict]
    tables: list[Table]
    pictures: list[Picture] = field(default_factory=list)
