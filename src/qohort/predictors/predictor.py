"""Everything between a table of patients and their risks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from qohort.features.encoding import Encoding
from qohort.tables import Schema


def decide(probabilities: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """The class furthest above its threshold, by ratio. Of two classes: is the risk at least its threshold?"""
    if probabilities.shape[1] == 2:
        return (probabilities[:, 1] >= thresholds[..., 1]).astype(int)
    return (probabilities / thresholds).argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Predictor:
    name: str
    schema: Schema
    encoding: Encoding
    estimator: Any
    """Fitted to the encoded table, with labels from 0 up."""
    thresholds: np.ndarray
    """One for each class; see `decide`."""

    def probabilities(self, features: pd.DataFrame) -> np.ndarray:
        """For a table that was read by `schema`, (rows, classes)."""
        return self.estimator.predict_proba(self.encoding.frame(features))
