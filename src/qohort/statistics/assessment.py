"""All that differs between kinds of outcome in how predictions are judged and told."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from qohort.outcomes.outcome import Description, Outcome
from qohort.outcomes.privacy import PatientOfRow
from qohort.runtime.records import Record
from qohort.statistics.charts import CalibrationChart, Chart, RiskGroups
from qohort.statistics.intervals import Interval
from qohort.statistics.scored import Scored
from qohort.statistics.thresholds import ThresholdRule
from qohort.words import count

Figures = Mapping[str, Interval]
"""By the name of the metric."""
ENOUGH_EVENTS = 100  # the usual least for an external validation
ByModel = Mapping[str, Sequence[Scored]]


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    digits: int = 3
    least: float = -math.inf
    most: float = math.inf
    is_concordance: bool = False
    """Whether it is a share of pairs of patients, as AUROC is. Its interval is then lopsided near 1."""
    is_calibration: bool = False
    has_interval: bool = True
    """False where it rests on the training rows, which folds share, more than on the held-out ones."""
    is_ratio: bool = False
    """Whether its interval is even on a log scale."""
    by_chance: float | None = None
    """What it is for any model that is no better than chance, where that is fixed."""


class MetricTable(NamedTuple):
    title: str
    """What the metrics are of, such as "risks"."""
    note: str
    """{threshold} stands for the rule in words."""
    metrics: tuple[Metric, ...]


class Caption(NamedTuple):
    title: str
    text: str


class SampleSize(Record):
    parameters: int
    needed: int
    available: int
    enough: bool
    criteria: dict[str, int | float]
    """What the kind of outcome goes by, and the patients that each criterion asks for."""

    inlined = "criteria"

    @classmethod
    def of(cls, parameters: int, needed: int, available: int, criteria: dict[str, int | float]) -> Self:
        enough = available >= needed
        return cls(parameters=parameters, needed=needed, available=available, enough=enough, criteria=criteria)


class Sentences(ABC):
    """The words for one kind of outcome. The report's frame has no others."""

    main_metric: str
    """What the main metric means."""
    quality: MetricTable
    decisions: MetricTable | None
    charts: Mapping[str, Caption]
    """Those that a study shows, by name. The first stands beside the leaderboard."""
    validation_charts: Mapping[str, Caption]
    calibration: Caption
    validation_calibration: Caption
    validation_note: str
    """How to read the figures."""
    prediction = "risk"
    """What a model gives for a patient."""
    distance = ""
    """A sentence on what the distance between two predictions is measured in, unless that is plain."""
    loss = "Log loss"
    """What the circuits were trained on."""
    refitting = "turned into a risk by logistic regression"
    """What is done to an existing score that is no prediction as it stands."""

    @abstractmethod
    def outcome(self, data: Description) -> str:
        """What is predicted, and in how many rows."""

    @abstractmethod
    def methods(self, data: Description, threshold: str) -> Mapping[str, str]:
        """The gaps in the methods paragraph: `records`, `threshold`, `pooling` and `utility`. Any may be empty."""

    @abstractmethod
    def checklist(self, threshold: str) -> Mapping[str, str]:
        """Answers to the TRIPOD+AI items on `measures`, `imbalance` and `output`."""

    @abstractmethod
    def sample_size(self, size: SampleSize) -> str:
        """The patients that each criterion asks for."""

    def rule(self, rule: ThresholdRule) -> str:
        """How the threshold is set."""
        return str(rule)

    def events(self, data: Description) -> str:
        """It follows their number."""
        return "of them with the event"

    def compared(self, data: Description, sizes: Mapping[str, int], level: float | None) -> list[tuple[str, str, str]]:
        """The outcome in training, by its `sizes` or `level`, and here: lines of a table."""
        return [
            (f"{data.target} = {label}", f"{sizes[label] / sum(sizes.values()):.0%}", f"{size / data.rows:.0%}")
            for label, size in data.classes.items()
            if data.positive in (None, label)
        ]

    def imprecision(self, data: Description) -> list[str]:
        """What a verdict says of a cohort that is small for a validation."""
        if not 0 < (fewest := min(data.classes.values())) < ENOUGH_EVENTS:
            return []
        return [f"The smallest class has {count(fewest, 'row')}. Below {ENOUGH_EVENTS}, figures are imprecise."]

    def pooling(self, data: Description) -> str:
        """A clause on what the curves are averaged over, beside the rows."""
        return ""

    def cautions(self, name: str, figures: Figures) -> list[Caption]:
        """About a model's decisions."""
        return []

    def saved_thresholds(self, data: Description, thresholds: Sequence[float]) -> str:
        return ""

    def validation(self, data: Description, figures: Figures, means: Mapping[str, float]) -> list[str]:
        """What a verdict says of a model's calibration on another cohort."""
        return []


class Assessment(ABC):
    main: Metric
    """Models are ranked and compared by it. Higher is better."""
    chance: float
    """What guessing scores."""
    metrics: tuple[Metric, ...]
    """All that `figures` gives, the main one first."""
    brief: tuple[Metric, ...]
    """For a final test, a subgroup or a validation. The first four need no threshold."""
    headline: Mapping[str, Metric]
    """Beside the main one in the terminal, by short headings."""
    sentences: Sentences

    @abstractmethod
    def score(self, outcome: Outcome, predictions: np.ndarray) -> float:
        """The main metric. NaN where the rows do not define it."""

    def by_fold(self, outcome: Outcome, predictions: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """A value for each fold that has rows. Their mean is the cross-validated main metric."""
        return np.array([self.score(outcome[folds == fold], predictions[folds == fold]) for fold in np.unique(folds)])

    @abstractmethod
    def figures(self, scored: Scored) -> dict[str, float]: ...

    def least_error(self, value: float, sizes: np.ndarray) -> float:
        """The standard error that the main metric has at the least, with so many patients in each stratum."""
        return 0.0

    def trials(self, scored: Scored) -> dict[str, float]:
        """For each figure that is a share, how many rows it is in effect a share of."""
        return {}

    def require_rule(self, rule: ThresholdRule, outcome: Outcome) -> None:
        """Raises if the rule cannot decide this outcome."""
        return

    def thresholds(self, rule: ThresholdRule, outcome: Outcome, held_out: Callable[[], np.ndarray]) -> np.ndarray:
        """From training rows. `held_out` gives their predictions from inner folds, and NaN where there is none."""
        return np.empty(0)

    @abstractmethod
    def charts(self, by_repeat: ByModel, by_fold: ByModel) -> dict[str, Chart]: ...

    @abstractmethod
    def calibration(self, by_repeat: ByModel) -> dict[str, CalibrationChart]:
        """For each model, on one scale."""

    def risk_groups(self, model: str, scored: Scored, patients: PatientOfRow) -> RiskGroups | None:
        """Where events come over time."""
        return None

    @abstractmethod
    def sample_size(self, repeats: Sequence[Scored], parameters: int, patients: int) -> SampleSize:
        """With what the best model achieves on held-out rows."""

    @abstractmethod
    def outcome_columns(self, outcome: Outcome) -> dict[str, Any]:
        """Of a study's predictions.csv."""

    @abstractmethod
    def prediction_columns(self, scored: Scored) -> dict[str, Any]:
        """The same for one model. Its name goes in front of each."""
