"""The models that a study runs by name."""

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qohort.models.classical import ClassicalClassifier
from qohort.models.classical.families import FAMILIES
from qohort.models.hamiltonian import HamiltonianClassifier
from qohort.models.hamiltonian_search import HamiltonianSearchClassifier
from qohort.models.kernel import QuantumKernelClassifier
from qohort.models.multi_vqc import MultiVQCClassifier
from qohort.models.qcnn import QCNNClassifier
from qohort.models.specification import ModelSpec
from qohort.selection.selecting import SelectingClassifier
from qohort.selection.selector import SwarmSelector, quick_qcnn
from qohort.studies.declaring import without_entanglement


def _quantum(name: str, title: str, colour: str, estimator: object) -> ModelSpec:
    twin = without_entanglement(estimator)
    return ModelSpec(name, estimator, "quantum", title=title, twin=twin, colour=colour, line="solid")


# About a second a fold. Six features, not the paper's four, which leave out too much of most tables.
_SEARCH = SwarmSelector(quick_qcnn(), "cuckoo", 6, max_features=12, max_subsets=100, n_jobs=1)

# The colours are Okabe and Ito's, and for the classical families also from Paul Tol's muted scheme. No twelve are all
# distinct to the colour-blind, so lines and markers tell the kinds apart too.
_QUANTUM = [
    _quantum("multi-vqc", "Multi-VQC", "#0072b2", MultiVQCClassifier()),
    _quantum("qcnn", "QCNN after cuckoo search", "#e69f00", SelectingClassifier(_SEARCH, QCNNClassifier())),
    _quantum("hamiltonian", "learned Hamiltonian", "#d55e00", HamiltonianClassifier()),
    _quantum("kernel", "quantum kernel", "#009e73", QuantumKernelClassifier()),
    _quantum("hamiltonian-search", "Hamiltonian search", "#cc79a7", HamiltonianSearchClassifier()),
]
_CLASSICAL = [
    ModelSpec(name, ClassicalClassifier(name), "classical", title=family.title, colour=family.colour, line=family.line)
    for name, family in FAMILIES.items()
]
CATALOGUE = {spec.name: spec for spec in _QUANTUM + _CLASSICAL}

BASELINE = ModelSpec("baseline", ClassicalClassifier("logistic"), title="the existing score", colour="#cc6677")
"""It is given the score's column alone."""

PROBE = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000, tol=1e-3))
"""Fitted with and without each suspect, to show what that would have added. It is untuned, to cost next to nothing."""
