"""The simulator: any circuit, many rows at once, with gradients and a compiled training loop."""

from qohort.engine.memory import TooWideError
from qohort.engine.network import Dense, Dropout, Measure, Network, Relu, Rescale
from qohort.engine.simulation import Gradients, differentiate, evaluate, expectations, gradients, states

__all__ = [
    "Dense", "Dropout", "Gradients", "Measure", "Network", "Relu", "Rescale", "TooWideError", "differentiate",
    "evaluate", "expectations", "gradients", "states",
]  # fmt: skip
