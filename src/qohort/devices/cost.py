"""What a run will use, worked out before anything is sent, and the user's consent to it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

from qohort.errors import InputError
from qohort.words import count

DEFAULT_MAX_SHOTS = 10_000_000  # on a real device
DEFAULT_MAX_SECONDS = 60  # a tenth of what IBM's free plan gives in a month


@dataclass(frozen=True)
class Cost:
    """If no job fails. Only `seconds` includes the calibrations that mitigation adds."""

    jobs: int
    circuits: int
    shots: int | None
    """In all. None where the user's own estimator chooses them."""
    seconds: int | None = None
    """An estimate of the time that IBM bills. None elsewhere."""

    def __str__(self) -> str:
        amounts = (self.jobs, "job"), (self.circuits, "circuit"), (self.shots, "shot")
        time = f", about {count(self.seconds, 'second')} of billed time" if self.seconds else ""
        return ", ".join(count(amount, noun) for amount, noun in amounts if amount) + time


@dataclass(frozen=True)
class Budget:
    shots: int | None
    seconds: float | None = None

    def excesses(self, cost: Cost) -> dict[str, str]:
        """Each option that is too low, with its amount."""
        found = {}
        if self.seconds and (cost.seconds or 0) > self.seconds:
            found["--max-seconds"] = f"{self.seconds:,g} seconds"
        if self.shots and (cost.shots or 0) > self.shots:
            found["--max-shots"] = f"{self.shots:,} shots"
        return found

    def require(self, cost_of: Callable[[int, int | None], Cost], n_rows: int, shots: int | None) -> None:
        """`cost_of` takes the rows and the shots a circuit."""
        cost = cost_of(n_rows, shots)
        if not (excesses := self.excesses(cost)):
            return
        most_shots = self._most(lambda fewer: cost_of(n_rows, fewer), shots or 0)
        most_rows = self._most(lambda fewer: cost_of(fewer, shots), n_rows)
        ways = [f"--shots {most_shots}"] if most_shots else []
        ways += [count(most_rows, "row")] if most_rows else []
        advice = f"It would fit with {', or with '.join(ways)}. Or" if ways else "Use fewer rows and --shots, or"
        raise InputError(
            f"This run needs {cost}, and the budget is {' and '.join(excesses.values())}. Nothing was run. "
            f"{advice} raise {' and '.join(excesses)}."
        )

    def _most(self, cost_of: Callable[[int], Cost], too_many: int) -> int:
        """The largest amount that fits, or 0."""
        return bisect_left(range(1, too_many), True, key=lambda amount: bool(self.excesses(cost_of(amount))))


def require_consent(notice: str, ask: Callable[[str], bool] | None) -> None:
    if ask is None:
        raise InputError(f"{notice}\nNothing was sent. To send, give the Device yes=True, or a function as consent=.")
    if not ask(notice):
        raise InputError("Nothing was sent. To send, answer yes, or agree beforehand with --yes (in Python, yes=True).")
