"""Models with scikit-learn's interface, one a file."""
