"""The models that a study can run."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from sklearn.base import clone

from qohort.errors import InputError, suggestion
from qohort.models.classical import ClassicalClassifier
from qohort.models.hamiltonian import HamiltonianClassifier
from qohort.models.hamiltonian_search import HamiltonianSearchClassifier
from qohort.models.kernel import QuantumKernelClassifier
from qohort.models.multi_vqc import MultiVQCClassifier
from qohort.models.qcnn import QCNNClassifier
from qohort.selection.selecting import SelectingClassifier
from qohort.selection.selector import SwarmSelector, quick_qcnn

Kind = Literal["quantum", "classical", "own", "twin", "baseline"]
Models = str | Iterable[Any] | Mapping[str, Any] | None


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    title: str
    kind: Kind
    estimator: Any
    """Unfitted."""

    @property
    def entangles(self) -> bool:
        settings = self.estimator.get_params()
        return self.kind == "quantum" and any(settings[name] for name in settings if name.endswith("entangle"))

    def twin(self) -> "Entry":
        """The same model without its entangling gates."""
        switches = {name: False for name in self.estimator.get_params() if name.endswith("entangle")}
        estimator = clone(self.estimator).set_params(**switches)
        return replace(self, name=twin_name(self.name), kind="twin", estimator=estimator)


def twin_name(name: str) -> str:
    return f"{name} (no entanglement)"


def _classical(name: str, title: str) -> Entry:
    return Entry(name, title, "classical", ClassicalClassifier(name))


# About a second a fold. Six features, not the paper's four, which leave out too much of most tables.
_SEARCH = SwarmSelector(quick_qcnn(), "cuckoo", 6, max_features=12, max_subsets=100, n_jobs=1)
_ENTRIES = (
    Entry("multi-vqc", "Multi-VQC", "quantum", MultiVQCClassifier()),
    Entry("qcnn", "QCNN after cuckoo search", "quantum", SelectingClassifier(_SEARCH, QCNNClassifier())),
    Entry("hamiltonian", "learned Hamiltonian", "quantum", HamiltonianClassifier()),
    Entry("kernel", "quantum kernel", "quantum", QuantumKernelClassifier()),
    Entry("hamiltonian-search", "Hamiltonian search", "quantum", HamiltonianSearchClassifier()),
    _classical("logistic", "logistic regression"),
    _classical("spline", "logistic regression on splines"),
    _classical("tree", "decision tree"),
    _classical("forest", "random forest"),
    _classical("boosting", "gradient boosting"),
    _classical("svm", "support vector machine"),
    _classical("mlp", "neural network"),
)
CATALOGUE = {entry.name: entry for entry in _ENTRIES}
BASELINE = Entry("baseline", "the existing score", "baseline", ClassicalClassifier("logistic"))


def choose(models: Models) -> list[Entry]:
    """From names in the catalogue, estimators, (name, estimator) pairs, or a dict of estimators by name."""
    if isinstance(models, str) or hasattr(models, "fit"):
        models = models.split(",") if isinstance(models, str) else [models]
    wanted = CATALOGUE if models is None else models.items() if isinstance(models, Mapping) else models
    entries = list(dict.fromkeys(map(_entry, wanted)))
    names = [entry.name.casefold() for entry in entries]
    if not entries or len(set(names)) < len(names):
        raise InputError(f"--models needs at least one model, and a different name for each: {names}.")
    return entries


def _entry(model: Any) -> Entry:
    name, estimator = model if isinstance(model, tuple) else (type(model).__name__, model)
    if isinstance(estimator, str):
        if (known := estimator.strip().lower().replace("_", "-")) not in CATALOGUE:
            raise InputError(f"There is no model {estimator!r}. {suggestion(known, CATALOGUE)}")
        return replace(CATALOGUE[known], name=_checked(name)) if isinstance(model, tuple) else CATALOGUE[known]
    scores = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    if isinstance(estimator, type) or not (hasattr(estimator, "get_params") and scores):
        raise InputError(f"{name} must be a scikit-learn classifier with predict_proba or decision_function.")
    return Entry(_checked(name), name, "quantum" if _is_quantum(estimator) else "own", estimator)


def _is_quantum(estimator: Any) -> bool:
    """Alone, or anywhere inside a pipeline or a search."""
    return any(name.endswith("entangle") for name in estimator.get_params())


def _checked(name: Any) -> str:
    """A name is also that of the model's file."""
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w .+-]{0,59}", name)) or name == BASELINE.name:
        raise InputError(f"{name!r} cannot name a model. Use letters, digits, spaces and dashes.")
    return name
