"""What the reader or the audit has to tell the user."""

import shlex
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from qohort.words import count, listing

FindingKind = Literal[
    # What changes the result, from the most weighty down
    "kept", "leak", "suspect", "horizon", "unlabelled", "blank outcome", "join", "group", "duplicates",
    "missing code",
    "out of range", "unseen category", "identifier", "free text", "date", "elsewhere", "requested", "odd cells",
    # What might
    "strong", "zeros", "coded", "few events", "mixed", "mostly missing", "outliers",
    # What is only worth knowing
    "constant", "rare category", "tick box", "bounded", "unit", "spelling", "skew",
    # How the file was read
    "format", "skipped",
]  # fmt: skip
LEAKS = ("leak", "suspect")


@dataclass(frozen=True)
class Finding:
    """What was done or looks wrong, and how to undo it. It goes into reports, so it quotes no patient."""

    kind: FindingKind
    column: str | None
    message: str
    """For people alone. Code goes by the kind and the column."""


@dataclass(frozen=True)
class Exclusion:
    """Why models do not get a column."""

    kind: FindingKind
    reason: str


def warn_of(findings: Iterable[Finding]) -> None:
    """For a public function to call last. The warnings point at the user's line that called that function."""
    for finding in findings:
        warnings.warn(finding.message, stacklevel=3)


def about_format(message: str) -> Finding:
    return Finding("format", None, message)


def skipped(message: str) -> Finding:
    """Of lines of the file that are no patients."""
    return Finding("skipped", None, message)


def option(name: str, value: str) -> str:
    """A command-line option that can be pasted into a shell."""
    return f"--{name} {shlex.quote(value)}"


def unlabelled_rows(target: str, rows: int, undecided: Sequence[str] = ()) -> list[Finding]:
    among = f", counting {listing(map(repr, undecided))} as none" if undecided else ""
    message = f"Left out {count(rows, 'row')} with no {target!r}{among}."
    return [Finding("unlabelled", target, message)] if rows else []
