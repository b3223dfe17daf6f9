"""Which command wrote each file of a folder. Any other file is the user's."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from qohort.runtime.drafts import is_inside

WRITTEN = ".written.json"
"""Holds the command of each file."""


class Layout(NamedTuple):
    """What a command always writes, and how to know its results where `WRITTEN` does not name it."""

    summary: str
    keys: set[str]
    """Some that the summary always has."""
    others: tuple[str, ...]
    subfolders: tuple[str, ...] = ()

    @property
    def files(self) -> tuple[str, ...]:
        return self.summary, *self.others

    def is_in(self, folder: Path) -> bool:
        summary = _read(folder / self.summary)
        return isinstance(summary, dict) and self.keys <= summary.keys()


_SCORED = ("predictions.csv", "report.html")
LAYOUTS = {
    "study": Layout("results.json", {"data", "method", "models", "verdict"}, _SCORED, ("models/", "figures/")),
    "validate": Layout("results.json", {"data", "performance", "differences"}, _SCORED),
    "reproduce": Layout("results.json", {"paper", "verdicts", "experiments"}, ("report.html",)),
    "select": Layout("selection.json", {"chosen", "subsets", "convergence"}, ("convergence.png",)),
    "biomarkers": Layout("settings.json", {"encode", "max_trials"}, ("biomarkers.csv", "summary.csv", "terms.svg")),
    "export": Layout("model.json", {"format", "holds_patient_rows", "steps"}, ("README.md",), ("circuits/",)),
}


def authors_in(folder: Path, asked: Iterable[str] = ()) -> dict[str, str]:
    """The command of each file that is still there. Of files in subfolders that no list names, only those `asked`."""
    written = _read(folder / WRITTEN)
    if not isinstance(written, dict):
        written = _recognised(folder, written if isinstance(written, list) else [], list(asked))
    return {name: command for name, command in written.items() if (folder / name).is_file() and is_inside(folder, name)}


def author_of(file: Path) -> str | None:
    file = file.resolve()
    for folder in file.parents[:2]:
        name = file.relative_to(folder).as_posix()
        if command := authors_in(folder, [name]).get(name):
            return command
    return None


def _recognised(folder: Path, listed: list[str], asked: list[str]) -> dict[str, str]:
    """A copy of a folder often lacks its hidden list, and an earlier list names no command."""
    written: dict[str, str] = {}
    for command, layout in LAYOUTS.items():
        if layout.is_in(folder):
            usual = [*layout.files, *(name for name in asked if name.startswith(layout.subfolders))]
            written |= dict.fromkeys(listed if layout.summary in listed else usual, command)
    return written


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):
        return None
