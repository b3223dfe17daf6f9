"""A saved model's results on another cohort."""

from dataclasses import replace
from typing import Any

from qohort.devices.cost import Cost
from qohort.models.specification import ModelSpec
from qohort.outcomes.continuous import Continuous
from qohort.outcomes.groups import count_groups
from qohort.outcomes.outcome import Description, Outcome
from qohort.outcomes.privacy import PatientOfRow, can_describe
from qohort.predictors import shift
from qohort.predictors.predictions import Predictions
from qohort.predictors.predictor import Predictor
from qohort.predictors.profile import profile_of
from qohort.runtime.records import Number, Record
from qohort.statistics.assessment import Assessment
from qohort.statistics.estimates import single_sample
from qohort.statistics.intervals import Interval
from qohort.statistics.kinds import ASSESSMENTS
from qohort.statistics.scored import Scored, mean_predictions
from qohort.studies.catalogue import CATALOGUES
from qohort.studies.exhibits import Exhibits, looks
from qohort.studies.hardware import risk_error
from qohort.tables import Finding
from qohort.words import is_known


class ValidatedModel(Record):
    """As it was in its study."""

    name: str
    thresholds: list[float]
    rows: int
    classes: dict[str, int]
    metric: Interval
    horizon: float | None = None
    level: float | None = None
    """The incidence of a time to event, if the horizon is the same, or the mean of a continuous outcome."""


class ValidationData(Description):
    features: list[str]
    rows_without_outcome: int
    rows_out_of_range: int
    rescaled: dict[str, float]
    """The columns that seem to be in another unit, with the size of their values against those of training."""
    patients: int
    groups: int | None
    is_training_table: bool
    findings: list[Finding]


class OnDevice(Record):
    where: str
    cost: Cost
    risk_error: Number
    exact_performance: dict[str, Interval]


class ValidationResults(Record):
    model: ValidatedModel
    data: ValidationData
    performance: dict[str, Interval]
    mean_risks: dict[str, float]
    differences: list[shift.Difference]
    device: OnDevice | None
    verdict: list[str] | None = None
    """It is filled in when the validation is saved."""
    exhibits: Exhibits

    @property
    def assessment(self) -> Assessment:
        return ASSESSMENTS[self.data.kind]

    def serialised(self) -> dict[str, Any]:
        return self.to_json(self.assessment.main.name)


def summarise_validation(
    predictor: Predictor, target: str, outcome: Outcome, predictions: Predictions
) -> ValidationResults:
    patients, training = predictions.patients, predictor.training
    scored = Scored.at(outcome, predictions.values, predictor.thresholds)
    profile = profile_of(patients.features, outcome, patients.grouping.patients)
    personal = predictor.codebook.personal
    return ValidationResults(
        model=ValidatedModel(
            name=predictor.name,
            thresholds=predictor.thresholds.tolist(),
            rows=training.rows,
            classes=dict(zip(outcome.labels, training.class_sizes, strict=True)),
            metric=predictor.main_figure,
            horizon=predictor.horizon,
            level=training.level if is_known(training.level) and predictions.thresholds is not None else None,
        ),
        data=ValidationData(
            **dict(outcome.describe(target)),
            features=predictor.columns,
            rows_without_outcome=patients.unlabelled,
            rows_out_of_range=int(predictions.outside.any(axis=1).sum()),
            rescaled=predictions.rescaled,
            patients=count_groups(patients.grouping.patients) or len(outcome),
            groups=count_groups(patients.groups),
            is_training_table=shift.same_rows(training, profile),
            findings=predictions.findings,
        ),
        performance=single_sample(scored, patients.groups),
        mean_risks=mean_predictions(scored),
        differences=[line for line in shift.differences(training, profile) if line.column not in personal],
        device=_against_exact(predictions, scored),
        exhibits=_exhibits(predictor, scored, patients.grouping.patients),
    )


def _against_exact(predictions: Predictions, scored: Scored) -> OnDevice | None:
    if (measured := predictions.measured) is None:
        return None
    return OnDevice(
        where=measured.where,
        cost=measured.cost,
        risk_error=risk_error(measured.probabilities, measured.exact, scored.outcome),
        exact_performance=single_sample(replace(scored, predictions=measured.exact), predictions.patients.groups),
    )


def _exhibits(predictor: Predictor, scored: Scored, patients: PatientOfRow) -> Exhibits:
    styles = looks(
        [CATALOGUES[scored.outcome.kind].get(predictor.name) or ModelSpec(predictor.name, predictor.estimator)]
    )
    if not scored.outcome.has_every_stratum or (
        isinstance(scored.outcome, Continuous) and not can_describe(len(scored) // 2)
    ):
        return Exhibits(looks=styles)
    assessment, parts = ASSESSMENTS[scored.outcome.kind], {predictor.name: [scored]}
    return Exhibits(
        looks=styles,
        charts=assessment.charts(parts, parts),
        calibration=assessment.calibration(parts),
        risk_groups=assessment.risk_groups(predictor.name, scored, patients),
    )
