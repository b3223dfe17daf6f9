"""One summary of a study. It is `results.json`, and the report and the terminal show it."""

import hashlib
import math
import platform
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from qohort.features.encoding import learn_encoding
from qohort.journal import LIBRARIES
from qohort.studies.catalogue import BASELINE, twin_name
from qohort.studies.cohort_table import describe_cohort
from qohort.studies.comparisons import above_chance, all_pairs, best_model, paired, ranked
from qohort.studies.design import Design
from qohort.studies.fitting import Task
from qohort.studies.hardware import readiness
from qohort.studies.running import Run
from qohort.studies.statistics.estimates import auroc_interval, cross_validated, pooled_figures, single_sample
from qohort.studies.statistics.metrics import Scored
from qohort.studies.statistics.permutation import permutation_p
from qohort.studies.statistics.sample_size import cox_snell, riley
from qohort.tables import Cohort
from qohort.tables.audit.follow_up import named_as_follow_up

FEWEST_IN_SUBGROUP = 5  # of each outcome


def summarise(
    cohort: Cohort, design: Design, runs: Mapping[str, Run], subgroups: Mapping[str, pd.Categorical]
) -> dict[str, Any]:
    names = [name for name, entry in design.entries.items() if entry.kind not in ("twin", "baseline")]
    aurocs = {name: runs[name].aurocs for name in names if not runs[name].error}
    order = ranked(aurocs) + [name for name in names if name not in aurocs]
    summary: dict[str, Any] = {
        "data": _data(cohort, design),
        "method": _method(design),
        "models": {name: _model(runs[name], subgroups) for name in order},
    }
    if aurocs:
        best = best_model(aurocs, design.development.labels)
        summary |= {
            "best": best,
            "above_chance": above_chance(aurocs),
            "comparisons": all_pairs(aurocs),
            "entanglement": _against(aurocs, {name: runs.get(twin_name(name)) for name in aurocs}),
            "sample_size": _sample_size(design, runs[best["name"]].repeats),
        }
        if baseline := runs.get(BASELINE.name):
            comparisons = _against(aurocs, dict.fromkeys(aurocs, baseline))
            summary["baseline"] = _model(baseline, subgroups) | {"comparisons": comparisons}
        if design.method.permutations:
            summary["permutation_test"] = _permutation_test([runs[name] for name in ranked(aurocs)])
    summary["cohort"] = describe_cohort(design.development, design.columns)
    return plain(summary)


def plain(value: Any) -> Any:
    """As JSON can hold it: an undefined figure is null."""
    if hasattr(value, "__dataclass_fields__"):
        value = asdict(value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def table_hash(cohort: Cohort) -> str:
    """Of the table as it was read, so it is the same however the file was saved."""
    digest = hashlib.sha256(repr((list(cohort.features), cohort.labels)).encode())
    for part in (pd.util.hash_pandas_object(cohort.features, index=False), cohort.outcome, cohort.groups):
        digest.update(b"" if part is None else np.asarray(part).astype("<u8").tobytes())
    return digest.hexdigest()


def _counts(labels: np.ndarray, names: tuple[str, ...]) -> dict[str, Any]:
    """Of more than two outcomes, the events are the rows of the rarest."""
    sizes = np.bincount(labels, minlength=len(names))
    events = sizes[1] if len(names) == 2 else sizes.min()
    return {"rows": len(labels), "events": events, "classes": dict(zip(names, sizes, strict=True))}


def outcome_summary(target: str, labels: tuple[str, ...], outcome: np.ndarray) -> dict[str, Any]:
    positive = labels[1] if len(labels) == 2 else None
    return {"target": target, "labels": labels, "positive": positive, **_counts(outcome, labels)}


def _data(cohort: Cohort, design: Design) -> dict[str, Any]:
    rows, test = design.development, design.final_test
    set_aside = dict.fromkeys(set(cohort.features) - set(design.columns), "the existing score to compare with")
    return {
        **outcome_summary(cohort.target, cohort.labels, rows.labels),
        "features": design.columns,
        "excluded": cohort.excluded | set_aside,
        "rows_read": len(cohort.outcome) + cohort.unlabelled,
        "rows_without_outcome": cohort.unlabelled,
        "rows_related_to_holdout": len(cohort.outcome) - len(rows) - len(test or ()),
        "holdout": test and {"rule": design.method.holdout, **_counts(test.labels, cohort.labels)},
        "groups": None if rows.groups is None else len(np.unique(rows.groups)),
        "follow_up": [c for c in (*cohort.excluded, *cohort.features) if named_as_follow_up(c, cohort.target)],
        "findings": cohort.findings,
        "sha256": table_hash(cohort),
    }


def _method(design: Design) -> dict[str, Any]:
    method = design.method
    return {
        "folds": design.n_folds,
        "folds_asked_for": method.folds,
        "repeats": method.repeats,
        "seed": method.seed,
        "threshold": str(method.threshold),
        "baseline": method.baseline,
        "device": design.device and str(design.device),
        "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
    }


def _model(run: Run, subgroups: Mapping[str, pd.Categorical]) -> dict[str, Any]:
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
        about["subgroups"] = {column: _subgroups(run, of_row) for column, of_row in subgroups.items()}
    if (scored := run.on_final_test) and design.final_test:
        about["holdout"] = single_sample(scored, design.final_test.groups)
    return about


def _subgroups(run: Run, of_row: pd.Categorical) -> dict[str, dict]:
    rows, found = run.design.development, {}
    for level in of_row.categories:
        inside = np.asarray(of_row == level)[rows.numbers]
        sizes = np.bincount(rows.labels[inside], minlength=rows.labels.max() + 1)
        found[level] = {"rows": sizes.sum(), "events": sizes[1] if len(sizes) == 2 else sizes.min()}
        if sizes.min() >= FEWEST_IN_SUBGROUP:
            repeats = [scored[inside] for scored in run.repeats]
            found[level] |= pooled_figures(repeats, run.design.folds[:, inside], rows[inside].groups)
    return found


def _against(aurocs: Mapping[str, np.ndarray], rivals: Mapping[str, Run | None]) -> list[dict]:
    """Each model less its rival, where it has one that finished."""
    pairs = {name: rival for name in ranked(aurocs) if (rival := rivals[name]) and not rival.error}
    tests = paired({(name, rival.name): aurocs[name] - rival.aurocs for name, rival in pairs.items()})
    return [
        test | {"second_auroc": auroc_interval(rival.aurocs, rival.design.development.labels)}
        for test, rival in zip(tests, pairs.values(), strict=True)
    ]


def _sample_size(design: Design, repeats: list[Scored]) -> dict[str, Any]:
    """With the best model's held-out R². Of several outcomes, the one that needs most against the rest."""
    parameters = len(learn_encoding(design.development.features[list(design.columns)]).features)
    needs = []
    for label in repeats[0].events:
        event = repeats[0].labels == label
        given = [np.where(event, s.probabilities[:, label], 1 - s.probabilities[:, label]) for s in repeats]
        loss = -np.log(np.clip(given, 1e-6, 1 - 1e-6)).mean()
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
