"""A fitted model with its whole preparation, and the file that it is saved in."""
