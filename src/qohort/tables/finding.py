"""What the reader or the audit has to tell the user."""

import shlex
from dataclasses import dataclass

from qohort.words import count


@dataclass(frozen=True)
class Finding:
    """What was done or looks wrong, and how to undo it. It goes into reports, so it quotes no patient."""

    kind: str
    column: str | None
    message: str


def option(name: str, value: str) -> str:
    """A command-line option that can be pasted into a shell."""
    return f"--{name} {shlex.quote(value)}"


def unlabelled_rows(target: str, rows: int) -> list[Finding]:
    message = f"Left out {count(rows, 'row')} with no {target!r}."
    return [Finding("unlabelled", target, message)] if rows else []
