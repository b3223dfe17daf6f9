"""The inverse VQE: a fixed patient state and a searched Hamiltonian."""

from qohort.papers.inverse_vqe.runs import experiments
from qohort.papers.inverse_vqe.tables import write_up

__all__ = ["experiments", "write_up"]
