"""The classical baselines."""

from qohort.models.classical.classifier import ClassicalClassifier

__all__ = ["ClassicalClassifier"]
