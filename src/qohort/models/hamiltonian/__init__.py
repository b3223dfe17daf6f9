"""The learned Hamiltonian."""

from qohort.models.hamiltonian.classifier import HamiltonianClassifier

__all__ = ["HamiltonianClassifier"]
