"""Every type that a saved model may hold, under the names that files have for it and for its fields.

Files depend on those names, and not on the code's. To change one, raise `VERSION` and add a migration.
"""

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
from qohort.models.classical import ClassicalClassifier, ClassicalRegressor, ClassicalSurvival
from qohort.models.classical.portable import steps
from qohort.models.classical.portable.trees import Trees
from qohort.models.fitting.calibration import Calibration
from qohort.models.fitting.hazards import Hazards
from qohort.models.hamiltonian import HamiltonianClassifier, HamiltonianRegressor, HamiltonianSurvival
from qohort.models.hamiltonian.terms import Terms
from qohort.models.hamiltonian_search import HamiltonianSearchClassifier
from qohort.models.hamiltonian_search.cuts import Cut
from qohort.models.kernel import QuantumKernelClassifier, QuantumKernelRegressor, QuantumKernelSurvival
from qohort.models.population import ForPopulation
from qohort.models.qcnn import QCNNClassifier, QCNNRegressor, QCNNSurvival
from qohort.models.recipe import AtLeast
from qohort.predictors.predictor import Predictor
from qohort.predictors.profile import Profile, Summary
from qohort.selection.selecting import SelectingClassifier, SelectingRegressor, SelectingSurvival
from qohort.selection.selector import SwarmSelector
from qohort.statistics.continuous.prediction_intervals import PredictionInterval
from qohort.statistics.intervals import Interval
from qohort.tables.cells.column import Column
from qohort.tables.cells.edits import Edits
from qohort.tables.codebook import Codebook, Entry, FollowUp

VERSION = 2


class Layout:
    """How a dataclass is stored. A field has its attribute's name in the file, unless it is `renamed`."""

    def __init__(self, kind: type, names: str = "", **renamed: str) -> None:
        self.kind = kind
        self.attributes = {name: name for name in names.split()} | renamed
        """By the name in the file."""


def holds_patient_rows(record: object) -> bool:
    """Its parts speak for themselves."""
    return record.holds_patient_rows if isinstance(record, Predictor) else isinstance(record, steps.Similarities)


# Each of qohort's own declares its fitted state in `_stored`.
ESTIMATORS: dict[str, type] = {
    "classical": ClassicalClassifier,
    "classical-regressor": ClassicalRegressor,
    "classical-survival": ClassicalSurvival,
    "for-population": ForPopulation,
    "gap-imputer": GapImputer,
    "hamiltonian": HamiltonianClassifier,
    "hamiltonian-regressor": HamiltonianRegressor,
    "hamiltonian-survival": HamiltonianSurvival,
    "hamiltonian-search": HamiltonianSearchClassifier,
    "kernel": QuantumKernelClassifier,
    "kernel-regressor": QuantumKernelRegressor,
    "kernel-survival": QuantumKernelSurvival,
    "multi-vqc": multi_vqc.MultiVQCClassifier,
    "multi-vqc-regressor": multi_vqc.MultiVQCRegressor,
    "multi-vqc-survival": multi_vqc.MultiVQCSurvival,
    "phenotype-clusters": PhenotypeClusters,
    "phenotype-game": PhenotypeGame,
    "pipeline": Pipeline,
    "qcnn": QCNNClassifier,
    "qcnn-regressor": QCNNRegressor,
    "qcnn-survival": QCNNSurvival,
    "selecting": SelectingClassifier,
    "selecting-regressor": SelectingRegressor,
    "selecting-survival": SelectingSurvival,
    "skew-corrector": SkewCorrector,
    "swarm-selector": SwarmSelector,
    "visit-changes": VisitChanges,
}

RECORDS = {
    # A study's model
    "predictor": Layout(Predictor, "name codebook encoding estimator thresholds training", main_metric="main_figure"),
    "codebook": Layout(Codebook, "entries classes follow_up"),
    "follow-up": Layout(FollowUp, "horizon unit long_time"),
    "entry": Layout(Entry, "name role heading column edits label unit why stated"),
    "edits": Layout(Edits, "prefix missing recode cuts groups"),
    "column": Layout(Column, "name kind categories codes unit day_first personal decimal_comma whole"),
    "encoding": Layout(Encoding, "features"),
    "feature": Layout(Feature, "column fill category"),
    "profile": Layout(Profile, "class_sizes summaries limits quartiles level"),
    "summary": Layout(Summary, "column category known mean spread"),
    "interval": Layout(Interval, "estimate low high"),
    # Circuits and networks
    "circuit": Layout(Circuit, "n_qubits operations"),
    "operation": Layout(Operation, "gate qubits angle"),
    "weight": Layout(Weight, "index scale"),
    "input": Layout(Input, "index scale"),
    "network": Layout(network.Network, "stages"),
    "measure": Layout(network.Measure, "circuit observables"),
    "dense": Layout(network.Dense, "n_inputs n_outputs"),
    "rescale": Layout(network.Rescale, "width"),
    "relu": Layout(network.Relu, "width"),
    "dropout": Layout(network.Dropout, "width rate"),
    # What fitting finds
    "warp": Layout(scaling.Warp, "knots levels"),
    "bins": Layout(scaling.Bins, "edges"),
    "projection": Layout(scaling.Projection, "matrix offset"),
    "columns": Layout(scaling.Columns, "numbers"),
    "pair-products": Layout(scaling.PairProducts, "centre"),
    "calibration": Layout(Calibration, "slope offsets"),
    "hazards": Layout(Hazards, "times cumulative"),
    "prediction-interval": Layout(PredictionInterval, "below above spread_at_zero spread_slope least_spread floor"),
    "trained": Layout(Trained, "weights history best_epoch"),
    "multi-vqc-design": Layout(multi_vqc.Architecture, "encoding ansatz reupload n_layers"),
    "cut": Layout(Cut, "hamiltonian threshold loss sensitivity specificity n_trials pairs"),
    "hamiltonian-terms": Layout(Terms, "intercept of_features pairs of_pairs means"),
    # Classical models
    "margins": Layout(steps.Margins, "steps"),
    "shares": Layout(steps.Shares, "steps"),
    "values": Layout(steps.Values, "steps"),
    "branches": Layout(steps.Branches, "branches"),
    "log-ratio": Layout(steps.LogRatio, "matrix least"),
    "standardise": Layout(steps.Standardise, "means spreads"),
    "splines": Layout(steps.Splines, "knots degree weight"),
    "rectify": Layout(AtLeast, "floor"),
    "softmax": Layout(steps.Softmax),
    "similarities": Layout(steps.Similarities, "rows kernel gamma degree coef0"),
    "duels": Layout(steps.Duels, "n_classes"),
    "trees": Layout(Trees, "roots columns thresholds children values start single_precision"),
}
ESTIMATOR_NAMES = {kind: name for name, kind in ESTIMATORS.items()}
RECORD_NAMES = {layout.kind: name for name, layout in RECORDS.items()}
