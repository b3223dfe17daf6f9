"""Which times a cohort's follow-up can give risks for."""

import math
from numbers import Real

import numpy as np

from qohort.errors import InputError
from qohort.outcomes.survival import TimeToEvent
from qohort.words import count, duration

LEAST_AT_RISK = 10
LEAST_EVENTS = 5
USUAL_SHARE_AT_RISK = 0.25

_OF_DAYS = (1, 2, 3, 7, 14, 30, 60, 90, 180, 365, 730, 1095, 1825, 3650, 7300)
_ROUND = {"days": _OF_DAYS, "weeks": (1, 2, 4, 8, 12, 26, 52, 104, 260), "months": (1, 3, 6, 12, 24, 36, 60, 120, 240)}
_IN_ANY_UNIT = tuple(float(f"{digit}e{power}") for power in range(-4, 10) for digit in (1, 2, 3, 5))


def checked_horizon(horizon: object) -> float:
    if not (isinstance(horizon, Real) and 0 < float(horizon) < math.inf):
        raise InputError(f"--horizon takes a number above 0, in the unit of --time, not {horizon!r}.")
    return float(horizon)


def round_horizon(outcome: TimeToEvent) -> float:
    """The latest that a quarter of the rows reach. If too few events come before it, the first with enough."""
    usable = _usable_horizons(outcome)
    if not usable:
        raise InputError(
            f"At no round time have there been {LEAST_EVENTS} events while {LEAST_AT_RISK} patients are still "
            "followed. Check --time and --positive, give a --horizon, or add patients."
        )
    usual = [horizon for horizon in usable if outcome.at(horizon).is_at_risk.mean() >= USUAL_SHARE_AT_RISK]
    return float(usual[-1] if usual else usable[0])


def _usable_horizons(outcome: TimeToEvent) -> list[float]:
    longest = outcome.times.max()
    looks_like_days = 200 < longest < 20_000 and not (outcome.times % 1).any()
    customary = _ROUND.get(outcome.unit or ("days" if looks_like_days else ""), ())
    for horizons in (customary, _IN_ANY_UNIT):
        tried = (outcome.at(horizon) for horizon in horizons if longest / 1000 < horizon <= longest)
        usable = [own.horizon for own in tried if own.is_at_risk.sum() >= LEAST_AT_RISK and own.events >= LEAST_EVENTS]
        if usable:
            return usable
    return []


def require_usable_horizon(outcome: TimeToEvent, least_at_risk: int, least_events: int) -> None:
    horizon = duration(outcome.horizon, outcome.unit)
    at_risk = int(np.sum(outcome.is_at_risk))
    if at_risk < least_at_risk:
        problem = "is past follow-up" if not at_risk else f"leaves only {count(at_risk, 'row')} still followed"
        needed = f"{least_at_risk} who reach it"
    elif outcome.events < least_events:
        problem = f"has {count(outcome.events, 'event') if outcome.events else 'no events'} before it"
        needed = count(least_events, "event")
    else:
        return
    example = f", such as {round_horizon(outcome):g}" if _usable_horizons(outcome) else ""
    raise InputError(
        f"A horizon of {horizon} {problem}, and it takes {needed}. "
        f"Check the unit of --time, or choose another --horizon{example}."
    )
