"""What predictions of classes score.

With more than two classes, each is set against the rest and the figures are averaged. A figure that the rows do not
define is NaN.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import logit
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score

from qohort.engine.losses import BinomialLoss, MultinomialLoss
from qohort.outcomes.classes import sought
from qohort.statistics.assessment import Metric
from qohort.statistics.scored import Scored

PROBABILITY_FLOOR = 1e-6  # risks are kept this far from 0 and 1 before a logarithm is taken

AUROC = Metric("auroc", "AUROC", 3, 0, 1, is_concordance=True)
AUCPR = Metric("aucpr", "AUCPR", 3, 0, 1)
BRIER = Metric("brier", "Brier score", 3, 0, 1)
LOG_LOSS = Metric("log_loss", "Log loss", 3, 0)
SLOPE = Metric("calibration_slope", "Calibration slope", 2, is_calibration=True, by_chance=0)
INTERCEPT = Metric("calibration_intercept", "Calibration intercept", 2, is_calibration=True)
SENSITIVITY = Metric("sensitivity", "Sensitivity", 2, 0, 1)
SPECIFICITY = Metric("specificity", "Specificity", 2, 0, 1)
PRECISION = Metric("precision", "Precision", 2, 0, 1)
F1 = Metric("f1", "F1", 2, 0, 1)
ACCURACY = Metric("accuracy", "Accuracy", 2, 0, 1)
BALANCED_ACCURACY = Metric("balanced_accuracy", "Balanced accuracy", 2, 0, 1)
NET_BENEFIT = Metric("net_benefit", "Net benefit", 3, most=1)

OF_RISKS = (AUROC, AUCPR, BRIER, LOG_LOSS, SLOPE, INTERCEPT)
OF_DECISIONS = (SENSITIVITY, SPECIFICITY, PRECISION, F1, ACCURACY, BALANCED_ACCURACY, NET_BENEFIT)


def decide(probabilities: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """The class furthest above its threshold, by ratio. Of two: is the risk at least its threshold?"""
    if probabilities.shape[1] == 2:
        return (probabilities[:, 1] >= thresholds[..., 1]).astype(int)
    return (probabilities / thresholds).argmax(axis=1)


class Event(NamedTuple):
    """One class against the rest."""

    happened: np.ndarray
    risk: np.ndarray
    weights: np.ndarray

    def mean(self, values: np.ndarray) -> float:
        return float(self.weights @ values / self.weights.sum())


def against_rest(scored: Scored) -> list[Event]:
    """For each class that counts as an event."""
    y, weights = scored.outcome.y, scored.outcome.weights
    return [Event(y == k, scored.predictions[:, k], weights) for k in sought(scored.predictions.shape[1])]


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


def _auroc(event: np.ndarray, risk: np.ndarray) -> float:
    cases = event.sum()
    return _ratio(rankdata(risk)[event].sum() - cases * (cases + 1) / 2, cases * (len(event) - cases))


def auroc(labels: np.ndarray, probabilities: np.ndarray) -> float:
    return float(np.mean([_auroc(labels == k, probabilities[:, k]) for k in sought(probabilities.shape[1])]))


def auroc_error(value: float, sizes: np.ndarray) -> float:
    """Its standard error for so many patients of each class (Hanley and McNeil, 1982)."""
    cases = np.maximum(sizes[sought(len(sizes))], 1)
    controls = np.maximum(sizes.sum() - cases, 1)
    shared_by_cases = (cases - 1) * (1 - value) / (2 - value)
    shared_by_controls = (controls - 1) * value / (1 + value)
    variances = value * (1 - value) * (1 + shared_by_cases + shared_by_controls) / (cases * controls)
    return float(np.sqrt(variances.sum()) / len(cases))


def _aucpr(event: Event) -> float:
    if not event.happened.any():
        return np.nan
    return average_precision_score(event.happened, event.risk, sample_weight=event.weights)


def _brier(event: Event) -> float:
    return event.mean((event.risk - event.happened) ** 2)


def _last_coefficient(event: Event, design: np.ndarray, offset: np.ndarray | float) -> float:
    """Unpenalised logistic regression by Newton's method. NaN where it has no finite answer."""
    loss = BinomialLoss()
    coefficients = np.zeros(design.shape[1])
    for _ in range(40):
        scores = design @ coefficients + offset
        curvature = (design.T * event.weights * loss.curvature(scores, event.happened)) @ design
        if not np.linalg.det(curvature) > 1e-12:
            break
        step = np.linalg.solve(curvature, -(design.T @ (event.weights * loss.slope(scores, event.happened))))
        coefficients += step / max(1, np.abs(design @ step).mean() / 2)  # full steps overshoot from afar
        if np.abs(step).max() < 1e-8:
            return coefficients[-1]
    return np.nan


def log_odds(risk: np.ndarray) -> np.ndarray:
    return logit(np.clip(risk, PROBABILITY_FLOOR, 1 - PROBABILITY_FLOOR))


def _calibration_slope(event: Event) -> float:
    return _last_coefficient(event, np.c_[np.ones(len(event.risk)), log_odds(event.risk)], 0.0)


def _calibration_intercept(event: Event) -> float:
    return _last_coefficient(event, np.ones((len(event.risk), 1)), log_odds(event.risk))


def at_threshold(
    event: np.ndarray, positive: np.ndarray, threshold: np.ndarray, weights: np.ndarray
) -> dict[str, float]:
    true_positives = weights @ (event & positive)
    odds = threshold / (1 - threshold)
    return {
        "net_benefit": (true_positives - (weights * odds) @ (positive & ~event)) / weights.sum(),
        "sensitivity": _ratio(true_positives, weights @ event),
        "specificity": _ratio(weights @ (~event & ~positive), weights @ ~event),
        "precision": _ratio(true_positives, weights @ positive),
        "f1": _ratio(2 * true_positives, weights @ event + weights @ positive),
    }


def figures(scored: Scored) -> dict[str, float]:
    labels, probabilities, weights = scored.outcome.y, scored.predictions, scored.outcome.weights
    n_classes = probabilities.shape[1]
    events = against_rest(scored)
    called = decide(probabilities, scored.thresholds)
    decisions = [at_threshold(labels == k, called == k, scored.thresholds[:, k], weights) for k in range(n_classes)]
    losses = MultinomialLoss(n_classes).of_probabilities(probabilities, labels, PROBABILITY_FLOOR)

    def mean(figure: Callable[[Event], float]) -> float:
        return float(np.mean([figure(event) for event in events]))

    return {
        "auroc": auroc(labels, probabilities),
        "aucpr": mean(_aucpr),
        "brier": mean(_brier),
        "log_loss": events[0].mean(losses),
        "calibration_slope": mean(_calibration_slope),
        "calibration_intercept": mean(_calibration_intercept),
        **{name: float(np.mean([decisions[k][name] for k in sought(n_classes)])) for name in decisions[0]},
        "accuracy": events[0].mean(called == labels),
        "balanced_accuracy": float(np.mean([of_class["sensitivity"] for of_class in decisions])),
    }


def trials(scored: Scored) -> dict[str, float]:
    sizes = scored.outcome.sizes
    events = sought(len(sizes))
    positives = np.bincount(decide(scored.predictions, scored.thresholds), minlength=len(sizes))

    def effective(counts: np.ndarray) -> float:
        return len(counts) ** 2 / (1 / np.maximum(counts, 1)).sum()

    return {
        "sensitivity": effective(sizes[events]),
        "specificity": effective(len(scored) - sizes[events]),
        "precision": effective(positives[events]),
        "aucpr": effective(sizes[events]),
        "f1": effective(sizes),
        "accuracy": len(scored),
        "balanced_accuracy": effective(sizes),
    }
