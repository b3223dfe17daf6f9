"""How many patients a prediction model needs (Riley et al., BMJ 2020;368:m441)."""

import math
from dataclasses import dataclass

SHRINKAGE, OPTIMISM, MARGIN = 0.9, 0.05, 0.05
MOST_PARAMETERS = 30  # that the formula for the prediction error was derived on
CAUTIOUS_SHARE = 0.15  # of the largest possible R², which they advise assuming where nothing more is known


@dataclass(frozen=True)
class Criteria:
    r_squared: float
    for_overall_risk: int
    for_prediction_error: int
    for_shrinkage: int
    for_optimism: int

    @property
    def needed(self) -> int:
        return max(self.for_overall_risk, self.for_prediction_error, self.for_shrinkage, self.for_optimism)


def _null_loss(prevalence: float) -> float:
    return -prevalence * math.log(prevalence) - (1 - prevalence) * math.log(1 - prevalence)


def cox_snell(log_loss: float, prevalence: float) -> float:
    return 1 - math.exp(2 * (log_loss - _null_loss(prevalence)))


def _for_prediction_error(parameters: int, prevalence: float) -> int:
    """For a mean absolute error in the patients' risks of at most the margin. They take it from van Smeden et al."""
    rarer = min(prevalence, 1 - prevalence)
    log_error_of_one = -0.508 + 0.259 * math.log(rarer) + 0.504 * math.log(min(parameters, MOST_PARAMETERS))
    return math.ceil(math.exp((log_error_of_one - math.log(MARGIN)) / 0.544))


def rows_for_shrinkage(parameters: int, r_squared: float, shrinkage: float) -> int:
    return math.ceil(parameters / ((shrinkage - 1) * math.log(1 - r_squared / shrinkage)))


def riley(parameters: int, prevalence: float, r_squared: float) -> Criteria:
    """For a binary outcome and an expected Cox-Snell R², which is raised to the cautious one if lower."""
    largest = cox_snell(0.0, prevalence)
    r_squared = max(r_squared, CAUTIOUS_SHARE * largest)

    return Criteria(
        r_squared,
        for_overall_risk=math.ceil((1.96 / MARGIN) ** 2 * prevalence * (1 - prevalence)),
        for_prediction_error=_for_prediction_error(parameters, prevalence),
        for_shrinkage=rows_for_shrinkage(parameters, r_squared, SHRINKAGE),
        for_optimism=rows_for_shrinkage(parameters, r_squared, r_squared / (r_squared + OPTIMISM * largest)),
    )
