"""How predictions of a measurement are assessed."""
