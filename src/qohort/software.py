"""Which code a result came from."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

LIBRARIES = ("qohort", "numpy", "scipy", "numba", "scikit-learn", "pandas")


def versions(*others: str) -> dict[str, str]:
    return {name: version(name) for name in (*LIBRARIES, *others)}


@cache
def source_digest() -> str:
    """Of qohort's own code, since an install from git can change without a new version."""
    sources = (path.read_text("utf-8") for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256("".join(sources).encode()).hexdigest()
