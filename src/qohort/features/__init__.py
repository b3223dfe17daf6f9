"""Transformations of a table's columns, learned from training rows."""
