"""What a model with circuits declares."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from qohort.circuits import Circuit
from qohort.models.base import Account, Model
from qohort.models.recipe import Recipe, follow


class QuantumModel(Model):
    """Predictions, shots, devices and export all follow from its recipe."""

    entangle: bool
    """False gives its twin."""

    @property
    @abstractmethod
    def circuits_(self) -> tuple[Circuit, ...]: ...

    @abstractmethod
    def _recipe(self) -> Recipe:
        """From features to scores."""

    @abstractmethod
    def _caption(self) -> str:
        """How the circuits give the score, for a reader of the report."""

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return follow(self._recipe(), X)

    def _account(self) -> Account:
        return replace(super()._account(), circuits=self.circuits_, caption=self._caption())
