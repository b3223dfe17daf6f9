"""What risks at a horizon score under censoring. A figure that the rows do not define is NaN.

A row whose outcome at the horizon is known also stands for those like it that were censored before: it is weighted by
one over its chance of having been followed so long. That takes censoring to be unrelated to risk.
"""

import numpy as np

from qohort.outcomes.incidence import LifeTable
from qohort.outcomes.survival import EVENT, TimeToEvent
from qohort.statistics.assessment import Metric
from qohort.statistics.classes.metrics import (
    AUROC,
    BRIER,
    NET_BENEFIT,
    PRECISION,
    PROBABILITY_FLOOR,
    SENSITIVITY,
    SLOPE,
    SPECIFICITY,
    Event,
    at_threshold,
)
from qohort.statistics.scored import Scored
from qohort.statistics.survival.concordance import Pairs
from qohort.statistics.survival.cox import RiskSets, fit_cox

C_INDEX = Metric("c_index", "Harrell's C", 3, 0, 1, is_concordance=True)
UNO = Metric("uno_c", "Uno's C", 3, 0, 1, is_concordance=True)
SCALED_BRIER = Metric("scaled_brier", "Scaled Brier score", 3, most=1)
OBSERVED_EXPECTED = Metric("observed_expected", "Observed / expected", 2, 0, is_calibration=True, is_ratio=True)

OF_RISKS = (AUROC, C_INDEX, UNO, BRIER, SCALED_BRIER, OBSERVED_EXPECTED, SLOPE)
OF_DECISIONS = (SENSITIVITY, SPECIFICITY, PRECISION, NET_BENEFIT)


def timed(scored: Scored) -> TimeToEvent:
    assert isinstance(scored.outcome, TimeToEvent)
    return scored.outcome


class AtHorizon:
    """The rows of a time to event, with follow-up cut off at the horizon."""

    def __init__(self, outcome: TimeToEvent) -> None:
        self.outcome = outcome
        times, self.places = np.unique(np.minimum(outcome.times, outcome.horizon), return_inverse=True)
        self.table = LifeTable.of(outcome.causes_by_horizon, times[self.places])
        self.followed = self.table.followed_before[0, self.places]
        """Each row's chance of not being censored before its time."""

    @property
    def incidence(self) -> float:
        return float(self.table.incidence[0, -1])

    def event(self, risks: np.ndarray) -> Event:
        return Event(self.outcome.strata == 1, risks, self.outcome.is_known / self.followed)

    @property
    def pseudo_values(self) -> np.ndarray:
        """What stands for each row's outcome, censored or not, by the infinitesimal jackknife."""
        endings = np.minimum(self.outcome.causes_by_horizon, EVENT + 1)
        return self.incidence + len(endings) * self.table.influence[endings, 0, self.places]


def auroc(event: Event) -> float:
    ranks = np.unique(event.risk, return_inverse=True)[1]
    cases, controls = (np.bincount(ranks, event.weights * side) for side in (event.happened, ~event.happened))
    pairs = cases.sum() * controls.sum()
    return float(cases @ (controls.cumsum() - controls / 2) / pairs) if pairs else np.nan


def log_hazards(risks: np.ndarray) -> np.ndarray:
    """The logs of the cumulative hazards that give these risks."""
    return np.log(-np.log1p(-np.clip(risks, PROBABILITY_FLOOR, 1 - PROBABILITY_FLOOR)))


def _calibration_slope(rows: AtHorizon, risks: np.ndarray) -> float:
    """By a Cox model up to the horizon (McLernon et al., 2023), or if events compete, by pseudo-values."""
    outcome, scores = rows.outcome, log_hazards(risks)
    if outcome.n_causes > 1:
        return _slope_of_pseudo_values(rows.pseudo_values, scores)
    fit = fit_cox(RiskSets(outcome.strata == 1, outcome.times), scores[:, None])
    return float(fit.coefficients[0]) if fit.has_converged else np.nan


def _slope_of_pseudo_values(observed: np.ndarray, scores: np.ndarray) -> float:
    """Least squares through the complementary log-log link (van Geloven et al., 2022), by Gauss and Newton."""
    design = np.c_[np.ones(len(scores)), scores - scores.mean()]
    coefficients = np.array([log_hazards(observed.mean()), 0.0])
    for _ in range(100):
        hazards = np.exp(np.minimum(design @ coefficients, 5))
        free = np.exp(-hazards)
        slopes = design.T * hazards * free
        if not np.linalg.det(curvature := slopes @ slopes.T) > 1e-14:
            break
        step = np.linalg.solve(curvature, slopes @ (observed - 1 + free))
        coefficients += step / max(1, np.abs(design @ step).mean())
        if np.abs(step).max() < 1e-5:
            return float(coefficients[1])
    return np.nan


def net_benefit(treated: LifeTable, harm: np.ndarray, n_rows: int) -> np.ndarray:
    """Of each group, from its own incidence (Vickers et al., 2008). `harm` is the odds of its threshold."""
    incidence = treated.incidence[:, -1]
    return treated.at_risk[:, 0] / n_rows * (incidence - (1 - incidence) * harm)


def figures(scored: Scored) -> dict[str, float]:
    outcome, risks, thresholds = timed(scored), scored.predictions[:, 1], scored.thresholds[:, 1]
    rows = AtHorizon(outcome)
    event = rows.event(risks)
    if not outcome.is_at_risk.any():  # follow-up ended too soon
        return dict.fromkeys((metric.name for metric in OF_RISKS + OF_DECISIONS), np.nan)
    pairs = Pairs(outcome.causes, outcome.times, risks)
    brier = event.mean((risks - event.happened) ** 2)
    by_guessing = rows.incidence * (1 - rows.incidence)
    is_treated = risks >= thresholds
    decisions = at_threshold(event.happened, is_treated, thresholds, event.weights)
    by_treatment = LifeTable.of(outcome.causes_by_horizon, rows.places, is_treated.astype(int), 2)
    return {
        "auroc": auroc(event),
        "c_index": pairs.harrell(),
        "uno_c": pairs.uno(rows.followed, outcome.strata == 1),
        "brier": brier,
        "scaled_brier": 1 - brier / by_guessing if by_guessing else np.nan,
        "observed_expected": rows.incidence / max(risks.mean(), PROBABILITY_FLOOR),
        "calibration_slope": _calibration_slope(rows, risks),
        **{metric.name: decisions[metric.name] for metric in (SENSITIVITY, SPECIFICITY, PRECISION)},
        "net_benefit": float(net_benefit(by_treatment, np.mean(thresholds / (1 - thresholds)), len(risks))[1]),
    }


def trials(scored: Scored) -> dict[str, float]:
    outcome = timed(scored)
    controls, cases = np.maximum(np.bincount(outcome.strata, outcome.is_known, 2), 1)
    treated = outcome.is_known & (scored.predictions[:, 1] >= scored.thresholds[:, 1])
    return {"sensitivity": cases, "specificity": controls, "precision": max(treated.sum(), 1)}
