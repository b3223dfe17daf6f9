"""Quantum machine learning on clinical tables."""
