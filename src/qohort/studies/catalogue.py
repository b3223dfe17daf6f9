"""The models that a study runs by name, for each kind of outcome."""

from collections.abc import Mapping
from typing import Any

from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qohort.models.classical import ClassicalClassifier, ClassicalRegressor, ClassicalSurvival
from qohort.models.hamiltonian import HamiltonianClassifier, HamiltonianRegressor, HamiltonianSurvival
from qohort.models.hamiltonian_search import HamiltonianSearchClassifier
from qohort.models.kernel import QuantumKernelClassifier, QuantumKernelRegressor, QuantumKernelSurvival
from qohort.models.multi_vqc import MultiVQCClassifier, MultiVQCRegressor, MultiVQCSurvival
from qohort.models.qcnn import QCNNS
from qohort.models.specification import ModelSpec
from qohort.selection.selecting import SelectingClassifier, SelectingRegressor, SelectingSurvival
from qohort.selection.selector import SwarmSelector, quick_qcnn
from qohort.studies.declaring import without_entanglement

# The colours are Okabe and Ito's, and for the classical families also from Paul Tol's muted scheme. No twelve are all
# distinct to the colour-blind, so lines and markers tell the kinds apart too.
_QUANTUM = {
    "multi-vqc": ("Multi-VQC", "#0072b2"),
    "qcnn": ("QCNN after cuckoo search", "#e69f00"),
    "hamiltonian": ("learned Hamiltonian", "#d55e00"),
    "kernel": ("quantum kernel", "#009e73"),
    "hamiltonian-search": ("Hamiltonian search", "#cc79a7"),
}


def _selecting_qcnn(selecting: Any, kind: str) -> Any:
    """About a second a fold. Six features, not the paper's four, which leave out too much of most tables."""
    search = SwarmSelector(quick_qcnn(kind=kind), "cuckoo", 6, max_features=12, max_subsets=100, n_jobs=1)
    return selecting(search, QCNNS[kind]())


def _catalogue(classical: Any, quantum: Mapping[str, Any]) -> dict[str, ModelSpec]:
    specs = {}
    for name, estimator in quantum.items():
        title, colour = _QUANTUM[name]
        twin = without_entanglement(estimator)
        specs[name] = ModelSpec(name, estimator, "quantum", title=title, twin=twin, colour=colour, line="solid")
    for name, own in classical._families.items():
        specs[name] = ModelSpec(name, classical(name), "classical", title=own.title, colour=own.colour, line=own.line)
    return specs


CATALOGUES = {
    "classes": _catalogue(
        ClassicalClassifier,
        {
            "multi-vqc": MultiVQCClassifier(),
            "qcnn": _selecting_qcnn(SelectingClassifier, "classes"),
            "hamiltonian": HamiltonianClassifier(),
            "kernel": QuantumKernelClassifier(),
            "hamiltonian-search": HamiltonianSearchClassifier(),
        },
    ),
    "survival": _catalogue(
        ClassicalSurvival,
        {
            "multi-vqc": MultiVQCSurvival(),
            "qcnn": _selecting_qcnn(SelectingSurvival, "survival"),
            "hamiltonian": HamiltonianSurvival(),
            "kernel": QuantumKernelSurvival(),
        },
    ),
    "continuous": _catalogue(
        ClassicalRegressor,
        {
            "multi-vqc": MultiVQCRegressor(),
            "qcnn": _selecting_qcnn(SelectingRegressor, "continuous"),
            "hamiltonian": HamiltonianRegressor(),
            "kernel": QuantumKernelRegressor(),
        },
    ),
}
ON_REQUEST = ("cox-unpenalised",)

REGRESSIONS = {"classes": "logistic", "survival": "cox", "continuous": "linear"}
"""The other two take the place of the first."""

BASELINE = ModelSpec("baseline", None, title="the existing score", colour="#cc6677")
"""Its column alone is given to the outcome's regression."""

PROBES = {
    "classes": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000, tol=1e-3)),
    "survival": ClassicalSurvival("cox"),
    "continuous": make_pipeline(StandardScaler(), Ridge()),
}
"""Fitted with and without each suspect, to show what that would have added. They cost next to nothing."""
