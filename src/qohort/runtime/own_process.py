"""Settings for qohort's own processes, the command's and its workers'. A user's process is left as it is."""

import atexit
import gc
import signal
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


def collect_garbage_seldom() -> None:
    """The libraries make half a million lasting objects, and searching those takes a fifth of a short command."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


@contextmanager
def when_told_to_stop(stop: Callable[[int], object]) -> Iterator[None]:
    """Calls `stop` with the signal's number. By default Python would end at once, and tidy nothing up."""
    endings = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
    heeded = [number for number in endings if signal.getsignal(number) != signal.SIG_IGN]  # nohup ignores SIGHUP

    def handle(received: int, _: object) -> None:
        for number in heeded:  # a second signal would cut the tidying short
            signal.signal(number, lambda *_: None)
        stop(received)

    earlier = {number: signal.signal(number, handle) for number in heeded}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def keep_one_warning_filter() -> None:
    """scikit-learn installs every filter again for each tree and each binned column. This one is Python's default."""
    warnings.resetwarnings()
    for_developers: Any = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)
    warnings.simplefilter("ignore", for_developers)
