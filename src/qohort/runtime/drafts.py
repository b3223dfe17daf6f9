"""Hidden folders in which results are written before they move into place. They go when their run does."""

import json
import os
import secrets
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

UNFINISHED = ".unfinished-"
"""How the names of work in progress start."""
_DRAFTS = UNFINISHED + "[0-9a-f]" * 8
_MOVES = ".moves"


@contextmanager
def scratch_in(home: Path) -> Iterator[Path]:
    """A folder that is removed after the block, or by the next run that writes to `home` if this one is killed."""
    home.mkdir(parents=True, exist_ok=True)
    remove_dead_drafts(home)
    scratch = home / f"{UNFINISHED}{secrets.token_hex(4)}"
    with _holding(scratch):
        try:
            # On Windows a file keeps the access of the folder that it was made in, which would shut colleagues out.
            scratch.mkdir(0o777 if sys.platform == "win32" else 0o700)
            yield scratch
        finally:
            _discard(scratch)


def remove_dead_drafts(home: Path) -> None:
    for scratch in home.glob(_DRAFTS):
        with suppress(OSError, ValueError):  # the timeout on a live run's lock, or a damaged note
            is_the_users = sys.platform == "win32" or scratch.lstat().st_uid == os.geteuid()
            if is_the_users:
                with _holding(scratch):
                    _discard(scratch)


def move_all_or_none(moves: Sequence[tuple[Path, Path]], scratch: Path) -> None:
    """Each file to a free place. They are noted first, so that unfinished moves are undone when `scratch` goes."""
    names = [[path.relative_to(scratch.parent).as_posix() for path in move] for move in moves]
    note = scratch / "note"
    note.write_text(json.dumps(names), "utf-8")
    note.replace(scratch / _MOVES)
    for source, target in moves:
        source.replace(target)
    (scratch / _MOVES).unlink()


def is_inside(folder: Path, name: str) -> bool:
    """A name that was read from a file could lead anywhere, and so could a link."""
    return (folder / name).resolve().is_relative_to(folder.resolve())


@contextmanager
def _holding(scratch: Path) -> Iterator[None]:
    """The system lifts the lock when its process dies, which tells a dead run's draft from a live one's."""
    file = scratch.with_name(f"{scratch.name}.lock")
    lock = FileLock(file, timeout=0)
    lock.acquire()
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            file.unlink()


def _discard(scratch: Path) -> None:
    home, note = scratch.parent, scratch / _MOVES
    if note.exists():
        for source, target in reversed(json.loads(note.read_text("utf-8"))):
            was_moved = (home / target).exists() and not (home / source).exists()
            if was_moved and is_inside(home, source) and is_inside(home, target):
                (home / target).replace(home / source)
        note.unlink()
    shutil.rmtree(scratch, ignore_errors=True)
