"""All that is settled before the first model is fitted: the rows, the folds, the models and the rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from qohort.errors import InputError
from qohort.models.population import ForPopulation
from qohort.models.specification import ModelSpec
from qohort.outcomes.classes import CaseControl, case_control
from qohort.outcomes.outcome import Outcome
from qohort.outcomes.outer_folds import LEAST_PER_FOLD, outer_folds, site_folds
from qohort.outcomes.privacy import PatientOfRow, patients_in
from qohort.statistics.assessment import Assessment
from qohort.statistics.kinds import ASSESSMENTS
from qohort.studies.catalogue import BASELINE, CATALOGUES, PROBES, REGRESSIONS
from qohort.studies.existing_score import SuppliedRisk, supplied_risk
from qohort.studies.settings import StudySettings
from qohort.tables import Cohort
from qohort.tables.linking.grouping import Sites

MOST_SUSPECTS_ALONE, MOST_SUSPECTS_TOGETHER = 6, 50


@dataclass(frozen=True, eq=False)
class Rows:
    features: pd.DataFrame
    outcome: Outcome
    groups: np.ndarray | None
    numbers: np.ndarray
    """Each row's position in the cohort."""
    patients: PatientOfRow = None

    def __getitem__(self, chosen: np.ndarray) -> "Rows":
        groups, patients = (None if codes is None else codes[chosen] for codes in (self.groups, self.patients))
        return Rows(self.features.iloc[chosen], self.outcome[chosen], groups, self.numbers[chosen], patients)

    def __len__(self) -> int:
        return len(self.outcome)

    def tabulated(self, codes: np.ndarray, n_codes: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows, and the patients, with each code in each stratum. Rows with a negative code are left out."""
        n_strata = len(self.outcome.labels)
        cells = np.where(codes < 0, -1, codes.astype(int) * n_strata + self.outcome.strata)
        rows, patients = (patients_in(cells, n_codes * n_strata, by) for by in (None, self.patients))
        return rows.reshape(-1, n_strata), patients.reshape(-1, n_strata)


@dataclass(frozen=True, eq=False)
class Design:
    settings: StudySettings
    development: Rows
    """The rows that are cross-validated, and that the final models are fitted to."""
    final_test: Rows | None
    folds: np.ndarray
    """The fold of each development row in each repeat."""
    columns: tuple[str, ...]
    """What the models may use."""
    baseline: str | None
    """The column of the existing score."""
    probes: dict[str, tuple[str, ...]]
    """By a name for the fits, the suspects that they get beside `columns`."""
    supplied: SuppliedRisk | None = None
    """How to read the existing score, where it is a risk already."""
    sampling: CaseControl | None = None

    @property
    def assessment(self) -> Assessment:
        return ASSESSMENTS[self.development.outcome.kind]

    @property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1

    @cached_property
    def models(self) -> dict[str, ModelSpec]:
        return {model.name: model for model in self.settings.models}

    @cached_property
    def twins(self) -> dict[str, str]:
        """The name of each model's twin."""
        having = [model.name for model in self.settings.models if model.twin is not None]
        return {name: f"{name} (no entanglement)" for name in having if self.settings.twins}

    @cached_property
    def estimators(self) -> dict[str, Any]:
        """All that are fitted: the models, their twins, the existing score's and the probes."""
        kind = self.development.outcome.kind
        estimators = {name: model.estimator for name, model in self.models.items()}
        estimators |= {twin: self.models[name].twin for name, twin in self.twins.items()}
        if self.baseline is not None:
            estimators[BASELINE.name] = CATALOGUES[kind][REGRESSIONS[kind]].estimator
        if self.sampling is not None:
            estimators = {name: ForPopulation(own, self.sampling.weights) for name, own in estimators.items()}
        if self.supplied is not None:
            estimators[BASELINE.name] = self.supplied
        return estimators | dict.fromkeys(self.probes, PROBES[kind])

    def is_only_scored(self, name: str) -> bool:
        return name in self.probes or name in self.twins.values()

    def columns_of(self, name: str) -> list[str]:
        return [str(self.baseline)] if name == BASELINE.name else [*self.columns, *self.probes.get(name, ())]

    def training_mask(self, repeat: int, fold: int) -> np.ndarray:
        """A patient who was also seen at the held-out site is not trained on."""
        held, groups = self.folds[repeat] == fold, self.development.groups
        return ~held if groups is None else ~np.isin(groups, groups[held])


def design_study(cohort: Cohort, settings: StudySettings) -> Design:
    for model in settings.models:
        _require_suited(model, cohort.outcome)
    ASSESSMENTS[cohort.outcome.kind].require_rule(settings.threshold, cohort.outcome)
    probes = _probes(cohort)
    aside = {cohort.baseline, *(column for columns in probes.values() for column in columns)}
    features = pd.concat([cohort.features, cohort.aside[[name for name in cohort.aside if name in aside]]], axis=1)
    rows = Rows(
        features, cohort.outcome, cohort.grouping.groups, np.arange(len(cohort.outcome)), cohort.grouping.patients
    )
    held = cohort.held
    developed = np.ones(len(rows), bool) if held is None else ~_related(cohort, held)
    sampling = None
    if settings.prevalence is not None:
        sampling = case_control(rows.outcome[developed], settings.prevalence)
        rows = replace(rows, outcome=sampling.of(rows.outcome))
    final_test = None
    if held is not None:
        final_test = rows[held]
        if not final_test.outcome.has_every_stratum:
            lack = (
                "lack an event by the horizon, or anyone followed to it"
                if cohort.codebook.follow_up
                else "lack an outcome"
            )
            raise InputError(f"The rows where {settings.table.holdout_rule} {lack}. Choose another --holdout.")
        if sampling is not None:  # it may have been drawn with another share of cases
            own = case_control(final_test.outcome, sampling.prevalence)
            final_test = replace(final_test, outcome=own.of(final_test.outcome))
        rows = rows[developed]
    folds = _folds(rows, cohort.grouping.sites, settings)
    supplied = supplied_risk(cohort, rows.numbers)
    design = Design(
        settings, rows, final_test, folds, tuple(cohort.features), cohort.baseline, probes, supplied, sampling
    )
    if cohort.grouping.sites:
        _require_training_rows(design, cohort.grouping.sites.column)
    return design


def _require_training_rows(design: Design, site: str) -> None:
    for repeat, fold in np.ndindex(len(design.folds), design.n_folds):
        if design.development.outcome[design.training_mask(repeat, fold)].sizes.min() < LEAST_PER_FOLD:
            raise InputError(
                f"So many patients are seen at more than one {site!r} that holding one out leaves too few to train on. "
                "Leave out --site or --group, or if the patient numbers start again at each, make them unique."
            )


def _related(cohort: Cohort, held: np.ndarray) -> np.ndarray:
    """A patient who is in the final test must not be trained on through other rows, and nor must a --group."""
    sites = cohort.grouping.sites
    related = held
    for groups in (cohort.grouping.groups, None if sites is None or sites.one_at_a_time else sites.codes):
        if groups is not None:
            related = related | np.isin(groups, groups[held])
    if related.all():
        raise InputError("Every other row shares a patient or group with the final test. Choose another --holdout.")
    return related


def _folds(rows: Rows, sites: Sites | None, settings: StudySettings) -> np.ndarray:
    codes = None if sites is None else sites.codes[rows.numbers]
    if sites is None or codes is None or np.ptp(codes) == 0:  # the final test may leave a single site
        return outer_folds(rows.outcome, rows.groups, settings.folds, settings.repeats, settings.seed)
    if sites.one_at_a_time:
        return site_folds(rows.outcome, codes, settings.seed)
    return outer_folds(rows.outcome, codes, settings.folds, settings.repeats, settings.seed)


def _probes(cohort: Cohort) -> dict[str, tuple[str, ...]]:
    """None of the suspects, all of them, and each of the first few."""
    suspects = cohort.suspects
    if not suspects:
        return {}
    sets = [(), tuple(suspects[:MOST_SUSPECTS_TOGETHER]), *map(cohort.with_partner, suspects[:MOST_SUSPECTS_ALONE])]
    return {probe_name(columns): columns for columns in sets}


def probe_name(suspects: Sequence[str]) -> str:
    return f"(with {list(suspects)})"


def _require_suited(model: ModelSpec, outcome: Outcome) -> None:
    for estimator in (model.estimator, model.twin) if model.twin is not None else (model.estimator,):
        if isinstance(estimator, type) or not outcome.suits(estimator):
            raise InputError(f"{model.name} must be {outcome.suited}.")
