"""Figures, intervals and tests. These know nothing of models or tables."""
