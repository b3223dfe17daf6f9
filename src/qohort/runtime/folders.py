"""A command's folder of results. It replaces only what the same command wrote there, and all of that or none."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from qohort.errors import InputError
from qohort.runtime.authors import LAYOUTS, WRITTEN, authors_in
from qohort.runtime.drafts import move_all_or_none, scratch_in
from qohort.runtime.outputs import AnyPath, is_among, require_closed, require_place, write_json


@dataclass(frozen=True)
class ResultFolder:
    out: AnyPath
    command: str
    overwrite: bool = False
    inputs: Sequence[Path] = ()
    """The files that the results come from."""

    @property
    def place(self) -> Path:
        return Path(self.out).expanduser()

    def require_free(self, *names: str) -> None:
        """Refuses before any time is spent. `names` are files to come beside those that the command always writes."""
        require_place(self.place, overwrite=self.overwrite, folder=True)
        names = (*LAYOUTS[self.command].files, *names)
        authors = authors_in(self.place, names)
        for name in names:
            if obstacle := self._obstacle(name, authors):
                raise InputError(f"{obstacle}, so qohort {self.command} will not replace it. Choose another --out.")
        for name in self._earlier(authors):
            require_closed(self.place / name)

    def may_write(self, name: str) -> bool:
        return self._obstacle(name, authors_in(self.place)) is None

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A folder to write in. What it holds moves into place once the block has finished."""
        self.require_free()
        with scratch_in(self.place if self.place.exists() else self.place.parent) as scratch:
            draft = scratch / "new"
            draft.mkdir()
            yield draft
            names = sorted(file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file())
            self.require_free(*names)
            authors = authors_in(self.place, names)
            others = {name: command for name, command in authors.items() if command != self.command}
            write_json(others | dict.fromkeys(names, self.command), draft / WRITTEN)
            if self.place.exists():
                self._swap(self._earlier(authors), names, draft)
            else:
                draft.rename(self.place)

    def _earlier(self, authors: dict[str, str]) -> list[str]:
        """The files that give way. One that has served as an input stays, as the user's."""
        own = (name for name, command in authors.items() if command == self.command)
        return [name for name in own if not is_among(self.place / name, self.inputs)]

    def _obstacle(self, name: str, authors: dict[str, str]) -> str | None:
        file = self.place / name
        if file.parent.is_file():
            return f"{file.parent} is a file of your own"
        if is_among(file, self.inputs):
            return f"{file} is an input"
        if not os.path.lexists(file) or authors.get(name) == self.command:
            return None
        return f"{file} was written by qohort {authors[name]}" if name in authors else f"{file} is a file of your own"

    def _swap(self, earlier: list[str], names: list[str], draft: Path) -> None:
        place, scratch = self.place, draft.parent
        for entry in sorted(draft.rglob("*")):
            if entry.is_dir():
                (place / entry.relative_to(draft)).mkdir(exist_ok=True)
        leaving = [place / name for name in (*earlier, WRITTEN) if (place / name).exists()]
        moves = [(file, scratch / f"old-{number}") for number, file in enumerate(leaving)]
        moves += [(draft / name, place / name) for name in (*names, WRITTEN)]
        move_all_or_none(moves, scratch)
