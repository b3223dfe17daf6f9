"""QHF-CS: a quantum convolutional network after a cuckoo search."""

from qohort.papers.qhf_cs.runs import experiments
from qohort.papers.qhf_cs.tables import write_up

__all__ = ["experiments", "write_up"]
