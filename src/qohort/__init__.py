"""Quantum machine learning on clinical tables, compared honestly with classical models."""
