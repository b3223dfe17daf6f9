"""A saved model on another cohort: the verdict and the page."""

import math

from qohort.report import performance
from qohort.report.audit import MANY_BLANK, about_rows
from qohort.report.page import Report
from qohort.report.verdict import outcome_sentence
from qohort.studies.validation import ValidationResults
from qohort.words import count, listing, with_span

LARGE_DIFFERENCE = 0.5  # in standard deviations
LARGE_CHANGE_IN_GAPS = 0.2
ANOTHER_UNIT = 2.0  # times the training mean
_MANY_BLANK = (
    "Many outcomes are blank. If those patients were followed too briefly, leaving them out overstates how many had "
    "the event, and what follows on calibration is wrong. Run the study with --time, and validate that model."
)


def introduction(results: ValidationResults) -> list[str]:
    findings = results.data.findings
    in_verdict = about_rows(findings)
    return [outcome_sentence(results.data), *(f.message for f in findings if f.message not in in_verdict)]


def headline_table(results: ValidationResults) -> tuple[list[str], list[list[str]]]:
    rows = [
        [metric.title, with_span(results.performance[metric.name], metric.digits)]
        for metric in results.assessment.brief
    ]
    return ["Figure", "Estimate (95% interval)"], rows


def validation_verdict(results: ValidationResults) -> list[str]:
    data, metric, words = results.data, results.assessment.main, results.assessment.sentences
    sentences = []
    if data.is_training_table:
        sentences.append(
            "This is the table that the model was trained on, so these figures flatter it and validate nothing."
        )
    if rescaled := [*_rescaled_outcome(results), *data.rescaled]:
        columns = listing(rescaled, 6)
        sentences.append(f"Check the unit of {columns} first: the values are of another size than in training.")
    if data.kind == "classes" and data.rows_without_outcome >= MANY_BLANK * (data.rows + data.rows_without_outcome):
        sentences.append(_MANY_BLANK)
    if absent := [label for label, size in data.classes.items() if not size]:
        sentences.append(f"No row is {listing(absent)}, so averages over the classes are undefined.")
    else:
        sentences += _ranking(results)
        sentences += words.validation(data, results.performance, results.mean_risks)
    if device := results.device:
        sentences.append(
            f"These figures are from {device.where}. {words.prediction.capitalize()}s typically lie "
            f"{device.risk_error:.3f} from the exact ones, whose {metric.title} is "
            f"{with_span(device.exact_performance[metric.name])}. {words.distance}".strip()
        )
    sentences += about_rows(data.findings)
    sentences += _differences(results)
    return sentences + words.imprecision(data)


def _rescaled_outcome(results: ValidationResults) -> list[str]:
    own, before = results.data.distribution, results.model.level
    if own is None or before is None or not (before > 0 and own.mean > own.sd / 3):  # a ratio near zero says nothing
        return []
    return [results.data.target] if max(own.mean / before, before / own.mean) >= ANOTHER_UNIT else []


def _ranking(results: ValidationResults) -> list[str]:
    model, metric = results.model, results.assessment.main
    here, before = results.performance[metric.name], model.metric
    sentences = [
        f"{model.name} has an {metric.title} of {with_span(here)} here, and had {with_span(before)} in its study."
    ]
    if model.horizon != results.data.horizon:
        sentences.append(f"That study's horizon was {model.horizon:g}, which its threshold was set for too.")
    if here.low <= results.assessment.chance:
        sentences.append("That is not clearly better than guessing.")
    elif here.high < before.low and model.horizon == results.data.horizon:
        sentences.append(f"It {'ranks' if metric.is_concordance else 'predicts'} these patients clearly worse.")
    return sentences


def _differences(results: ValidationResults) -> list[str]:
    lines, far = results.differences, results.data.rows_out_of_range
    moved = [line.column for line in lines if abs(line.standardised_difference) > LARGE_DIFFERENCE]
    gaps = [line.column for line in lines if line.new.missing - line.training.missing > LARGE_CHANGE_IN_GAPS]
    sentences = []
    if moved:
        sentences.append(f"The cohort differs markedly from training in {listing(dict.fromkeys(moved), 6)}.")
    if gaps:
        sentences.append(f"Far more values are missing than in training in {listing(dict.fromkeys(gaps), 6)}.")
    if far:
        sentences.append(f"Values lie outside the training range in {count(far, 'row')}.")
    if not sentences and any(math.isfinite(line.standardised_difference) for line in lines):
        sentences.append("No column differs markedly from training.")
    return sentences


def validation_report(results: ValidationResults) -> Report:
    report = Report()
    exhibits = results.exhibits
    words = results.assessment.sentences
    for name, chart in exhibits.charts.items():
        if name in words.validation_charts:
            report.add(name, performance.overlay(chart, exhibits.looks))
    for name, calibration in exhibits.calibration.items():
        report.add("calibration", performance.calibration(calibration, exhibits.looks[name]))
    if exhibits.risk_groups:
        report.add("risk-groups", performance.risk_groups(exhibits.risk_groups))
    context = dict(results) | {"verdict": validation_verdict(results)}
    return report.render("validation.html", **context, words=words, large=LARGE_DIFFERENCE)
