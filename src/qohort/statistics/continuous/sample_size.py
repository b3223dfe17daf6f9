"""How many patients a model of a measurement needs (Riley et al., Stat Med 2019;38:1262)."""

import math
from bisect import bisect_left
from dataclasses import dataclass

from qohort.statistics.classes.sample_size import CAUTIOUS_SHARE, OPTIMISM, SHRINKAGE

FOR_THE_SPREAD = 234  # degrees of freedom give the errors' standard deviation within 10%
MARGIN = 0.1  # of the mean


@dataclass(frozen=True)
class Criteria:
    r_squared: float
    for_mean: int
    for_spread: int
    for_shrinkage: int
    for_optimism: int

    @property
    def needed(self) -> int:
        return max(self.for_mean, self.for_spread, self.for_shrinkage, self.for_optimism)


def riley(parameters: int, r_squared: float, variation: float) -> Criteria:
    """For an expected R², which is raised to the cautious one if lower, and the outcome's sd over its mean."""
    r_squared = min(max(r_squared, CAUTIOUS_SHARE), 0.99)

    def shrinkage(n: int) -> float:
        apparent = (r_squared * (n - parameters - 1) + parameters) / (n - 1)
        return 1 + (parameters - 2) / (n * math.log(1 - apparent))

    sizes = range(parameters + 2, 1000 * (parameters + 2))
    return Criteria(
        r_squared,
        for_mean=math.ceil((1.96 * variation / MARGIN) ** 2 * (1 - r_squared)),
        for_spread=FOR_THE_SPREAD + parameters,
        for_shrinkage=sizes[bisect_left(sizes, SHRINKAGE, key=shrinkage)],
        for_optimism=math.ceil(1 + parameters * (1 - r_squared) / OPTIMISM),
    )
