"""How predictions of a time to event are assessed."""
