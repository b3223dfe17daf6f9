"""A real device's results are paid for, so they stay on disk until the output that is made from them is safe."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_waiting: ContextVar[list[Callable[[], None]] | None] = ContextVar("waiting", default=None)


@contextmanager
def keeping_paid_results() -> Iterator[None]:
    """Until the block has finished. If it fails, the same run again finds them."""
    deletions: list[Callable[[], None]] = []
    token = _waiting.set(deletions)
    try:
        yield
    finally:
        _waiting.reset(token)
    for delete in deletions:
        delete()


def when_safe(delete: Callable[[], None]) -> None:
    if (deletions := _waiting.get()) is None:
        delete()
    else:
        deletions.append(delete)
