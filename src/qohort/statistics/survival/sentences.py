"""What reports and the terminal say of a time to event."""

from collections.abc import Mapping
from types import MappingProxyType

from qohort.outcomes.outcome import Censoring, Description
from qohort.statistics.assessment import ENOUGH_EVENTS, Caption, Figures, MetricTable, SampleSize
from qohort.statistics.classes.sentences import ClassSentences, about_slope
from qohort.statistics.survival.metrics import OF_DECISIONS, OF_RISKS
from qohort.statistics.thresholds import ThresholdRule
from qohort.words import UNDEFINED, count, duration, listing, number, with_span

_AUROC = "AUROC is the chance that a patient with the event by the horizon gets a higher risk than one without"
_READING = (
    "Harrell's C is how often the earlier of two events has the higher risk, over all of follow-up. Uno's C and all "
    "other figures are up to the horizon. A perfect calibration has observed/expected and slope 1."
)
_CALIBRATION = (
    "Above: patients in equal groups by predicted risk, and their incidence by the horizon, with 95% intervals and a "
    "smooth curve. Points on the diagonal mean that risks can be taken at their word. Below: how the risks spread in "
    "those with the event (upwards) and those known to be without (downwards)."
)


def _censoring(data: Description) -> Censoring:
    assert data.censoring is not None
    return data.censoring


def horizon_of(data: Description) -> str:
    assert data.horizon is not None
    return duration(data.horizon, _censoring(data).unit)


def _estimator(data: Description) -> str:
    return "Aalen-Johansen" if _censoring(data).competing else "Kaplan-Meier"


class SurvivalSentences(ClassSentences):
    """At its horizon, the event is much like a class."""

    main_metric = f"{_AUROC}: 0.5 is guessing and 1 is perfect."
    quality = MetricTable("risks", f"{_READING} A lower Brier score is better.", OF_RISKS)
    decisions = ClassSentences.decisions._replace(metrics=OF_DECISIONS)
    charts = MappingProxyType({name: ClassSentences.charts[name] for name in ("roc", "decision-curves")})
    calibration = Caption("Calibration, and risk by outcome", _CALIBRATION)
    validation_calibration = Caption("Calibration.", _CALIBRATION)
    validation_note = f"{_AUROC}. {_READING}"
    loss = "Log loss, less a constant"
    refitting = "turned into a risk by a Cox model"

    def outcome(self, data: Description) -> str:
        own = _censoring(data)
        competing = f"{own.competing_events:,} had {listing(own.competing)} first, " if own.competing else ""
        return (
            f"The event is {data.target} = {data.positive} by {horizon_of(data)}, with an incidence of "
            f"{own.incidence:.1%} ({_estimator(data)}). Of {count(data.rows, 'row')}, {data.events:,} had it by then, "
            f"{competing}{own.censored:,} were censored before, and {own.at_risk:,} were still at risk."
        )

    def methods(self, data: Description, threshold: str) -> Mapping[str, str]:
        own = _censoring(data)
        competing = ""
        if own.competing:
            competing = f" Competing events ({listing(own.competing)}) had cause-specific hazards of their own."
        return {
            **super().methods(data, threshold),
            "records": (
                f", of which {own.events_in_all:,} had the event ({data.target} = {data.positive}), "
                f"{data.events:,} of them by the horizon of {horizon_of(data)}"
            ),
            "pooling": (
                f"Models were fitted to all of follow-up under proportional hazards.{competing} Risks were cumulative "
                "incidences at the horizon. AUROC, the Brier score and Uno's C were weighted by the inverse "
                "probability of censoring, which was assumed to be unrelated to risk. Observed risks were "
                f"{_estimator(data)} estimates."
            ),
        }

    def checklist(self, threshold: str) -> Mapping[str, str]:
        output = f"The risk by the horizon or any other time within follow-up, and a class by a threshold: {threshold}."
        return {**super().checklist(threshold), "output": output}

    def sample_size(self, size: SampleSize) -> str:
        criteria = size.criteria
        return (
            f"For {count(size.parameters, 'parameter')}, this rate of events and a Cox-Snell R² of "
            f"{number(criteria['r_squared'], 2)} (the best model's on held-out rows, or 15% of the most possible if "
            f"that is higher), it takes {criteria['for_overall_risk']:,} patients to know the overall risk at the "
            f"horizon within 0.05, {criteria['for_shrinkage']:,} to need at most 10% shrinkage, and "
            f"{criteria['for_optimism']:,} to keep the optimism in R² within 0.05."
        )

    def rule(self, rule: ThresholdRule) -> str:
        return "the training rows' incidence by the horizon" if rule.kind == "balanced" else str(rule)

    def events(self, data: Description) -> str:
        return f"of them with the event by {horizon_of(data)}"

    def compared(self, data: Description, sizes: Mapping[str, int], level: float | None) -> list[tuple[str, str, str]]:
        before = UNDEFINED if level is None else f"{level:.0%}"
        return [(f"{data.target} = {data.positive} by {horizon_of(data)}", before, f"{data.level:.0%}")]

    def imprecision(self, data: Description) -> list[str]:
        if (events := data.events or 0) >= ENOUGH_EVENTS:
            return []
        return [f"Only {count(events, 'event')} came by the horizon. Below {ENOUGH_EVENTS}, figures are imprecise."]

    def validation(self, data: Description, figures: Figures, means: Mapping[str, float]) -> list[str]:
        ratio = figures["observed_expected"]
        level = ratio.side_of(1, " Risks are too high.", " Risks are too low.")
        overall = (
            f"Its mean risk by {horizon_of(data)} is {means[data.labels[1]]:.1%}, and the {_estimator(data)} estimate "
            f"is {_censoring(data).incidence:.1%}: observed/expected is {with_span(ratio, 2)}.{level}"
        )
        return [overall, *about_slope("Risks", figures)]
