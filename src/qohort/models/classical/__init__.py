"""The classical baselines."""

from qohort.models.classical.model import ClassicalClassifier, ClassicalRegressor, ClassicalSurvival

__all__ = ["ClassicalClassifier", "ClassicalRegressor", "ClassicalSurvival"]
