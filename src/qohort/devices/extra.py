"""The libraries that only devices need."""

from collections.abc import Iterator
from contextlib import contextmanager

from qohort.errors import InputError


@contextmanager
def needing_extra() -> Iterator[None]:
    """Goes around their imports."""
    try:
        yield
    except ImportError as error:
        raise InputError(f'This needs the extra "devices": pip install ".[devices]" ({error}).') from error
