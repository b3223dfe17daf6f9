"""The quantum kernel."""

from qohort.models.kernel.model import QuantumKernelClassifier, QuantumKernelRegressor, QuantumKernelSurvival

__all__ = ["QuantumKernelClassifier", "QuantumKernelRegressor", "QuantumKernelSurvival"]
