"""A classical model, tuned on inner folds and calibrated on the same held-out scores."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import joblib
import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import Pipeline

from qohort.estimators.parameters import (
    SEED,
    RandomState,
    one_of,
)
from qohort.features.scaling import apply
from qohort.models.base import Account, Model
from qohort.models.classical.families import FAMILIES, Family, Workload
from qohort.models.classical.hazard_models import HAZARD_MODELS
from qohort.models.classical.portable.steps import Portable, has_margins
from qohort.models.classical.regressors import REGRESSORS
from qohort.models.fitting.any_estimator import weighting
from qohort.models.fitting.calibration import Calibration
from qohort.models.fitting.tuning import MOST_TRAINING_ROWS, enough_to_tune, inner_folds
from qohort.models.forms import Classifier, Regressor, Survival, form_of
from qohort.models.training import Training
from qohort.outcomes.folds import Fold
from qohort.outcomes.sampling import at_most
from qohort.runtime.quiet import quietly

_FORESTS = (RandomForestClassifier, RandomForestRegressor)
_LEAST_SHARE = 0.005  # a leaf without a class has not proved it impossible


def class_scores(estimator: Any, X: np.ndarray) -> np.ndarray:
    if not has_margins(estimator):
        return np.log(estimator.predict_proba(X) + _LEAST_SHARE)
    scores = estimator.decision_function(X)
    return scores if scores.ndim == 2 else np.c_[np.zeros(len(scores)), scores]


class Trial(NamedTuple):
    loss: float
    calibration: Calibration
    settings: dict
    rows: np.ndarray
    """Those that were held out."""
    scores: np.ndarray


def _fitted(model: Any, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> Any:
    if weights is not None and isinstance(model, _FORESTS):  # their trees draw as many rows as these sum to
        weights = weights / weights.mean()
    return model.fit(X, y, **weighting(model, weights))


class ClassicalModel(Model):
    """Of the family's eight settings, the one with the lowest held-out loss after calibration is refitted to all rows.

    Parameters
    ----------
    family : one of those above.
    random_state : fixes the inner folds and the model's own draws.

    Attributes
    ----------
    best_params_ : the setting that was chosen.
    estimator_ : the fitted scikit-learn model, or after loading its equivalent in arrays.
    """

    family: str
    _families: ClassVar[Mapping[str, Family]]
    _needs_every_row: ClassVar[bool] = False
    """To have been held out, even on a table where tuning takes a sample."""
    _stored: ClassVar = {
        "steps": "steps_",
        "calibration": "calibration_",
        "best_params": "best_params_",
        "estimator": "estimator_",
        "note": "note_",
    }

    def _fit(self, training: Training, rng: np.random.Generator) -> None:
        family = self._families[self.family]
        objective, strata = training.objective, training.outcome.strata
        workload = Workload(len(training.X), self.n_features_in_, int(rng.integers(2**31)), False, objective.n_scores)
        self.steps_ = (family.scaling(training),)
        X = apply(self.steps_, training.X)
        every_fold = inner_folds(strata, training.groups, rng) if len(family.candidates) > 1 else []
        folds = enough_to_tune(every_fold, strata)
        lighter = [(at_most(MOST_TRAINING_ROWS, rows, strata, rng), held) for rows, held in folds]

        def tried(candidates: list[dict], folds: list[Fold]) -> list[Trial]:
            models = [family.build(workload, **settings) for settings in candidates]
            by_fold = [self._held_out_scores(models, training, X, fold) for fold in folds]
            rows = np.concatenate([held for _, held in folds])
            trials = []
            for settings, scores in zip(candidates, np.concatenate(by_fold, axis=1), strict=True):
                calibration = objective.calibrate(rows, scores, training.weights[rows], family.trust)
                penalty = family.trust * np.sum((calibration.slope / objective.unit - 1) ** 2) / 2
                calibrated = calibration(scores)
                trials.append(
                    Trial(objective.loss(rows, calibrated) + penalty, calibration, settings, rows, calibrated)
                )
            return trials

        # A setting that does not converge is judged by its loss, like the others, so its warning says nothing.
        unchecked = config_context(assume_finite=True, skip_parameter_validation=True, enable_metadata_routing=False)
        with unchecked, quietly():
            best = min(tried(list(family.candidates), lighter), key=lambda trial: trial.loss) if folds else None
            if best and len(lighter[0][0]) < len(folds[0][0]):  # a fit to more rows needs less shrinking
                (best,) = tried([best.settings], folds)
            elif best and self._needs_every_row and len(folds) < len(every_fold):
                (best,) = tried([best.settings], every_fold)
            self.best_params_ = best.settings if best else family.candidates[0]
            final = family.build(workload._replace(final=True), **self.best_params_)
            self.estimator_ = _fitted(final, X, objective.y, training.sample_weight)
        self.calibration_ = best.calibration if best else objective.uncalibrated
        self.note_ = family.note(len(X))
        if best:
            self._conclude(training, best.rows, best.scores)
        else:
            self._conclude(training, slice(None), self._scores(training.X))

    def _held_out_scores(self, models: list[Any], training: Training, X: np.ndarray, fold: Fold) -> list[np.ndarray]:
        """Pipelines that prepare their features in the same way, which can cost more than the fit, do it once."""
        fitting, held = fold
        y, weights = training.objective.y[fitting], training.sample_weight
        weights = None if weights is None else weights[fitting]
        alike = defaultdict(list)
        for number, model in enumerate(map(clone, models)):
            *preparation, last = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
            alike[joblib.hash(preparation)].append((number, preparation, last))
        scores: dict[int, np.ndarray] = {}
        for members in alike.values():
            rows, others = X[fitting], X[held]
            for step in members[0][1]:
                rows, others = step.fit_transform(rows), step.transform(others)
            scores |= {number: self._raw_scores(_fitted(last, rows, y, weights), others) for number, _, last in members}
        return [scores[number] for number in range(len(models))]

    def _raw_scores(self, estimator: Any, X: np.ndarray) -> np.ndarray:
        return estimator.predict(X).reshape(len(X), -1)

    def _account(self) -> Account:
        return replace(super()._account(), note=self.note_)

    def _state(self) -> dict[str, Any]:
        if isinstance(self.estimator_, Portable):
            return super()._state()
        return super()._state() | {"estimator": self._families[self.family].portable(self.estimator_)}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.calibration_(self._raw_scores(self.estimator_, apply(self.steps_, X)))


@form_of(ClassicalModel)
class ClassicalClassifier(ClassicalModel, Classifier):
    """A study's baseline for classes: "logistic", "spline", "tree", "forest", "boosting", "svm" or "mlp"."""

    _families = FAMILIES
    _rules: ClassVar = {"family": one_of(*FAMILIES), "random_state": SEED}

    def __init__(self, family: str = "logistic", *, random_state: RandomState = None) -> None:
        self.family = family
        self.random_state = random_state

    def _raw_scores(self, estimator: Any, X: np.ndarray) -> np.ndarray:
        return class_scores(estimator, X)


@form_of(ClassicalModel)
class ClassicalRegressor(ClassicalModel, Regressor):
    """A study's baseline for a continuous outcome: "linear", "spline", "tree", "forest", "boosting", "svm" or "mlp"."""

    _families = REGRESSORS
    _rules: ClassVar = {"family": one_of(*REGRESSORS), "random_state": SEED}

    def __init__(self, family: str = "linear", *, random_state: RandomState = None) -> None:
        self.family = family
        self.random_state = random_state


@form_of(ClassicalModel)
class ClassicalSurvival(ClassicalModel, Survival):
    """A study's baseline for a time to event: "cox", "spline", "forest" or "boosting".

    "cox-unpenalised" is the textbook model, with nothing tuned or calibrated.
    """

    _families = HAZARD_MODELS
    _needs_every_row = True  # late in follow-up, a sample would leave too few for the baseline hazard
    _rules: ClassVar = {"family": one_of(*HAZARD_MODELS), "random_state": SEED}

    def __init__(self, family: str = "cox", *, random_state: RandomState = None) -> None:
        self.family = family
        self.random_state = random_state

    @property
    def coef_(self) -> np.ndarray:
        """Of a Cox model, the log hazard ratio of one unit of each feature, (causes, features)."""
        if not self.family.startswith("cox"):
            raise AttributeError("Only a Cox model has coefficients.")
        points = np.vstack([np.zeros(self.n_features_in_), np.eye(self.n_features_in_)])
        scores = self.calibration_(self._raw_scores(self.estimator_, points))
        return (scores[1:] - scores[0]).T
