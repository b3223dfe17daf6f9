"""Keeps each finished task of a long run in its output folder, so that the same command can resume."""

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qohort.errors import InputError
from qohort.runtime.outputs import UNFINISHED, AnyPath
from qohort.runtime.software import source_digest, versions
from qohort.runtime.workers import Progress, Result, Task, Workers


@dataclass(frozen=True)
class Journal:
    database: sqlite3.Connection | None = None
    """None keeps nothing."""

    def run(
        self,
        workers: Workers,
        work: Callable[[Any, Task], Result],
        shared: Any,
        tasks: Sequence[Task],
        progress: Progress,
        key: Callable[[Task], str | None],
        dump: Callable[[Result], bytes | None] = lambda result: json.dumps(result).encode(),
        load: Callable[[bytes], Result] = json.loads,
    ) -> list[Result]:
        """`work(shared, task)` for each task, in their order, reusing what an earlier run finished.

        `key` must say all that a result depends on, data and settings included. Where it or `dump` gives
        None, the result is not kept.
        """
        software = f"{source_digest()} {versions()}"
        names = [key(task) if self.database else None for task in tasks]
        keys = {number: f"{software} {name}" for number, name in enumerate(names) if name is not None}
        results = {number: load(kept) for number in keys if (kept := self._read(keys[number]))}
        left = [number for number in range(len(tasks)) if number not in results]
        progress(len(results), len(tasks))
        with closing(workers.run(work, shared, [tasks[number] for number in left])) as finishing:
            for place, result in finishing:
                number = left[place]
                results[number] = result
                if number in keys:
                    self._write(keys[number], dump(result))
                progress(len(results), len(tasks))
        return [results[number] for number in range(len(tasks))]

    def _read(self, key: str) -> bytes | None:
        assert self.database
        found = self.database.execute("select result from finished where key = ?", (key,)).fetchone()
        return found[0] if found else None

    def _write(self, key: str, content: bytes | None) -> None:
        assert self.database
        if content is not None:
            self.database.execute("insert or replace into finished values (?, ?)", (key, content))


@contextmanager
def open_journal(out: AnyPath | None, command: str) -> Iterator[Journal]:
    """Holds the folder against other runs of the command. The journal is deleted if the block finishes."""
    if out is None:
        yield Journal()
        return
    folder = Path(out).expanduser()
    is_new = not folder.exists()
    # In a folder of its own, since on Windows only a folder can be made private.
    file = folder / f"{UNFINISHED}{command}-fits" / "fits.sqlite"
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    file.touch(0o600)
    is_needed = True
    try:
        with _locked(file, folder) as database:
            try:
                yield Journal(database)
            except InputError:  # a refusal leaves no trace
                is_needed = bool(database.execute("select 1 from finished").fetchone())
                raise
            is_needed = False
    finally:
        if not is_needed:
            shutil.rmtree(file.parent, ignore_errors=True)
            if is_new:
                with suppress(OSError):  # it holds the results
                    folder.rmdir()


@contextmanager
def _locked(file: Path, folder: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(file, timeout=0, isolation_level=None)) as database:
            # The lock lasts as long as the connection, so the system lifts it if the process is killed.
            database.executescript(
                "pragma locking_mode = exclusive; begin exclusive;"
                "create table if not exists finished (key text primary key, result blob); commit;"
            )
            yield database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"Another run is writing to {folder}. Wait for it, or choose another --out.") from None
        if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise InputError(f"{file} is damaged. Delete it to start afresh.") from error
        raise OSError(f"{folder} could not be written ({error}). Make room, and run the same command again.") from error
