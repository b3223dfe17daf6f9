"""What predictions of classes score.

With more than two classes, each is set against the rest and the figures are averaged. A figure that the rows do not
define is NaN.
"""

from collections.abc import Callable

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
SLOPE = Metric("calibration_slope", "Calibration slope", 2)
INTERCEPT = Metric("calibration_intercept", "Calibration intercept", 2)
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


def against_rest(labels: np.ndarray, probabilities: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each class that counts as an event: whether each row has it, and the row's risk of it."""
    return [(labels == k, probabilities[:, k]) for k in sought(probabilities.shape[1])]


def _mean(figure: Callable[[np.ndarray, np.ndarray], float], labels: np.ndarray, probabilities: np.ndarray) -> float:
    return float(np.mean([figure(event, risk) for event, risk in against_rest(labels, probabilities)]))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


def _auroc(event: np.ndarray, risk: np.ndarray) -> float:
    cases = event.sum()
    return _ratio(rankdata(risk)[event].sum() - cases * (cases + 1) / 2, cases * (len(event) - cases))


def auroc(labels: np.ndarray, probabilities: np.ndarray) -> float:
    return _mean(_auroc, labels, probabilities)


def _aucpr(event: np.ndarray, risk: np.ndarray) -> float:
    return average_precision_score(event, risk) if event.any() else np.nan


def _brier(event: np.ndarray, risk: np.ndarray) -> float:
    return np.mean((risk - event) ** 2)


def _last_coefficient(event: np.ndarray, design: np.ndarray, offset: np.ndarray | float) -> float:
    """Unpenalised logistic regression by Newton's method. NaN where it has no finite answer."""
    loss = BinomialLoss()
    coefficients = np.zeros(design.shape[1])
    for _ in range(40):
        scores = design @ coefficients + offset
        curvature = (design.T * loss.curvature(scores, event)) @ design
        if not np.linalg.det(curvature) > 1e-12:
            break
        step = np.linalg.solve(curvature, -(design.T @ loss.slope(scores, event)))
        coefficients += step / max(1, np.abs(design @ step).mean() / 2)  # full steps overshoot from afar
        if np.abs(step).max() < 1e-8:
            return coefficients[-1]
    return np.nan


def log_odds(risk: np.ndarray) -> np.ndarray:
    return logit(np.clip(risk, PROBABILITY_FLOOR, 1 - PROBABILITY_FLOOR))


def _calibration_slope(event: np.ndarray, risk: np.ndarray) -> float:
    return _last_coefficient(event, np.c_[np.ones(len(risk)), log_odds(risk)], 0.0)


def _calibration_intercept(event: np.ndarray, risk: np.ndarray) -> float:
    return _last_coefficient(event, np.ones((len(risk), 1)), log_odds(risk))


def _decisions(event: np.ndarray, positive: np.ndarray, threshold: np.ndarray) -> dict[str, float]:
    true_positives = (event & positive).sum()
    odds = threshold / (1 - threshold)
    return {
        "net_benefit": (true_positives - odds[positive & ~event].sum()) / len(event),
        "sensitivity": _ratio(true_positives, event.sum()),
        "specificity": _ratio((~event & ~positive).sum(), (~event).sum()),
        "precision": _ratio(true_positives, positive.sum()),
        "f1": _ratio(2 * true_positives, event.sum() + positive.sum()),
    }


def figures(scored: Scored) -> dict[str, float]:
    labels, probabilities = scored.outcome.y, scored.predictions
    n_classes = probabilities.shape[1]
    called = decide(probabilities, scored.thresholds)
    decisions = [_decisions(labels == k, called == k, scored.thresholds[:, k]) for k in range(n_classes)]
    losses = MultinomialLoss(n_classes).of_probabilities(probabilities, labels, PROBABILITY_FLOOR)
    return {
        "auroc": auroc(labels, probabilities),
        "aucpr": _mean(_aucpr, labels, probabilities),
        "brier": _mean(_brier, labels, probabilities),
        "log_loss": float(losses.mean()),
        "calibration_slope": _mean(_calibration_slope, labels, probabilities),
        "calibration_intercept": _mean(_calibration_intercept, labels, probabilities),
        **{name: float(np.mean([decisions[k][name] for k in sought(n_classes)])) for name in decisions[0]},
        "accuracy": float(np.mean(called == labels)),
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
