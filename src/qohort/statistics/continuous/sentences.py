"""What reports and the terminal say of a measurement."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from qohort.outcomes.outcome import Description
from qohort.statistics.assessment import Caption, Figures, MetricTable, SampleSize, Sentences
from qohort.statistics.classes.sentences import about_slope
from qohort.statistics.continuous.metrics import OF_INTERVALS, OF_PREDICTIONS
from qohort.statistics.continuous.sample_size import FOR_THE_SPREAD
from qohort.statistics.intervals import LEVEL
from qohort.statistics.thresholds import ThresholdRule
from qohort.words import SIGNIFICANT, count, is_known, measured, number, with_span

_R2 = "R² is the share of the outcome's variance that the predictions explain"
_READING = (
    "RMSE (root mean square error), MAE (mean absolute error) and the mean error (observed less predicted) are in the "
    "outcome's unit. A perfect calibration has slope 1 and a mean error of 0."
)
_CALIBRATION = (
    "Above: patients in equal groups by prediction, and their mean outcome, with 95% intervals and a smooth curve. "
    "Points on the diagonal mean that predictions are right on average. Below: how the predictions (upwards) and "
    "the outcomes (downwards) spread."
)
_CHARTS = {
    "errors": Caption("Errors.", "The share of rows predicted to within each error. Higher is better."),
    "residuals": Caption(
        "Residuals.", "Their smoothed mean should stay at 0. Grey lines that part show errors that grow."
    ),
    "coverage": Caption("Coverage.", "The 95% prediction intervals should hold that share at every prediction."),
}


class ContinuousSentences(Sentences):
    main_metric = f"{_R2}: 0 is always giving the mean, and 1 is perfect."
    quality = MetricTable("predictions", _READING, OF_PREDICTIONS)
    decisions = MetricTable(
        "intervals",
        "Each 95% prediction interval was set within the training fold. Coverage is the share of outcomes inside.",
        OF_INTERVALS,
    )
    charts = validation_charts = MappingProxyType(_CHARTS)
    calibration = Caption("Calibration", _CALIBRATION)
    validation_calibration = Caption("Calibration.", _CALIBRATION)
    validation_note = f"{_R2}. {_READING}"
    prediction = "prediction"
    distance = "Distances are in standard deviations of the outcome."
    loss = "Half the squared error"
    refitting = "turned into a prediction by linear regression"

    def outcome(self, data: Description) -> str:
        return f"The outcome {data.target} is continuous, with {_summary(data)} in {count(data.rows, 'row')}."

    def methods(self, data: Description, threshold: str) -> Mapping[str, str]:
        return {
            "records": f", in which it had {_summary(data)}",
            "threshold": "",
            "pooling": (
                "Models minimised the squared error. Prediction intervals were taken from the quantiles of held-out "
                "errors within each training fold, scaled by a linear function of the prediction."
            ),
            "utility": "",
        }

    def checklist(self, threshold: str) -> Mapping[str, str]:
        return {
            "measures": "R², errors, calibration and the coverage of intervals, with paired comparisons.",
            "imbalance": "It does not apply to a continuous outcome.",
            "output": "The expected value, with a 95% prediction interval.",
        }

    def sample_size(self, size: SampleSize) -> str:
        criteria = size.criteria
        for_mean = f"{criteria['for_mean']:,} to know the mean within 10%, " if criteria["for_mean"] else ""
        return (
            f"For {count(size.parameters, 'parameter')} and an R² of {number(criteria['r_squared'], 2)} (the best "
            f"model's on held-out rows, or 0.15 if that is higher), it takes {criteria['for_spread']:,} patients to "
            f"know the size of the errors within 10%, {for_mean}{criteria['for_shrinkage']:,} to need at most 10% "
            f"shrinkage, and {criteria['for_optimism']:,} to keep the optimism in R² within 0.05."
        )

    def rule(self, rule: ThresholdRule) -> str:
        return "none"

    def compared(self, data: Description, sizes: Mapping[str, int], level: float | None) -> list[tuple[str, str, str]]:
        before, here = (
            measured(mean) if mean is not None and is_known(mean) else "too few" for mean in (level, data.level)
        )
        return [(f"{data.target} (mean)", before, here)]

    def imprecision(self, data: Description) -> list[str]:
        if data.rows >= FOR_THE_SPREAD:
            return []
        return [f"There are {count(data.rows, 'row')}. Below {FOR_THE_SPREAD}, figures are imprecise."]

    def cautions(self, name: str, figures: Figures) -> list[Caption]:
        if not figures["interval_coverage"].high < 1 - LEVEL:
            return []
        return [Caption(f"The intervals of {name} are too narrow:", "they hold clearly less than 95% of outcomes.")]

    def saved_thresholds(self, data: Description, thresholds: Sequence[float]) -> str:
        return "The 95% prediction intervals are the saved ones. Coverage is the share of outcomes inside."

    def validation(self, data: Description, figures: Figures, means: Mapping[str, float]) -> list[str]:
        error, coverage = figures["mean_error"], figures["interval_coverage"]
        level = error.side_of(0, " Predictions are too high.", " Predictions are too low.")
        width = coverage.side_of(1 - LEVEL, ": they are too narrow", "")
        return [
            f"Observed less predicted is {with_span(error, SIGNIFICANT)} on average.{level}",
            *about_slope("Predictions", figures),
            f"The 95% prediction intervals hold {coverage.estimate:.0%} of the outcomes{width}.",
        ]


def _summary(data: Description) -> str:
    own = data.distribution
    assert own is not None
    if not is_known(own.mean):
        return "too few values for a mean"
    return f"a mean of {measured(own.mean)} {own.unit}".strip() + f" (standard deviation {measured(own.sd)})"
