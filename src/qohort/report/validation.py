"""A saved model on another cohort: the verdict and the page."""

from qohort.report import performance
from qohort.report.page import Report
from qohort.report.palette import looks
from qohort.report.verdict import Results, outcome_sentence
from qohort.studies.statistics.metrics import Scored
from qohort.words import count, listing, with_span

ENOUGH_EVENTS = 100  # the usual least for an external validation
LARGE_DIFFERENCE = 0.5  # in standard deviations
LARGE_CHANGE_IN_GAPS = 0.2
_HEADLINES = {
    "auroc": "AUROC",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}


def introduction(results: Results) -> list[str]:
    return [
        outcome_sentence(results["data"]),
        *(finding["message"] for finding in results["data"]["findings"]),
    ]


def headline_table(results: Results) -> tuple[list[str], list[list[str]]]:
    rows = [[title, with_span(results["performance"][figure])] for figure, title in _HEADLINES.items()]
    return ["Figure", "Estimate (95% interval)"], rows


def validation_verdict(results: Results) -> list[str]:
    data = results["data"]
    seen = "This is the table that the model was trained on, so these figures flatter it and validate nothing."
    sentences = [seen] * data["is_training_table"]
    if absent := [label for label, size in data["classes"].items() if not size]:
        sentences.append(f"No row is {listing(absent)}, so averages over the classes are undefined.")
    else:
        sentences += [*_ranking(results), *_calibration(results)]
    if device := results["device"]:
        sentences.append(
            f"These figures are from {device['where']}. Risks typically lie {device['risk_error']:.3f} from "
            f"the exact ones, whose AUROC is {with_span(device['exact_performance']['auroc'])}."
        )
    sentences += _differences(results)
    if 0 < (fewest := min(data["classes"].values())) < ENOUGH_EVENTS:
        sentences.append(
            f"The smallest class has {count(fewest, 'row')}. Below {ENOUGH_EVENTS}, figures are imprecise."
        )
    return sentences


def _ranking(results: Results) -> list[str]:
    model, here = results["model"], results["performance"]["auroc"]
    before = with_span(model["auroc"])
    sentences = [f"{model['name']} has an AUROC of {with_span(here)} here, and had {before} in its study."]
    if here["low"] is not None and here["low"] <= 0.5:
        sentences.append("That is not clearly better than guessing.")
    elif here["high"] is not None and here["high"] < (model["auroc"]["low"] or 0):
        sentences.append("It ranks these patients clearly worse.")
    return sentences


def _calibration(results: Results) -> list[str]:
    data, figures, sentences = results["data"], results["performance"], []
    if data["positive"] is not None:
        level = _side(figures["calibration_intercept"], 0, ": risks are too high", ": risks are too low")
        sentences.append(
            f"Its mean risk is {results['mean_risks'][data['positive']]:.1%}, "
            f"and {data['events'] / data['rows']:.1%} had the event{level}."
        )
    if spread := _side(slope := figures["calibration_slope"], 1, "too extreme", "too close together"):
        sentences.append(f"Risks are {spread}: the calibration slope is {with_span(slope, 2)}.")
    return sentences


def _side(interval: dict, ideal: float, below: str, above: str) -> str:
    """The words for an interval that lies wholly on one side of the ideal."""
    if interval["low"] is None or interval["low"] <= ideal <= interval["high"]:
        return ""
    return below if interval["high"] < ideal else above


def _differences(results: Results) -> list[str]:
    lines, far = results["differences"], results["data"]["rows_out_of_range"]
    moved = [line["column"] for line in lines if abs(line["standardised_difference"] or 0) > LARGE_DIFFERENCE]
    gaps = [
        line["column"] for line in lines if line["new"]["missing"] - line["training"]["missing"] > LARGE_CHANGE_IN_GAPS
    ]
    sentences = []
    if moved:
        sentences.append(f"The cohort differs markedly from training in {listing(dict.fromkeys(moved), 6)}.")
    if gaps:
        sentences.append(f"Far more values are missing than in training in {listing(dict.fromkeys(gaps), 6)}.")
    if far:
        sentences.append(f"Values lie far outside the training range in {count(far, 'row')}.")
    compared = any(line["standardised_difference"] is not None for line in lines)
    return sentences or ["No column differs markedly from training."] * compared


def validation_report(results: Results, scored: Scored) -> Report:
    report, name = Report(), results["model"]["name"]
    look, parts = looks([name]), {name: [scored]}
    if all(results["data"]["classes"].values()):
        report.add("roc", performance.roc(parts, look))
        report.add("calibration", performance.calibration([scored], look[name]))
        report.add("decision-curves", performance.decision_curves(parts, look))
    return report.render(
        "validation.html",
        **results,
        verdict=validation_verdict(results),
        outcome_sentence=outcome_sentence(results["data"]),
        large=LARGE_DIFFERENCE,
    )
