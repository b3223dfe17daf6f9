"""From a study's fits to its results."""

import platform
from collections.abc import Mapping

import numpy as np

from qohort.features.encoding import learn_encoding
from qohort.models.base import account_of
from qohort.outcomes.groups import count_groups
from qohort.runtime.software import versions
from qohort.statistics.assessment import SampleSize
from qohort.statistics.comparisons import Comparison, compare, ranked, side_by_side
from qohort.statistics.estimates import cross_validated
from qohort.statistics.permutation import permutation_p
from qohort.studies.baseline import assess_score
from qohort.studies.catalogue import BASELINE, CATALOGUES
from qohort.studies.cohort_table import describe_cohort
from qohort.studies.design import MOST_SUSPECTS_ALONE, MOST_SUSPECTS_TOGETHER, Design, probe_name
from qohort.studies.exhibiting import exhibit
from qohort.studies.hardware import readiness
from qohort.studies.hazard_check import check_hazards
from qohort.studies.results import (
    Chosen,
    Data,
    FinalTest,
    Hardware,
    HeldOutSites,
    Method,
    ModelResult,
    PermutationTest,
    Results,
    Suspect,
    Suspects,
)
from qohort.studies.running import ModelFits
from qohort.studies.subgroups import subgroup_figures
from qohort.tables import Cohort


def summarise(cohort: Cohort, design: Design, fits: Mapping[str, ModelFits]) -> Results:
    scores = {name: fits[name].scores for name in design.models if not fits[name].error}
    finished = ranked(scores)
    order = finished + [name for name in design.models if name not in scores]
    results = Results(
        data=_data(cohort, design),
        method=_method(design),
        models={name: _model(fits[name], cohort) for name in order},
        suspects=_suspects(cohort, fits),
        cohort=describe_cohort(design.development, cohort.codebook.with_role("predictor")),
        exhibits=exhibit(design, cohort.codebook, {name: fits[name] for name in order}, fits.get(BASELINE.name)),
    )
    if not finished:
        return results
    quantum, classical = (list(results.finished(kind))[:1] for kind in ("quantum", "classical"))
    rows = design.development
    tests = dict(compare(scores, rows.outcome, rows.groups, list(zip(quantum, classical, strict=False))))
    tests["entanglement"] = _against_twins(design, fits, finished)
    tests["sample_size"] = _sample_size(design, fits[finished[0]], results.data.patients)
    tests["proportional_hazards"] = check_hazards(design, cohort.codebook)
    if design.baseline is not None:
        tests["baseline"] = assess_score(design, cohort.target, fits, finished)
    if design.settings.permutations:
        tests["permutation_test"] = _permutation_test([fits[name] for name in finished])
    return results.model_copy(update=tests)


def _data(cohort: Cohort, design: Design) -> Data:
    rows, test = design.development, design.final_test
    holdout = None
    if test is not None:
        held = test.outcome.describe(cohort.target)
        rule = str(design.settings.table.holdout_rule)
        holdout = FinalTest(rule=rule, rows=held.rows, events=held.events, classes=held.classes)
    return Data(
        **dict(rows.outcome.describe(cohort.target)),
        features=list(design.columns),
        excluded=cohort.excluded,
        rows_read=len(cohort.outcome) + cohort.unlabelled,
        rows_without_outcome=cohort.unlabelled,
        rows_related_to_holdout=len(cohort.outcome) - len(rows) - (holdout.rows if holdout else 0),
        holdout=holdout,
        patients=cohort.count_patients(rows.numbers),
        groups=count_groups(None if cohort.groups is None else cohort.groups[rows.numbers]),
        sites=_sites(cohort, design),
        follow_up=_follow_up(cohort),
        findings=list(cohort.findings),
        sha256=cohort.sha256,
    )


def _follow_up(cohort: Cohort) -> list[str]:
    surest = [entry.name for entry in cohort.codebook.with_role("time")]
    others = [name for name, leak in cohort.leaks.items() if leak.is_time]
    return list(dict.fromkeys(surest + others))


def _sites(cohort: Cohort, design: Design) -> HeldOutSites | None:
    sites = cohort.grouping.sites
    if sites is None or (n_sites := len(np.unique(sites.codes[design.development.numbers]))) < 2:
        return None
    folds = design.folds[0]
    withheld = [~design.training_mask(0, fold) & (folds != fold) for fold in range(design.n_folds)]
    return HeldOutSites(
        column=sites.column,
        count=n_sites,
        one_at_a_time=sites.one_at_a_time,
        rows_of_shared_patients=int(np.any(withheld, axis=0).sum()),
    )


def _suspects(cohort: Cohort, fits: Mapping[str, ModelFits]) -> Suspects | None:
    def score(*suspects: str) -> float:
        probe = fits.get(probe_name(suspects))
        return np.nan if probe is None or probe.error else probe.first_score()

    if not (names := cohort.suspects):
        return None
    without = score()
    gains = {name: score(*cohort.with_partner(name)) - without for name in names[:MOST_SUSPECTS_ALONE]}
    return Suspects(
        metric_without=without,
        metric_with_all=score(*names[:MOST_SUSPECTS_TOGETHER]),
        columns=[Suspect(column=name, reason=cohort.excluded[name], gain=gains.get(name, np.nan)) for name in names],
    )


def _method(design: Design) -> Method:
    settings = design.settings
    return Method(
        folds=design.n_folds,
        folds_asked_for=settings.folds,
        repeats=len(design.folds),
        repeats_asked_for=settings.repeats,
        seed=settings.seed,
        threshold=design.assessment.sentences.rule(settings.threshold),
        baseline=design.baseline,
        device=None if settings.device is None else str(settings.device),
        versions={"python": platform.python_version()} | versions(),
        left_out=list(settings.left_out) or None,
    )


def _model(fits: ModelFits, cohort: Cohort) -> ModelResult:
    design = fits.design
    spec = design.models[fits.name]
    title = spec.title or spec.name
    built_in = any(spec.estimator is known.estimator for known in CATALOGUES[cohort.outcome.kind].values())
    if fits.error:
        return ModelResult(title=title, kind=spec.kind, built_in=built_in, status="failed", error=fits.error)
    subgroups = {column: subgroup_figures(fits, masks) for column, masks in cohort.subgroups.items()}
    return ModelResult(
        title=title,
        kind=spec.kind,
        built_in=built_in,
        status="finished",
        metric_by_fold=fits.scores.tolist(),
        thresholds=fits.final.thresholds.tolist(),
        importance=fits.importance,
        selection=Chosen(final=list(fits.final.selected), share_of_folds=fits.selection) if fits.selection else None,
        entangled_folds=fits.entangled_folds,
        note=account_of(fits.final_model[1]).note,
        hardware=_hardware(fits),
        subgroups=subgroups or None,
        holdout=fits.on_final_test(),
        figures=cross_validated(fits.repeats, design.folds, design.development.groups),
    )


def _hardware(fits: ModelFits) -> Hardware | None:
    trials = [fit.hardware for fit in fits.of_repeat(0) if fit.hardware is not None]
    if len(trials) < fits.design.n_folds:
        return None
    rows = [np.flatnonzero(fits.design.folds[0] == fold)[trial.rows] for fold, trial in enumerate(trials)]
    return readiness(fits.final_model[1], trials, fits.repeats[0][np.concatenate(rows)])


def _against_twins(design: Design, fits: Mapping[str, ModelFits], names: list[str]) -> list[Comparison]:
    pairs = [(name, design.twins[name]) for name in names if name in design.twins]
    pairs = [(name, twin) for name, twin in pairs if not fits[twin].error and fits[name].entangled_folds != 0]
    scores = {name: fits[name].scores for pair in pairs for name in pair}
    return side_by_side(scores, pairs, design.development.outcome, design.development.groups)


def _sample_size(design: Design, best: ModelFits, patients: int) -> SampleSize:
    rows = design.development
    parameters = len(learn_encoding(rows.features[list(design.columns)]).features)
    return design.assessment.sample_size(best.repeats, parameters, patients)


def _permutation_test(models: list[ModelFits]) -> PermutationTest:
    """The first repeat against its reruns on shuffled outcomes. Picking the best is rerun with them."""
    count = models[0].design.settings.permutations
    shuffled = np.array([[fits.first_score(number + 1) for number in range(count)] for fits in models])
    observed = np.array([fits.scores[0].mean() for fits in models])
    return PermutationTest(
        permutations=count,
        best=permutation_p(observed.max(), shuffled.max(axis=0)),
        models={fits.name: permutation_p(observed[k], shuffled[k]) for k, fits in enumerate(models)},
    )
