"""A model's predictions as the table that users get."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from qohort.devices.device import DeviceRun
from qohort.outcomes.outcome import Outcome
from qohort.outcomes.survival import TimeToEvent
from qohort.statistics.classes.metrics import decide
from qohort.statistics.continuous.prediction_intervals import ends
from qohort.statistics.kinds import ASSESSMENTS
from qohort.tables import Finding, Patients
from qohort.tables.files.raw import unique_names
from qohort.tables.files.source import Source
from qohort.words import count, measured


@dataclass(frozen=True, eq=False)
class Predictions:
    patients: Patients
    kind: Outcome
    """Of no rows. That of a time to event has the horizon of these risks."""
    labels: Sequence[str]
    values: np.ndarray
    """As `Outcome.predict` gives them."""
    thresholds: np.ndarray | None
    """None at another horizon than the one that they were set for."""
    outside: pd.DataFrame
    """Which values are outside the training range."""
    rescaled: dict[str, float]
    """The columns that seem to be in another unit, with the size of their values against those of training."""
    measured: DeviceRun | None = None
    """None where the circuits ran exactly."""

    @property
    def findings(self) -> list[Finding]:
        """What reading the table met, and the columns with values that the model never saw the like of."""
        messages = {
            name: f"{name!r} is outside the training range in {count(rows, 'row')}, "
            f"whose {self._word}s are not to be trusted. Check its unit."
            for name, rows in self.outside.sum().items()
            if rows
        }
        for name, factor in self.rescaled.items():
            size = f"{max(factor, 1 / factor):,.1f} times as {'large' if factor > 1 else 'small'}"
            messages[name] = (
                f"{name!r} is {size} as in training. Check its unit: in another, every {self._word} is wrong."
            )
        unlike = [Finding("out of range", name, message) for name, message in messages.items()]
        skipped = [note for note in self.patients.notes if note.kind == "skipped"]
        return [*skipped, *self.patients.findings, *unlike]

    @property
    def _word(self) -> str:
        return ASSESSMENTS[self.kind.kind].sentences.prediction

    def table_for(self, source: Source) -> pd.DataFrame:
        """With a DataFrame's own index."""
        return self.table().set_axis(source.index) if isinstance(source, pd.DataFrame) else self.table()

    def table(self) -> pd.DataFrame:
        patients = self.patients
        own = self._observed() | (self._risks() if self.labels else self._measurements())
        unlike = self.outside.assign(**{name: patients.features[name].notna() for name in self.rescaled})
        own |= {"out_of_range": _marked(unlike), "imputed": _marked(patients.features.isna())}

        names = unique_names([*own, *patients.identifiers])[len(own) :]
        identifiers = dict(patients.identifiers.set_axis(names, axis=1).items())
        return pd.DataFrame({"row": patients.rows} | identifiers | own, copy=False)

    def _observed(self) -> dict[str, Any]:
        match outcome := self.patients.outcome:
            case None:
                return {}
            case TimeToEvent():
                return {"outcome": _named(outcome.names, outcome.causes), "time": outcome.times}
        return {"outcome": _named(self.labels, outcome.y) if self.labels else outcome.y}

    def _beside_exact(self, name: str, columns: np.ndarray | int) -> dict[str, Any]:
        """One column of each row's values, and from a device its error and exact value."""
        arrays: dict[str, np.ndarray | None] = {name: self.values}
        if self.measured:
            arrays |= {"sampling_error": self.measured.errors, f"exact_{name}": self.measured.exact}
        return {title: a[np.arange(len(a)), columns] for title, a in arrays.items() if a is not None}

    def _measurements(self) -> dict[str, Any]:
        assert self.thresholds is not None
        low, high = ends(self.values[:, 0], self.thresholds)
        return self._beside_exact("prediction", 0) | {"prediction_low": low, "prediction_high": high}

    def _risks(self) -> dict[str, Any]:
        if self.thresholds is not None and len(self.labels) > 2:
            called = decide(self.values, self.thresholds)
            of_classes = {f"risk_{label}": self.values[:, k] for k, label in enumerate(self.labels)}
            return self._beside_exact("risk", called) | {"prediction": _named(self.labels, called)} | of_classes
        columns = self._beside_exact("risk", 1)
        if self.thresholds is not None:
            columns["prediction"] = _named(self.labels, decide(self.values, self.thresholds))
        columns["positive"] = _named(self.labels, np.ones(len(self.values), int))
        return columns | {"horizon": self.kind.horizon} if isinstance(self.kind, TimeToEvent) else columns


def _named(labels: Sequence[str], classes: np.ndarray) -> pd.api.extensions.ExtensionArray:
    return pd.array(labels, dtype="str").take(classes)


def _marked(marks: pd.DataFrame) -> pd.api.extensions.ExtensionArray:
    """For each row, the names of its marked columns. Each pattern of marks is spelled out once."""
    marks = marks.loc[:, marks.any()]
    pattern = np.zeros(len(marks), int)
    for name in marks:
        pattern = pd.factorize(2 * pattern + marks[name].to_numpy())[0]
    names = marks.columns.to_numpy()
    examples = marks.to_numpy(bool)[np.unique(pattern, return_index=True)[1]]
    return pd.array(["; ".join(names[row]) for row in examples], dtype="str").take(pattern)


def headline_table(table: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    """How many rows got each prediction, and their mean risk. Where nothing is decided, the mean of them all."""
    if "prediction_low" in table:
        return ["Rows", "Mean prediction"], [[f"{len(table):,}", measured(table["prediction"].mean())]]
    if "prediction" not in table:
        return ["Horizon", "Rows", "Mean risk"], [
            [f"{table['horizon'].iloc[0]:g}", f"{len(table):,}", f"{table['risk'].mean():.3f}"]
        ]
    risks = table.groupby("prediction")["risk"]
    rows = [[str(label), f"{len(risk):,}", f"{risk.mean():.3f}"] for label, risk in risks]
    return ["Prediction", "Rows", "Mean risk"], rows
