"""Searches: for the features that predict best, and for the Hamiltonian that describes each patient."""
