"""Errors that are the user's to fix."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """Something in the user's file or settings. The message names the cause and the fix."""


class NotSavedError(InputError):
    """A model that qohort will not save. `reason` completes "It was not saved: …"."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The model was not saved: {reason}.")
        self.reason = reason


def suggestion(wanted: str, known: Iterable[str], shown: int = 12) -> str:
    """A sentence to follow "there is no such name": the nearest known name, or the first few."""
    names = list(known)
    folded = {name.casefold(): name for name in names}
    if close := get_close_matches(wanted.casefold(), folded, n=1):
        return f"Did you mean {folded[close[0]]!r}?"
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return f"Choose from {', '.join(map(repr, names[:shown]))}{more}."


def require_whole(name: str, value: object, least: int, most: int | None = None) -> int:
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        end = "up" if most is None else f"to {most:,}"
        raise InputError(f"{name} takes a whole number from {least} {end}, not {value!r}.")
    return int(value)
