"""How many patients a model of a time to event needs (Riley et al., Stat Med 2019;38:1276)."""

import math
from dataclasses import dataclass

from qohort.statistics.classes.sample_size import CAUTIOUS_SHARE, MARGIN, OPTIMISM, SHRINKAGE, rows_for_shrinkage


@dataclass(frozen=True)
class Criteria:
    r_squared: float
    for_overall_risk: int
    for_shrinkage: int
    for_optimism: int

    @property
    def needed(self) -> int:
        return max(self.for_overall_risk, self.for_shrinkage, self.for_optimism)


def riley(
    parameters: int,
    rate: float,
    mean_follow_up: float,
    horizon: float,
    r_squared: float,
    cautious_share: float = CAUTIOUS_SHARE,
) -> Criteria:
    """For a rate of events and an expected Cox-Snell R², which is raised to the cautious one if lower."""
    events_each = rate * mean_follow_up
    largest = 1 - math.exp(2 * events_each * (math.log(events_each) - 1))
    r_squared = min(max(r_squared, cautious_share * largest), 0.99 * SHRINKAGE * largest)
    by_rate = horizon * math.exp(-rate * horizon)  # how the risk at the horizon moves with a constant rate
    return Criteria(
        r_squared,
        for_overall_risk=math.ceil((1.96 * by_rate / MARGIN) ** 2 * rate / mean_follow_up),
        for_shrinkage=rows_for_shrinkage(parameters, r_squared, SHRINKAGE),
        for_optimism=rows_for_shrinkage(parameters, r_squared, r_squared / (r_squared + OPTIMISM * largest)),
    )
