"""Every type that a saved model may hold. Files depend on these names, so a name never changes."""

from sklearn.pipeline import Pipeline

from qohort.circuits import Circuit, Input, Operation, Weight
from qohort.engine import network
from qohort.engine.training import Trained
from qohort.features import scaling
from qohort.features.encoding import Encoding, Feature
from qohort.features.game import PhenotypeGame
from qohort.features.gaps import GapImputer
from qohort.features.phenotypes import PhenotypeClusters
from qohort.features.skew import SkewCorrector
from qohort.features.visits import VisitChanges
from qohort.models import multi_vqc
from qohort.models.classical import ClassicalClassifier
from qohort.models.fitting.calibration import Calibration
from qohort.models.hamiltonian import HamiltonianClassifier
from qohort.models.hamiltonian.terms import Terms
from qohort.models.hamiltonian_search import HamiltonianSearchClassifier
from qohort.models.hamiltonian_search.cuts import Cut
from qohort.models.kernel import QuantumKernelClassifier
from qohort.models.qcnn import QCNNClassifier
from qohort.models.recipe import AtLeast
from qohort.predictors.portable import steps
from qohort.predictors.portable.trees import Trees
from qohort.predictors.predictor import Predictor
from qohort.predictors.profile import Profile, Summary
from qohort.selection.selecting import SelectingClassifier
from qohort.selection.selector import SwarmSelector
from qohort.tables import Schema
from qohort.tables.cells.column import Column

ESTIMATORS: dict[str, type] = {
    "classical": ClassicalClassifier,
    "gap-imputer": GapImputer,
    "hamiltonian": HamiltonianClassifier,
    "hamiltonian-search": HamiltonianSearchClassifier,
    "kernel": QuantumKernelClassifier,
    "multi-vqc": multi_vqc.MultiVQCClassifier,
    "phenotype-clusters": PhenotypeClusters,
    "phenotype-game": PhenotypeGame,
    "pipeline": Pipeline,
    "qcnn": QCNNClassifier,
    "selecting": SelectingClassifier,
    "skew-corrector": SkewCorrector,
    "swarm-selector": SwarmSelector,
    "visit-changes": VisitChanges,
}

RECORDS: dict[str, type] = {
    # A study's model
    "predictor": Predictor,
    "schema": Schema,
    "column": Column,
    "encoding": Encoding,
    "feature": Feature,
    "profile": Profile,
    "summary": Summary,
    # Circuits and networks
    "circuit": Circuit,
    "operation": Operation,
    "weight": Weight,
    "input": Input,
    "network": network.Network,
    "measure": network.Measure,
    "dense": network.Dense,
    "rescale": network.Rescale,
    "relu": network.Relu,
    "dropout": network.Dropout,
    # What fitting finds
    "warp": scaling.Warp,
    "projection": scaling.Projection,
    "columns": scaling.Columns,
    "pair-products": scaling.PairProducts,
    "calibration": Calibration,
    "trained": Trained,
    "multi-vqc-design": multi_vqc.Design,
    "cut": Cut,
    "hamiltonian-terms": Terms,
    # Classical models
    "margins": steps.Margins,
    "shares": steps.Shares,
    "standardise": steps.Standardise,
    "splines": steps.Splines,
    "rectify": AtLeast,
    "softmax": steps.Softmax,
    "similarities": steps.Similarities,
    "duels": steps.Duels,
    "trees": Trees,
}

NAMES = {kind: name for name, kind in (ESTIMATORS | RECORDS).items()}
