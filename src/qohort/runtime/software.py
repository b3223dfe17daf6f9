"""Which code a result came from."""

import hashlib
import pickle
from functools import cache
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from types import FunctionType
from typing import Any

LIBRARIES = ("qohort", "numpy", "scipy", "numba", "scikit-learn", "pandas")


def versions(*others: str) -> dict[str, str]:
    return {name: version(name) for name in (*LIBRARIES, *others)}


@cache
def source_digest() -> str:
    """Of qohort's own code, since an install from git can change without a new version."""
    sources = (path.read_text("utf-8") for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256("".join(sources).encode()).hexdigest()


def is_versioned(thing: object) -> bool:
    """Whether all its classes and functions are the libraries'. Any other code can change unseen."""
    known = {"builtins", "copyreg", "sklearn", *LIBRARIES}

    class Inspector(pickle.Pickler):
        def reducer_override(self, part: object) -> Any:
            if isinstance(part, type | FunctionType) and part.__module__.partition(".")[0] not in known:
                raise pickle.PicklingError
            return NotImplemented

    try:
        Inspector(BytesIO()).dump(thing)
    except (pickle.PicklingError, AttributeError, TypeError):  # the last two for what cannot be pickled at all
        return False
    return True
