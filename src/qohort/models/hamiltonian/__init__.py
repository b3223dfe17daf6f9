"""The learned Hamiltonian."""

from qohort.models.hamiltonian.model import HamiltonianClassifier, HamiltonianRegressor, HamiltonianSurvival

__all__ = ["HamiltonianClassifier", "HamiltonianRegressor", "HamiltonianSurvival"]
