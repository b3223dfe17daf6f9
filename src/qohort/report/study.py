"""A study's report: one HTML file that needs no network, made from the results alone."""

from qohort.report import explanation, performance
from qohort.report.hardware import error_against_shots, metric_against_shots
from qohort.report.page import Report
from qohort.report.verdict import folds_sentence, verdict
from qohort.studies.results import Results


def study_report(results: Results) -> Report:
    report = Report()
    assessment = results.assessment
    finished = results.finished()
    explained = list(results.finished("quantum"))[:1] + list(results.finished("classical", "own"))[:1]
    hardware = {name: model.hardware for name, model in finished.items() if model.hardware}
    if finished:
        _add_performance(report, results)
    _add_features(report, results, explained)
    _add_circuits(report, results)
    if hardware:
        looks, metric = results.exhibits.looks, assessment.main
        report.add(f"{metric.name}-by-shots", metric_against_shots(hardware, looks, metric.title))
        report.add("error-by-shots", error_against_shots(hardware, looks, assessment.sentences.prediction))
    return report.render(
        "study.html",
        **(dict(results) | dict(results.exhibits) | {"verdict": verdict(results)}),
        assessment=assessment,
        metric=assessment.main,
        words=assessment.sentences,
        folds_sentence=folds_sentence(results),
        finished=finished,
        explained=explained,
        hardware=hardware,
    )


def _add_performance(report: Report, results: Results) -> None:
    looks = results.exhibits.looks
    figures = {name: results.main_figure(name) for name in results.finished()}
    report.add("leaderboard", performance.leaderboard(figures, looks, results.assessment))
    for name, chart in results.exhibits.charts.items():
        report.add(name, performance.overlay(chart, looks))
    if groups := results.exhibits.risk_groups:
        report.add("risk-groups", performance.risk_groups(groups))
    for name, calibration in results.exhibits.calibration.items():
        report.add(f"calibration-{name}", performance.calibration(calibration, looks[name]))


def _add_features(report: Report, results: Results, explained: list[str]) -> None:
    looks = results.exhibits.looks
    label = f"{results.assessment.main.title} lost when shuffled"
    for name in explained:
        losses = results.models[name].importance or {}
        report.add(f"importance-{name}", explanation.bars(losses, looks[name].colour, label))
    for name, model in results.finished().items():
        if model.selection:
            chosen = explanation.bars(model.selection.share_of_folds, looks[name].colour, "Share of folds", 1.0)
            report.add(f"selection-{name}", chosen)
    if effects := results.exhibits.effects:
        for number, curve in enumerate(effects.curves, 1):
            report.add(f"risk-curve-{number}", explanation.effect(curve, effects.axis, looks[effects.model].colour))


def _add_circuits(report: Report, results: Results) -> None:
    for name, workings in results.exhibits.workings.items():
        for number, drawn in enumerate(workings.circuits, 1):
            report.add(f"circuit-{name}-{number}", drawn.circuit.plot())
        if workings.members:
            colour = results.exhibits.looks[name].colour
            report.add(
                f"training-{name}",
                explanation.training_curves(workings.members, colour, results.assessment.sentences.loss),
            )
