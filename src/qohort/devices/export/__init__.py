"""A fitted model for other software: OpenQASM 3 with its classical steps, and Qiskit and PennyLane objects."""
