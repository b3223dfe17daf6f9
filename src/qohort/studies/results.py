"""All that a study found, as typed values. `results.json` is this serialised, and the report reads nothing else."""

from typing import Any, Literal, Self

from pydantic import Field

from qohort.models.specification import ModelKind
from qohort.outcomes.outcome import Description
from qohort.runtime.records import Number, Record
from qohort.statistics.assessment import Assessment, SampleSize
from qohort.statistics.comparisons import Best, Comparison
from qohort.statistics.intervals import Interval
from qohort.statistics.kinds import ASSESSMENTS
from qohort.statistics.survival.proportionality import Proportionality
from qohort.studies.exhibits import Exhibits
from qohort.tables.finding import Finding


class WithFigures(Record):
    figures: dict[str, Interval] = Field(default_factory=dict)
    """By the name of the metric."""

    inlined = "figures"


class FinalTest(Record):
    rule: str
    rows: int
    events: int | None
    classes: dict[str, int]


class HeldOutSites(Record):
    column: str
    count: int
    one_at_a_time: bool
    rows_of_shared_patients: int
    """Those that are not trained on while another site of their patient is held out."""


class Suspect(Record):
    column: str
    reason: str
    gain: Number
    """In the main metric, were it given back, with its partner if it has one. Only the first few are tried."""


class Suspects(Record):
    """The columns that give the outcome away, and what an untuned regression scores on the first repeat's folds."""

    metric_without: Number
    metric_with_all: Number
    columns: list[Suspect]


class Data(Description):
    """The counts are of the rows that were cross-validated."""

    features: list[str]
    excluded: dict[str, str]
    rows_read: int
    rows_without_outcome: int
    rows_related_to_holdout: int
    holdout: FinalTest | None
    patients: int
    groups: int | None
    sites: HeldOutSites | None
    follow_up: list[str]
    """Columns which show that patients were followed for different times, the surest first."""
    findings: list[Finding]
    sha256: str


class Method(Record):
    folds: int
    folds_asked_for: int
    repeats: int
    repeats_asked_for: int
    seed: int
    threshold: str
    baseline: str | None
    device: str | None
    versions: dict[str, str]
    left_out: list[str] | None = None
    """The built-in models that have no form for this kind of outcome."""


class Chosen(Record):
    final: list[str]
    share_of_folds: dict[str, float]


class Subgroup(WithFigures):
    """It has no figures where an outcome has too few rows."""

    rows: int
    events: int | None


class WithShots(Record):
    shots: int
    metric: Number
    risk_error: Number


class ForPrecision(Record):
    risk_error: float
    shots_per_circuit: int
    shots: int


class BackendRun(WithFigures):
    run: str
    risk_error: Number


class Hardware(Record):
    qubits: int
    depth: int
    two_qubit_gates: int
    circuits_per_patient: int
    rounds: int
    rows: int
    exact_metric: Number
    by_shots: list[WithShots]
    for_precision: list[ForPrecision]
    backend: list[BackendRun] | None = None
    backend_error: str | None = None


class Evaluated(WithFigures):
    """What has failed has an error and no figures."""

    title: str
    status: Literal["finished", "failed"]
    error: str | None = None
    holdout: dict[str, Interval] | None = None


class ModelResult(Evaluated):
    kind: ModelKind
    built_in: bool
    metric_by_fold: list[list[Number]] | None = None
    thresholds: list[float] | None = None
    importance: dict[str, Number] | None = None
    selection: Chosen | None = None
    entangled_folds: int | None = None
    """In how many folds of all repeats its circuits had a gate on two qubits."""
    note: str | None = None
    hardware: Hardware | None = None
    subgroups: dict[str, dict[str, Subgroup]] | None = None


class ExistingScore(Evaluated):
    kind: Literal["baseline"] = "baseline"
    rows: int | None = None
    """Those that have the score."""
    reading: Literal["risk", "chance of no event", "refitted"] | None = None
    """The first two are judged as supplied. Any other score is turned into a risk within each training fold."""
    outcome: Description | None = None
    mean_risks: dict[str, float] | None = None
    comparisons: list[Comparison] = Field(default_factory=list)


class PermutationTest(Record):
    permutations: int
    best: float
    models: dict[str, float]


class CohortCell(Record):
    """Quartiles, or a count with its share. It is empty where it would rest on too few patients."""

    q1: float | None = None
    median: float | None = None
    q3: float | None = None
    count: int | None = None
    share: float | None = None


class CohortLine(Record):
    column: str
    label: str
    unit: str
    missing: int
    category: str | None
    cells: list[CohortCell]


class Results(Record):
    """Where no model finished there is no `best`, and nothing is compared."""

    data: Data
    method: Method
    models: dict[str, ModelResult]
    """The best first, and those that failed last."""
    best: Best | None = None
    above_chance: list[str] = Field(default_factory=list)
    comparisons: list[Comparison] = Field(default_factory=list)
    entanglement: list[Comparison] = Field(default_factory=list)
    sample_size: SampleSize | None = None
    proportional_hazards: Proportionality | None = None
    baseline: ExistingScore | None = None
    permutation_test: PermutationTest | None = None
    suspects: Suspects | None = None
    cohort: list[CohortLine]
    verdict: list[str] | None = None
    unsaved: dict[str, str] | None = None
    """Like the verdict, it is filled in when the study is saved."""
    exhibits: Exhibits

    @property
    def assessment(self) -> Assessment:
        return ASSESSMENTS[self.data.kind]

    def finished(self, *kinds: ModelKind) -> dict[str, ModelResult]:
        """The best first. With no `kinds`, of every kind."""
        models = self.models.items()
        return {name: m for name, m in models if m.status == "finished" and (m.kind in kinds or not kinds)}

    def main_figure(self, name: str) -> Interval:
        return self.models[name].figures[self.assessment.main.name]

    def serialised(self) -> dict[str, Any]:
        return self.to_json(self.assessment.main.name)

    @classmethod
    def parse(cls, content: dict[str, Any]) -> Self:
        return cls.from_json(content, ASSESSMENTS[content["data"]["kind"]].main.name)
