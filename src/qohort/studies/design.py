"""All that is settled before the first model is fitted: the rows, the folds, the models and the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from qohort.devices.device import Device
from qohort.errors import InputError
from qohort.studies.catalogue import BASELINE, Entry
from qohort.studies.splitting import outer_folds
from qohort.studies.thresholds import ThresholdRule
from qohort.tables import Cohort


@dataclass(frozen=True, eq=False)
class Rows:
    features: pd.DataFrame
    labels: np.ndarray
    groups: np.ndarray | None
    numbers: np.ndarray
    """Each row's position in the cohort."""

    def __getitem__(self, chosen: np.ndarray) -> "Rows":
        groups = None if self.groups is None else self.groups[chosen]
        return Rows(self.features.iloc[chosen], self.labels[chosen], groups, self.numbers[chosen])

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class Method:
    folds: int = 5
    repeats: int = 3
    seed: int = 0
    threshold: ThresholdRule = field(default_factory=ThresholdRule)
    permutations: int = 0
    twins: bool = True
    baseline: str | None = None
    """The column of an existing score."""
    holdout: str | None = None
    """Which rows are the final test, in words."""

    def __post_init__(self) -> None:
        for name, least in {"folds": 2, "repeats": 1, "seed": 0, "permutations": 0}.items():
            if not isinstance(value := getattr(self, name), int | np.integer) or value < least:
                raise InputError(f"--{name} takes a whole number from {least} up, not {value!r}.")
            object.__setattr__(self, name, int(value))


@dataclass(frozen=True, eq=False)
class Design:
    development: Rows
    """The rows that are cross-validated, and that the final models are fitted to."""
    final_test: Rows | None
    folds: np.ndarray
    """The fold of each development row in each repeat."""
    columns: tuple[str, ...]
    """What the models may use."""
    entries: Mapping[str, Entry]
    method: Method
    device: Device | None = None
    """The simulated backend that quantum models are also tried on."""

    @property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1

    def columns_of(self, name: str) -> list[str]:
        return [str(self.method.baseline)] if name == BASELINE.name else list(self.columns)


def design_study(
    cohort: Cohort, columns: tuple[str, ...], entries: list[Entry], method: Method, device: Device | None
) -> Design:
    if len(cohort.labels) > 2 and method.threshold.kind != "balanced":
        raise InputError("With more than two outcomes, --threshold must be balanced. --positive merges them.")
    rows = Rows(cohort.features, cohort.outcome, cohort.groups, np.arange(len(cohort.outcome)))
    final_test = None
    if (held := cohort.held) is not None:
        final_test = rows[held]
        if len(np.unique(final_test.labels)) < len(cohort.labels):
            raise InputError(f"The rows where {method.holdout} lack an outcome. Choose another --holdout.")
        # A patient who is in the final test must not be trained on through other rows.
        rows = rows[~(held if rows.groups is None else np.isin(rows.groups, rows.groups[held]))]
    folds = outer_folds(rows.labels, cohort.labels, rows.groups, method.folds, method.repeats, method.seed)
    twins = [entry.twin() for entry in entries if entry.entangles and method.twins]
    everything = entries + twins + [BASELINE] * (method.baseline is not None)
    return Design(rows, final_test, folds, columns, {entry.name: entry for entry in everything}, method, device)
