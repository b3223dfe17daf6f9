"""The searched Hamiltonian of the inverse VQE."""

from qohort.models.hamiltonian_search.classifier import HamiltonianSearchClassifier

__all__ = ["HamiltonianSearchClassifier"]
