"""Compares models on the same folds, with everything that learns kept inside them."""
