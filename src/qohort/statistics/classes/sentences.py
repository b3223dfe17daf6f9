"""What reports and the terminal say of classes."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from qohort.outcomes.outcome import Description
from qohort.statistics.assessment import Caption, Figures, MetricTable, SampleSize, Sentences
from qohort.statistics.classes.metrics import OF_DECISIONS, OF_RISKS
from qohort.words import count, listing, number, with_span

_AUROC = "AUROC is the chance that a patient with the event gets a higher risk than one without"
_DIAGONAL = "Points on the diagonal mean that risks can be taken at their word."
_STUDY_CHARTS = {
    "roc": Caption(
        "ROC curves.",
        "The mean over the held-out folds. Higher is better, and the diagonal is guessing. The best model is bold.",
    ),
    "precision-recall": Caption(
        "Precision and recall.",
        "How many alarms are true, as more of the events are caught. The grey line is guessing.",
    ),
    "decision-curves": Caption(
        "Decision curves.",
        "A model is of use at the thresholds where it is above both treating everyone and treating no one.",
    ),
}
_VALIDATION_CHARTS = {
    "roc": Caption("ROC curve.", "Higher is better, and the diagonal is guessing."),
    "decision-curves": Caption("Decision curve.", "The model is of use where it is above both other lines."),
}


class ClassSentences(Sentences):
    main_metric = f"{_AUROC}: 0.5 is guessing and 1 is perfect."
    quality = MetricTable(
        "risks",
        "A lower Brier score and log loss are better. A perfect calibration has slope 1 and intercept 0; "
        "a slope below 1 means that risks are too extreme.",
        OF_RISKS,
    )
    decisions = MetricTable(
        "decisions",
        "The threshold was set within each training fold, as {threshold}. "
        "Net benefit is true alarms per patient, less false alarms weighted by the odds of the threshold.",
        OF_DECISIONS,
    )
    charts = MappingProxyType(_STUDY_CHARTS)
    validation_charts = MappingProxyType(_VALIDATION_CHARTS)
    calibration = Caption(
        "Calibration, and risk by outcome",
        "Above: patients in equal groups by predicted risk, and how many had the event, with 95% intervals. "
        f"{_DIAGONAL} Below: how the risks spread in those with the event (upwards) and without (downwards).",
    )
    validation_calibration = Caption(
        "Calibration.", f"{_DIAGONAL} Below: how the risks spread in those with the event and without."
    )
    validation_note = f"{_AUROC}. A perfect calibration has slope 1 and intercept 0."

    def outcome(self, data: Description) -> str:
        if data.positive is None:
            sizes = listing(f"{label} ({size:,})" for label, size in data.classes.items())
            return f"The outcome {data.target} has {len(data.classes)} classes, each set against the rest: {sizes}."
        events = data.classes[data.positive]
        return (
            f"The event is {data.target} = {data.positive}, "
            f"in {events:,} of {count(data.rows, 'row')} ({events / data.rows:.0%}).{_correction(data)}"
        )

    def methods(self, data: Description, threshold: str) -> Mapping[str, str]:
        if data.positive is None:
            records = f" of {len(data.labels)} classes"
            pooling = "Measures were averaged over the classes, each against the rest."
        else:
            records = f", of which {data.events:,} had the event ({data.target} = {data.positive})"
            weighted = "We corrected the odds of each model by one factor, and weighted cases and controls to match."
            pooling = f"{_correction(data)} {weighted}".strip() if data.prevalence else ""
        return {
            "records": records,
            "threshold": f"The threshold was {threshold}.",
            "pooling": pooling,
            "utility": "clinical utility by net benefit [3] and ",
        }

    def checklist(self, threshold: str) -> Mapping[str, str]:
        return {
            "measures": "Discrimination, calibration and net benefit, with paired comparisons.",
            "imbalance": "The study and its built-in models neither resample nor weight the classes.",
            "output": f"A probability, and a class by a threshold: {threshold}.",
        }

    def sample_size(self, size: SampleSize) -> str:
        criteria = size.criteria
        return (
            f"For {count(size.parameters, 'parameter')} and a Cox-Snell R² of {number(criteria['r_squared'], 2)} "
            "(the best model's on held-out rows, or 15% of the most possible if that is higher), it takes "
            f"{criteria['for_overall_risk']:,} patients to know the overall risk within 0.05, "
            f"{criteria['for_prediction_error']:,} to have the patients' own risks within 0.05 on average, "
            f"{criteria['for_shrinkage']:,} to need at most 10% shrinkage, and "
            f"{criteria['for_optimism']:,} to keep the optimism in R² within 0.05."
        )

    def events(self, data: Description) -> str:
        return "of them in the rarest class" if data.positive is None else super().events(data)

    def pooling(self, data: Description) -> str:
        return ", and over all classes, each set against the rest" if data.positive is None else ""

    def cautions(self, name: str, figures: Figures) -> list[Caption]:
        if 0 not in (figures["sensitivity"].estimate, figures["specificity"].estimate):
            return []
        advice = "at this threshold. Choose another with --threshold."
        return [Caption(f"{name} is never right about one of the outcomes", advice)]

    def saved_thresholds(self, data: Description, thresholds: Sequence[float]) -> str:
        if data.positive is None:
            return "Decisions use the saved thresholds."
        return f"Decisions use the saved threshold, a risk of {number(thresholds[1])}."

    def validation(self, data: Description, figures: Figures, means: Mapping[str, float]) -> list[str]:
        sentences = []
        if data.positive is not None:
            level = figures["calibration_intercept"].side_of(0, ": risks are too high", ": risks are too low")
            observed = data.prevalence or data.classes[data.positive] / data.rows
            sentences.append(f"Its mean risk is {means[data.positive]:.1%}, and {observed:.1%} had the event{level}.")
        return sentences + about_slope("Risks", figures)


def about_slope(predictions: str, figures: Figures) -> list[str]:
    slope = figures["calibration_slope"]
    spread = slope.side_of(1, "too extreme", "too close together")
    return [f"{predictions} are {spread}: the calibration slope is {with_span(slope, 2)}."] if spread else []


def _correction(data: Description) -> str:
    if data.prevalence is None:
        return ""
    return f" These are a case-control sample, so figures are for a population with {100 * data.prevalence:g}% events."
