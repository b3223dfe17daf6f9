"""The garbage collector's settings, for qohort's own processes only: the command's and its workers'."""

import atexit
import gc


def collect_seldom() -> None:
    """The libraries make half a million lasting objects, and searching those takes a fifth of a short command."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
