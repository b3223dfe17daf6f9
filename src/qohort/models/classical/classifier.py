"""A classical model, tuned on inner folds and calibrated on the same held-out scores."""

import warnings
from typing import Any, ClassVar

import numpy as np
from scipy.special import log_softmax
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import StrOptions

from qohort.features.scaling import apply, ranks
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
        self.steps_ = (ranks(X).standardised(X),) if family.ranked else ()
        X = apply(self.steps_, X)
        folds = tuning_folds(labels, groups, rng)
        lighter = [(at_most(MOST_TRAINING_ROWS, training, labels, rng), held) for training, held in folds]

        def tried(settings: dict, folds: list[Fold]) -> tuple[float, Calibration]:
            if not folds:  # too few rows to hold any out
                return 0.0, Calibration(1.0, np.zeros(len(self.classes_)))
            fits = (family.build(job, **settings).fit(X[training], labels[training]) for training, _ in folds)
            scores = np.vstack([class_scores(fit, X[held]) for fit, (_, held) in zip(fits, folds, strict=True)])
            truth = np.concatenate([labels[held] for _, held in folds])
            calibration = calibrate(scores, truth, trust=family.trust)
            loss = -log_softmax(calibration(scores), axis=1)[np.arange(len(truth)), truth].sum()
            return loss + family.trust * (calibration.slope - 1) ** 2 / 2, calibration

        checked_already = config_context(assume_finite=True, skip_parameter_validation=True)
        with checked_already, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            trials = [(*tried(settings, lighter), settings) for settings in family.candidates]
            _, self.calibration_, self.best_params_ = min(trials, key=lambda trial: trial[0])
            if folds and len(lighter[0][0]) < len(folds[0][0]):  # a fit to more rows needs less shrinking
                self.calibration_ = tried(self.best_params_, folds)[1]
            self.estimator_ = family.build(job._replace(final=True), **self.best_params_).fit(X, labels)

        approximate = self.family == "svm" and len(X) > EXACT_SVM_ROWS
        note = f"Above {EXACT_SVM_ROWS:,} rows its kernel is approximated by {NYSTROEM_FEATURES} Nyström features."
        self.note_ = note if approximate else None

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.calibration_(class_scores(self.estimator_, apply(self.steps_, X)))
