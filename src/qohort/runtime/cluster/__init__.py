"""Dask clusters: starting a private one, and running tasks on any. Its modules need the extra "cluster"."""

from importlib.util import find_spec

from qohort.errors import InputError

if not (find_spec("distributed") and find_spec("cryptography")):
    raise InputError('A cluster needs the extra "cluster": pip install ".[cluster]".')
