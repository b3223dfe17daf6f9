"""Dask's scheduler file, which gives the address. Ours also holds the cluster's key."""

import json
import sys
from pathlib import Path
from typing import NamedTuple

from distributed import Security

from qohort.errors import InputError
from qohort.runtime.outputs import AnyPath, new_file, write_json

_ROLES = ("client", "scheduler", "worker")


class Contact(NamedTuple):
    address: str
    security: Security | None = None
    """None is what Dask's own configuration says."""


def write_contact(address: str, security: Security, file: Path) -> None:
    tls = security.get_tls_config_for_role("client")
    with new_file(file) as draft:
        # On Windows a file is private only if it was made in a private folder.
        secret = draft.with_name(f"{draft.name}-private") / draft.name
        secret.parent.mkdir(0o700)
        secret.touch(0o600)
        write_json({"address": address, "certificate": tls["cert"], "key": tls["key"]}, secret)
        secret.replace(draft)


def read_contact(path: AnyPath) -> Contact:
    file = Path(path).expanduser()
    try:
        content = json.loads(file.read_bytes())
        address = str(content["address"])
        if "key" not in content:
            return Contact(address)
        certificate, key = content["certificate"], content["key"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{file} cannot be read as a scheduler file. qohort cluster scheduler writes one while it runs."
        ) from error
    if sys.platform != "win32" and file.stat().st_mode & 0o077:
        raise InputError(
            f"Other users can open {file}, and its key lets them fetch the table. Start the scheduler again, with "
            "its file on a drive that keeps files private."
        )
    keys = {f"tls_{role}_key": key for role in _ROLES} | {f"tls_{role}_cert": certificate for role in _ROLES}
    return Contact(address, Security(require_encryption=True, tls_ca_file=certificate, **keys))
