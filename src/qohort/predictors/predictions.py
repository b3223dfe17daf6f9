"""A model's predictions as the table that users get."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qohort.devices.device import DeviceRun
from qohort.tables import Finding, Patients
from qohort.tables.files.raw import unique_names
from qohort.tables.files.source import Source
from qohort.words import count


@dataclass(frozen=True, eq=False)
class Predictions:
    patients: Patients
    labels: Sequence[str]
    probabilities: np.ndarray
    called: np.ndarray
    """The class predicted for each row."""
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
            name: f"{name!r} is outside the training range in {count(rows, 'row')}, whose risks are not to be trusted. "
            "Check its unit."
            for name, rows in self.outside.sum().items()
            if rows
        }
        for name, factor in self.rescaled.items():
            size = f"{max(factor, 1 / factor):,.1f} times as {'large' if factor > 1 else 'small'}"
            messages[name] = f"{name!r} is {size} as in training. Check its unit: in another, every risk is wrong."
        unlike = [Finding("out of range", name, message) for name, message in messages.items()]
        skipped = [note for note in self.patients.notes if note.kind == "skipped"]
        return [*skipped, *self.patients.findings, *unlike]

    def table_for(self, source: Source) -> pd.DataFrame:
        """With a DataFrame's own index."""
        return self.table().set_axis(source.index) if isinstance(source, pd.DataFrame) else self.table()

    def table(self) -> pd.DataFrame:
        patients = self.patients
        own = {} if patients.outcome is None else {"outcome": self._named(patients.outcome.y)}
        of_class = np.ones_like(self.called) if len(self.labels) == 2 else self.called
        risks: dict[str, np.ndarray | None] = {"risk": self.probabilities}
        if self.measured:
            risks |= {"sampling_error": self.measured.errors, "exact_risk": self.measured.exact}
        own |= {name: a[np.arange(len(a)), of_class] for name, a in risks.items() if a is not None}
        own["prediction"] = self._named(self.called)
        if len(self.labels) == 2:
            own["positive"] = self._named(of_class)
        else:
            own |= {f"risk_{label}": self.probabilities[:, k] for k, label in enumerate(self.labels)}
        unlike = self.outside.assign(**{name: patients.features[name].notna() for name in self.rescaled})
        own |= {"out_of_range": _marked(unlike), "imputed": _marked(patients.features.isna())}

        names = unique_names([*own, *patients.identifiers])[len(own) :]
        identifiers = dict(patients.identifiers.set_axis(names, axis=1).items())
        return pd.DataFrame({"row": patients.rows} | identifiers | own, copy=False)

    def _named(self, classes: np.ndarray) -> pd.api.extensions.ExtensionArray:
        return pd.array(self.labels, dtype="str").take(classes)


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
    """How many rows got each prediction, and their mean risk."""
    risks = table.groupby("prediction")["risk"]
    rows = [[str(label), f"{len(risk):,}", f"{risk.mean():.3f}"] for label, risk in risks]
    return ["Prediction", "Rows", "Mean risk"], rows
