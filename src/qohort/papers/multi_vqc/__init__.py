"""Multi-VQC: variational circuits in series."""

from qohort.papers.multi_vqc.runs import experiments
from qohort.papers.multi_vqc.tables import write_up

__all__ = ["experiments", "write_up"]
