"""A classical model, tuned on inner folds and calibrated on the same held-out scores."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import joblib
import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline

from qohort.engine.losses import MultinomialLoss
from qohort.estimators.parameters import (
    SEED,
    RandomState,
    one_of,
)
from qohort.features.scaling import apply
from qohort.models.base import Account, Classifier, Training
from qohort.models.classical.families import FAMILIES, Workload
from qohort.models.classical.portable.steps import Margins, Shares, has_margins
from qohort.models.fitting.any_estimator import weighting
from qohort.models.fitting.calibration import Calibration, calibrate, uncalibrated
from qohort.models.fitting.tuning import MOST_TRAINING_ROWS, tuning_folds
from qohort.outcomes.folds import Fold
from qohort.outcomes.sampling import at_most
from qohort.runtime.quiet import quietly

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


def _fitted(model: Any, X: np.ndarray, training: Training) -> Any:
    weights = training.sample_weight
    if weights is not None and isinstance(model, RandomForestClassifier):  # its trees draw as many rows as they sum to
        weights = weights / weights.mean()
    return model.fit(X, training.outcome.y, **weighting(model, weights))


def _held_out_scores(models: list[Any], training: Training, held: np.ndarray) -> list[np.ndarray]:
    """Pipelines that prepare their features in the same way, which can cost more than the fit, do it once."""
    alike = defaultdict(list)
    for number, model in enumerate(map(clone, models)):
        *preparation, last = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
        alike[joblib.hash(preparation)].append((number, preparation, last))
    scores: dict[int, np.ndarray] = {}
    for members in alike.values():
        rows, others = training.X, held
        for step in members[0][1]:
            rows, others = step.fit_transform(rows), step.transform(others)
        scores |= {number: class_scores(_fitted(last, rows, training), others) for number, _, last in members}
    return [scores[number] for number in range(len(models))]


class ClassicalClassifier(Classifier):
    """One of the study's baselines, tuned and calibrated.

    Of the family's eight settings, the one with the lowest held-out log loss after calibration is refitted
    to all rows.

    Parameters
    ----------
    family : "logistic", "spline", "tree", "forest", "boosting", "svm" or "mlp".
    random_state : fixes the inner folds and the model's own draws.

    Attributes
    ----------
    best_params_ : the setting that was chosen.
    estimator_ : the fitted scikit-learn model, or after loading its equivalent in arrays.
    """

    _rules: ClassVar = {
        "family": one_of(*FAMILIES),
        "random_state": SEED,
    }
    _stored: ClassVar = Classifier._stored | {
        "steps": "steps_",
        "calibration": "calibration_",
        "best_params": "best_params_",
        "estimator": "estimator_",
        "note": "note_",
    }

    def __init__(self, family: str = "logistic", *, random_state: RandomState = None) -> None:
        self.family = family
        self.random_state = random_state

    def _fit(self, training: Training, rng: np.random.Generator) -> None:
        family = FAMILIES[self.family]
        workload = Workload(len(training.X), self.n_features_in_, seed=int(rng.integers(2**31)), final=False)
        self.steps_ = (family.scaling(training),)
        X = apply(self.steps_, training.X)
        scaled = replace(training, X=X)
        labels = training.outcome.y
        folds = tuning_folds(labels, training.groups, rng)
        lighter = [(at_most(MOST_TRAINING_ROWS, rows, labels, rng), held) for rows, held in folds]
        loss = MultinomialLoss(len(self.classes_))

        def tried(candidates: list[dict], folds: list[Fold]) -> list[Trial]:
            if not folds:  # too few rows to hold any out
                return [Trial(0.0, uncalibrated(len(self.classes_)), candidates[0])]
            models = [family.build(workload, **settings) for settings in candidates]
            by_fold = [_held_out_scores(models, scaled[rows], X[held]) for rows, held in folds]
            held_out = np.concatenate([held for _, held in folds])
            truth, weights = labels[held_out], training.weights[held_out]
            trials = []
            for settings, scores in zip(candidates, np.concatenate(by_fold, axis=1), strict=True):
                calibration = calibrate(scores, truth, weights, trust=family.trust)
                penalty = family.trust * (calibration.slope - 1) ** 2 / 2
                trials.append(Trial(weights @ loss.value(calibration(scores), truth) + penalty, calibration, settings))
            return trials

        # A setting that does not converge is judged by its loss, like the others, so its warning says nothing.
        unchecked = config_context(assume_finite=True, skip_parameter_validation=True, enable_metadata_routing=False)
        with unchecked, quietly():
            best = min(tried(list(family.candidates), lighter), key=lambda trial: trial.loss)
            if folds and len(lighter[0][0]) < len(folds[0][0]):  # a fit to more rows needs less shrinking
                (best,) = tried([best.settings], folds)
            self.estimator_ = _fitted(family.build(workload._replace(final=True), **best.settings), X, scaled)
        self.calibration_ = best.calibration
        self.best_params_ = best.settings
        self.note_ = family.note(len(X))

    def _account(self) -> Account:
        return Account(note=self.note_)

    def _state(self) -> dict[str, Any]:
        if isinstance(self.estimator_, Margins | Shares):
            return super()._state()
        return super()._state() | {"estimator": FAMILIES[self.family].portable(self.estimator_)}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.calibration_(class_scores(self.estimator_, apply(self.steps_, X)))
