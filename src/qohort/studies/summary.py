"""One summary of a study. It is `results.json`, and the report and the terminal show it."""

import platform
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from qohort.features.encoding import learn_encoding
from qohort.outputs import plain
from qohort.software import versions
from qohort.studies.catalogue import BASELINE, twin_name
from qohort.studies.cohort_table import describe_cohort
from qohort.studies.comparisons import compare, ranked, side_by_side
from qohort.studies.design import Design
from qohort.studies.fitting import Task
from qohort.studies.hardware import readiness
from qohort.studies.running import Run
from qohort.studies.statistics.estimates import cross_validated, fold_aurocs, single_sample
from qohort.studies.statistics.metrics import SUREST, Scored
from qohort.studies.statistics.permutation import permutation_p
from qohort.studies.statistics.sample_size import cox_snell, riley
from qohort.studies.subgroups import subgroup_figures
from qohort.tables import Cohort
from qohort.tables.audit.follow_up import named_as_follow_up
from qohort.tables.describing import class_counts, outcome_summary, table_hash


def summarise(cohort: Cohort, design: Design, runs: Mapping[str, Run]) -> dict[str, Any]:
    names = [name for name, entry in design.entries.items() if entry.kind not in ("twin", "baseline")]
    aurocs = {name: runs[name].aurocs for name in names if not runs[name].error}
    order = ranked(aurocs) + [name for name in names if name not in aurocs]
    summary: dict[str, Any] = {
        "data": _data(cohort, design),
        "method": _method(design),
        "models": {name: _model(runs[name], cohort.subgroups) for name in order},
    }
    if aurocs:
        summary |= compare(aurocs, design.development.labels)
        summary["entanglement"] = _against_twins(runs, ranked(aurocs))
        summary["sample_size"] = _sample_size(design, runs[order[0]].repeats)
        if BASELINE.name in runs:
            summary["baseline"] = _baseline(runs, ranked(aurocs))
        if design.method.permutations:
            summary["permutation_test"] = _permutation_test([runs[name] for name in ranked(aurocs)])
    summary["cohort"] = describe_cohort(design.development, design.columns)
    return plain(summary)


def _data(cohort: Cohort, design: Design) -> dict[str, Any]:
    rows, test = design.development, design.final_test
    varying = [*cohort.features, *(name for name, why in cohort.excluded.items() if why not in ("constant", "empty"))]
    set_aside = dict.fromkeys(set(cohort.features) - set(design.columns), "the existing score to compare with")
    return {
        **outcome_summary(cohort.target, cohort.labels, rows.labels),
        "features": design.columns,
        "excluded": cohort.excluded | set_aside,
        "rows_read": len(cohort.outcome) + cohort.unlabelled,
        "rows_without_outcome": cohort.unlabelled,
        "rows_related_to_holdout": len(cohort.outcome) - len(rows) - len(test or ()),
        "holdout": test and {"rule": design.method.holdout, **class_counts(test.labels, cohort.labels)},
        "groups": None if rows.groups is None else len(np.unique(rows.groups)),
        "follow_up": [column for column in varying if named_as_follow_up(column, cohort.target)],
        "findings": cohort.findings,
        "sha256": table_hash(cohort),
    }


def _method(design: Design) -> dict[str, Any]:
    method = design.method
    return {
        "folds": design.n_folds,
        "folds_asked_for": method.folds,
        "repeats": len(design.folds),
        "repeats_asked_for": method.repeats,
        "seed": method.seed,
        "threshold": str(method.threshold),
        "baseline": method.baseline,
        "device": design.device and str(design.device),
        "versions": {"python": platform.python_version()} | versions(),
    }


def _model(run: Run, subgroups: Mapping[str, Mapping[str, np.ndarray]]) -> dict[str, Any]:
    design, entry = run.design, run.design.entries[run.name]
    about: dict[str, Any] = {"title": entry.title, "kind": entry.kind}
    if run.error:
        return about | {"status": "failed", "error": run.error}
    about |= {"status": "finished", **cross_validated(run.repeats, design.folds, design.development.groups)}
    about |= {"auroc_by_fold": run.aurocs, "thresholds": run.final.thresholds, "importance": run.importance}
    if run.selection:
        about["selection"] = {"final": run.final.selected, "share_of_folds": run.selection}
    if note := getattr(run.final.model and run.final.model[1], "note_", None):
        about["note"] = note
    folds = [run.fits[Task(run.name, 0, fold)] for fold in range(design.n_folds)]
    if run.final.model and folds[0].hardware:
        about["hardware"] = readiness(run.final.model[1], [f.hardware for f in folds], [f.thresholds for f in folds])
    if subgroups:
        about["subgroups"] = {
            column: {name: subgroup_figures(run, mask) for name, mask in masks.items()}
            for column, masks in subgroups.items()
        }
    if (scored := run.on_final_test) and design.final_test:
        about["holdout"] = single_sample(scored, design.final_test.groups)
    return about


def _against_twins(runs: Mapping[str, Run], names: list[str]) -> list[dict]:
    twins = {name: twin for name in names if (twin := runs.get(twin_name(name))) and not twin.error}
    pairs = {(name, twin.name): (runs[name].aurocs, twin.aurocs) for name, twin in twins.items()}
    return side_by_side(pairs, runs[names[0]].design.development.labels)


def _baseline(runs: Mapping[str, Run], names: list[str]) -> dict[str, Any]:
    """On the rows that have the score. Filling its gaps would make it easy to beat."""
    run, design = runs[BASELINE.name], runs[BASELINE.name].design
    about: dict[str, Any] = {"title": BASELINE.title, "kind": BASELINE.kind, "comparisons": []}
    rows, column = design.development, design.method.baseline
    known = rows.features[column].notna().to_numpy()
    folds = design.folds[:, known]
    of_classes = (known & (rows.labels == label) for label in np.unique(rows.labels))
    in_every_fold = all(len(set(repeat)) == design.n_folds for mask in of_classes for repeat in design.folds[:, mask])
    if run.error or not in_every_fold:
        return about | {"status": "failed", "error": run.error or "too few rows of each outcome have the score."}

    repeats = {name: [scored[known] for scored in runs[name].repeats] for name in (*names, BASELINE.name)}
    aurocs = {name: fold_aurocs(of_model, folds) for name, of_model in repeats.items()}
    pairs = {(name, BASELINE.name): (aurocs[name], aurocs[BASELINE.name]) for name in names}
    about |= {"status": "finished", "rows": known.sum(), "comparisons": side_by_side(pairs, rows.labels[known])}
    if (test := design.final_test) and (scored := run.on_final_test) and test.features[column].notna().all():
        about["holdout"] = single_sample(scored, test.groups)
    return about | cross_validated(repeats[BASELINE.name], folds, rows[known].groups)


def _sample_size(design: Design, repeats: list[Scored]) -> dict[str, Any]:
    """With the best model's held-out R². Of several outcomes, the one that needs most against the rest."""
    parameters = len(learn_encoding(design.development.features[list(design.columns)]).features)
    needs = []
    for label in repeats[0].events:
        event = repeats[0].labels == label
        given = [np.where(event, s.probabilities[:, label], 1 - s.probabilities[:, label]) for s in repeats]
        loss = -np.log(np.clip(given, SUREST, 1 - SUREST)).mean()
        needs.append(riley(parameters, event.mean(), cox_snell(loss, event.mean())))
    most = max(needs, key=lambda need: need.needed)
    patients = len(design.development if design.development.groups is None else set(design.development.groups))
    return asdict(most) | {"available": patients, "enough": patients >= most.needed}


def _permutation_test(runs: list[Run]) -> dict[str, Any]:
    """The first repeat against its reruns on shuffled outcomes. Picking the best is rerun with them."""
    count = runs[0].design.method.permutations
    shuffled = np.array([[run.shuffled_auroc(number + 1) for number in range(count)] for run in runs])
    observed = np.array([run.aurocs[0].mean() for run in runs])
    return {
        "permutations": count,
        "best": permutation_p(observed.max(), shuffled.max(axis=0)),
        "models": {
            run.name: permutation_p(real, null) for run, real, null in zip(runs, observed, shuffled, strict=True)
        },
    }
