"""The quantum kernel."""

from qohort.models.kernel.classifier import QuantumKernelClassifier

__all__ = ["QuantumKernelClassifier"]
