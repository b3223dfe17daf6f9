"""What a set of held-out predictions scores. With more than two classes, each is set against the rest and
the figures are averaged. A figure that the rows do not define is NaN."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score

from qohort.predictors.predictor import decide

SUREST = 1e-6  # risks are kept this far from 0 and 1 before a logarithm is taken


@dataclass(frozen=True)
class Scored:
    """Rows with their outcome, their probabilities and the thresholds that were set without them."""

    labels: np.ndarray
    probabilities: np.ndarray
    thresholds: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Scored":
        return Scored(self.labels[rows], self.probabilities[rows], self.thresholds[rows])

    @property
    def events(self) -> range:
        """The classes that count as an event."""
        n_classes = self.probabilities.shape[1]
        return range(n_classes == 2, n_classes)

    def against_rest(self, figure: Callable[[np.ndarray, np.ndarray], float]) -> float:
        return float(np.mean([figure(self.labels == k, self.probabilities[:, k]) for k in self.events]))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


def _auroc(event: np.ndarray, risk: np.ndarray) -> float:
    cases = event.sum()
    return _ratio(rankdata(risk)[event].sum() - cases * (cases + 1) / 2, cases * (len(event) - cases))


def _aucpr(event: np.ndarray, risk: np.ndarray) -> float:
    return average_precision_score(event, risk) if event.any() else np.nan


def _last_coefficient(event: np.ndarray, design: np.ndarray, offset: np.ndarray | float) -> float:
    """Unpenalised logistic regression by Newton's method. NaN where it has no finite answer."""
    coefficients = np.zeros(design.shape[1])
    for _ in range(40):
        fitted = expit(design @ coefficients + offset)
        curvature = (design.T * (fitted * (1 - fitted))) @ design
        if not np.linalg.det(curvature) > 1e-12:
            break
        step = np.linalg.solve(curvature, design.T @ (event - fitted))
        coefficients += step / max(1, np.abs(design @ step).mean() / 2)  # full steps overshoot from afar
        if np.abs(step).max() < 1e-8:
            return coefficients[-1]
    return np.nan


def _log_odds(risk: np.ndarray) -> np.ndarray:
    return logit(np.clip(risk, SUREST, 1 - SUREST))


def _calibration_slope(event: np.ndarray, risk: np.ndarray) -> float:
    return _last_coefficient(event, np.c_[np.ones(len(risk)), _log_odds(risk)], 0.0)


def _calibration_intercept(event: np.ndarray, risk: np.ndarray) -> float:
    return _last_coefficient(event, np.ones((len(risk), 1)), _log_odds(risk))


def auroc(scored: Scored) -> float:
    return scored.against_rest(_auroc)


def log_loss(scored: Scored) -> float:
    given = scored.probabilities[np.arange(len(scored.labels)), scored.labels]
    return float(-np.log(np.maximum(given, SUREST)).mean())


def _decisions(scored: Scored, called: np.ndarray, k: int) -> dict[str, float]:
    event, alarm = scored.labels == k, called == k
    hits, odds = (event & alarm).sum(), scored.thresholds[:, k] / (1 - scored.thresholds[:, k])
    return {
        "net_benefit": (hits - odds[alarm & ~event].sum()) / len(event),
        "sensitivity": _ratio(hits, event.sum()),
        "specificity": _ratio((~event & ~alarm).sum(), (~event).sum()),
        "precision": _ratio(hits, alarm.sum()),
        "f1": _ratio(2 * hits, event.sum() + alarm.sum()),
    }


def figures(scored: Scored) -> dict[str, float]:
    called = decide(scored.probabilities, scored.thresholds)
    decisions = [_decisions(scored, called, k) for k in range(scored.probabilities.shape[1])]
    return {
        "auroc": auroc(scored),
        "aucpr": scored.against_rest(_aucpr),
        "brier": scored.against_rest(lambda event, risk: np.mean((risk - event) ** 2)),
        "log_loss": log_loss(scored),
        "calibration_slope": scored.against_rest(_calibration_slope),
        "calibration_intercept": scored.against_rest(_calibration_intercept),
        **{name: float(np.mean([decisions[k][name] for k in scored.events])) for name in decisions[0]},
        "accuracy": float(np.mean(called == scored.labels)),
        "balanced_accuracy": float(np.mean([of_class["sensitivity"] for of_class in decisions])),
    }


def denominators(scored: Scored) -> dict[str, float]:
    """For each figure that is a share, how many rows it is in effect a share of."""
    n_classes, n = scored.probabilities.shape[1], len(scored.labels)
    sizes = np.bincount(scored.labels, minlength=n_classes)
    alarms = np.bincount(decide(scored.probabilities, scored.thresholds), minlength=n_classes)

    def effective(counts: np.ndarray) -> float:
        return len(counts) ** 2 / (1 / np.maximum(counts, 1)).sum()

    cases = sizes[scored.events]
    return {
        "sensitivity": effective(cases),
        "specificity": effective(n - cases),
        "precision": effective(alarms[scored.events]),
        "aucpr": effective(cases),
        "f1": effective(sizes),
        "accuracy": n,
        "balanced_accuracy": effective(sizes),
    }
