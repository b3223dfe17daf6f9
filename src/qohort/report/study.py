"""A study's report: one HTML file that needs no network."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qohort.circuits import Circuit
from qohort.report import explanation, performance
from qohort.report.hardware import against_shots
from qohort.report.page import Report
from qohort.report.palette import Look, looks
from qohort.report.verdict import Results, finished, folds_sentence, outcome_sentence, verdict
from qohort.selection.selecting import SelectingClassifier
from qohort.studies.running import Run

MOST_GATES_DRAWN = 260
MOST_RISK_CURVES = 8


def study_report(results: Results, runs: Mapping[str, Run]) -> Report:
    """`runs` are those of the models that finished, best first."""
    report, look = Report(), looks([*results["models"], "baseline"])
    quantum = {name: model for name in runs if hasattr(model := _final_model(runs[name]), "circuits_")}
    explained = list(dict.fromkeys(finished(results, "quantum")[:1] + finished(results, "classical", "own")[:1]))
    if runs:
        _add_performance(report, results, runs, look)
    for name in explained:
        losses = results["models"][name]["importance"]
        report.add(f"importance-{name}", explanation.bars(losses, look[name].colour, "AUROC lost when shuffled"))
    for name in runs:
        if selection := results["models"][name].get("selection"):
            chosen = explanation.bars(selection["share_of_folds"], look[name].colour, "Share of folds", 1.0)
            report.add(f"selection-{name}", chosen)
    circuits = {name: _add_quantum(report, name, model, look[name]) for name, model in quantum.items()}
    flagship = next(
        (name for name in quantum if hasattr(runs[name].design.entries[name].estimator, "risk_curve")), None
    )
    curves = flagship and _add_risk_curves(report, runs[flagship], results["data"]["labels"], look[flagship])
    hardware = {name: about for name in runs if (about := results["models"][name].get("hardware"))}
    if hardware:
        report.add("auroc-by-shots", against_shots(hardware, look, "auroc", "AUROC"))
        report.add("error-by-shots", against_shots(hardware, look, "risk_error", "Error of a risk"))
    return report.render(
        "study.html",
        **results,
        results=results,
        verdict=verdict(results),
        outcome_sentence=outcome_sentence(results["data"]),
        folds_sentence=folds_sentence(results["method"]),
        finished={name: results["models"][name] for name in runs},
        looks=look,
        explained=explained,
        circuits=circuits,
        hardware=hardware,
        risk_curves=curves,
    )


def _final_model(run: Run) -> Any:
    """The classifier itself, from behind its feature selection if it has one."""
    estimator = run.final.model and run.final.model[1]
    return estimator.estimator_ if isinstance(estimator, SelectingClassifier) else estimator


def _add_performance(report: Report, results: Results, runs: Mapping[str, Run], look: Mapping[str, Look]) -> None:
    repeats = {name: run.repeats for name, run in runs.items()}
    report.add("leaderboard", performance.leaderboard({n: results["models"][n]["auroc"] for n in runs}, look))
    report.add("roc", performance.roc({name: run.by_fold for name, run in runs.items()}, look))
    report.add("precision-recall", performance.precision_recall(repeats, look))
    report.add("decision-curves", performance.decision_curves(repeats, look))
    top = performance.risk_limit(repeats.values())
    for name, parts in repeats.items():
        report.add(f"calibration-{name}", performance.calibration(parts, look[name], top))


def _add_risk_curves(report: Report, run: Run, labels: list[str], look: Look) -> dict[str, Any]:
    """Of the features that move the score most. Of several classes, the rarest one's."""
    assert run.final.model
    (encoding, model), rows = run.final.model, run.design.development
    label = 1 if len(labels) == 2 else int(np.bincount(rows.labels).argmin())
    sample = encoding.frame(rows.features.iloc[:: 1 + len(rows) // 2000])
    spreads = model.contributions(sample, label).iloc[:, 1 : 1 + sample.shape[1]].std()
    curves = {name: model.risk_curve(name, label) for name in spreads.nlargest(MOST_RISK_CURVES).index}
    top = min(1.0, 1.1 * max(curve.risk.max() for curve in curves.values()))
    for number, (name, curve) in enumerate(curves.items(), 1):
        report.add(f"risk-curve-{number}", explanation.risk_curve(curve, name, look.colour, top))
    return {
        "model": run.name,
        "label": labels[label],
        "count": len(curves),
        "pairs": model.interactions(label),
    }


def _add_quantum(report: Report, name: str, model: Any, look: Look) -> dict[str, Any]:
    different: list[Circuit] = list(dict.fromkeys(model.circuits_))
    for number, circuit in enumerate(different, 1):
        report.add(f"circuit-{name}-{number}", Circuit(circuit.n_qubits, circuit.operations[:MOST_GATES_DRAWN]).plot())
    if members := getattr(model, "members_", None):
        report.add(f"training-{name}", explanation.training_curves(members, look.colour))
    return {"kind": type(model).__name__, "count": len(model.circuits_), "drawn": different, "most": MOST_GATES_DRAWN}
