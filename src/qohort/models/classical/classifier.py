"""A classical model, tuned on inner folds and calibrated on the same held-out scores."""

import warnings
from collections import defaultdict
from typing import Any, ClassVar

import joblib
import numpy as np
from scipy.special import log_softmax
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils._param_validation import StrOptions

from qohort.features.scaling import apply
from qohort.models.base import Classifier, RandomState
from qohort.models.classical.families import EXACT_SVM_ROWS, FAMILIES, NYSTROEM_FEATURES, Job
from qohort.models.fitting.calibration import Calibration, calibrate
from qohort.models.fitting.folds import Fold
from qohort.models.fitting.tuning import MOST_TRAINING_ROWS, at_most, tuning_folds

_LEAST_SHARE = 0.005  # a leaf without a class has not proved it impossible


def class_scores(estimator: Any, X: np.ndarray) -> np.ndarray:
    if not hasattr(estimator, "decision_function"):
        return np.log(estimator.predict_proba(X) + _LEAST_SHARE)
    scores = estimator.decision_function(X)
    return scores if scores.ndim == 2 else np.c_[np.zeros(len(scores)), scores]


def _held_out_scores(models: list[Any], X: np.ndarray, labels: np.ndarray, held: np.ndarray) -> list[np.ndarray]:
    """Pipelines that prepare their features in the same way, which can cost more than the fit, do it once."""
    alike = defaultdict(list)
    for number, model in enumerate(map(clone, models)):
        *preparation, last = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
        alike[joblib.hash(preparation)].append((number, preparation, last))
    scores: dict[int, np.ndarray] = {}
    for members in alike.values():
        rows, others = X, held
        for step in members[0][1]:
            rows, others = step.fit_transform(rows), step.transform(others)
        scores |= {number: class_scores(last.fit(rows, labels), others) for number, _, last in members}
    return [scores[number] for number in range(len(models))]


class ClassicalClassifier(Classifier):
    """One of the study's baselines: "logistic", "spline", "tree", "forest", "boosting", "svm" or "mlp".

    Of the family's eight settings, the one with the lowest held-out log loss after calibration is refitted
    to all rows. It is `best_params_`, and the fitted scikit-learn model is `estimator_`.
    """

    _parameter_constraints: ClassVar[dict[str, list]] = {
        "family": [StrOptions(set(FAMILIES))],
        "random_state": ["random_state"],
    }

    def __init__(self, family: str = "logistic", *, random_state: RandomState = None) -> None:
        self.family = family
        self.random_state = random_state

    def _fit(self, X: np.ndarray, labels: np.ndarray, groups: Any, rng: np.random.Generator) -> None:
        family, job = FAMILIES[self.family], Job(len(X), X.shape[1], int(rng.integers(2**31)), final=False)
        self.steps_ = (family.scaling(X),) if family.scaling else ()
        X = apply(self.steps_, X)
        folds = tuning_folds(labels, groups, rng)
        lighter = [(at_most(MOST_TRAINING_ROWS, training, labels, rng), held) for training, held in folds]

        def tried(candidates: list[dict], folds: list[Fold]) -> list[tuple[float, Calibration, dict]]:
            """The held-out loss and the calibration of each candidate."""
            if not folds:  # too few rows to hold any out
                return [(0.0, Calibration(1.0, np.zeros(len(self.classes_))), candidates[0])]
            models = [family.build(job, **settings) for settings in candidates]
            by_fold = [_held_out_scores(models, X[training], labels[training], X[held]) for training, held in folds]
            truth, trials = np.concatenate([labels[held] for _, held in folds]), []
            for settings, scores in zip(candidates, np.concatenate(by_fold, axis=1), strict=True):
                calibration = calibrate(scores, truth, trust=family.trust)
                loss = -log_softmax(calibration(scores), axis=1)[np.arange(len(truth)), truth].sum()
                trials.append((loss + family.trust * (calibration.slope - 1) ** 2 / 2, calibration, settings))
            return trials

        checked_already = config_context(assume_finite=True, skip_parameter_validation=True)
        with checked_already, warnings.catch_warnings():
            warnings.resetwarnings()  # scikit-learn installs each filter again for every tree and every binned column
            warnings.simplefilter("ignore")  # a setting that does not converge is judged by its loss, like the others
            trials = tried(list(family.candidates), lighter)
            _, self.calibration_, self.best_params_ = min(trials, key=lambda trial: trial[0])
            if folds and len(lighter[0][0]) < len(folds[0][0]):  # a fit to more rows needs less shrinking
                self.calibration_ = tried([self.best_params_], folds)[0][1]
            self.estimator_ = family.build(job._replace(final=True), **self.best_params_).fit(X, labels)

        approximate = self.family == "svm" and len(X) > EXACT_SVM_ROWS
        note = f"Above {EXACT_SVM_ROWS:,} rows its kernel is approximated by {NYSTROEM_FEATURES} Nyström features."
        self.note_ = note if approximate else None

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.calibration_(class_scores(self.estimator_, apply(self.steps_, X)))
