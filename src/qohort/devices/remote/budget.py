"""Shares a run's seconds among its jobs, as limits that the device enforces."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from qohort.devices.remote.checkpoint import Entry
from qohort.errors import InputError
from qohort.words import count

_LONGEST_JOB = 3 * 3600  # IBM's own limit


@dataclass
class TimeBudget:
    allowed: float | None
    """None where time cannot be limited."""
    to_come: int
    """The estimate for the jobs of later rounds."""
    entries: list[Entry] = field(default_factory=list)

    def add(self, entry: Entry, estimate: int) -> None:
        self.entries.append(entry)
        self.to_come -= estimate

    def limits(self, needs: Sequence[int]) -> list[int]:
        """For jobs that are about to go. What is left is shared in proportion, with later rounds too."""
        if self.allowed is None:
            return [0] * len(needs)
        used = sum(entry.spent + entry.time_limit for entry in self.entries)
        left, needed = self.allowed - used, sum(needs) + self.to_come
        if needed > left:
            raise InputError(
                f"This run has used up to {used:g} of its {self.allowed:g} seconds, and the rest needs about "
                f"{count(needed, 'second')}. To go on from there, run it with --max-seconds {math.ceil(used + needed)}."
            )
        return [min(int(need * left // needed), _LONGEST_JOB) for need in needs]
