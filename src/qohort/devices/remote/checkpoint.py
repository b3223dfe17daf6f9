"""What is known of a real device's jobs, kept on disk so that a run that is started again finds them.

A circuit's results can give away its angles. So each file is encrypted with a key made from its job's circuits and
angles, which are not stored: only the same run can read it.
"""

import json
from base64 import urlsafe_b64encode
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import pooch
from cryptography.fernet import Fernet, InvalidToken

from qohort.errors import InputError
from qohort.runtime.outputs import AnyPath, new_file


@dataclass
class Entry:
    """One job, over all the times that it was sent."""

    tag: str | None = None
    """Of the submission that is out. It is stored first, and finds the job if the reply with its id is lost."""
    job_id: str | None = None
    time_limit: int = 0
    """Of the submission that is out."""
    spent: float = 0
    """The seconds billed for submissions that have ended."""
    least_limit: int = 0
    """Set once the job has run out of time."""
    conditions: str = ""
    """Those of its order, when it was sent."""
    result: Any = None

    def settle(self, billed: float | None) -> None:
        """The submission has ended. Without a bill, it counts as all that it was allowed."""
        self.spent += self.time_limit if billed is None else billed
        self.tag, self.job_id, self.time_limit = None, None, 0


class Checkpoint:
    def __init__(self, folder: AnyPath | None) -> None:
        self.folder = Path(pooch.os_cache("qohort"), "jobs") if folder is None else Path(folder).expanduser()
        self._files: set[Path] = set()

    def read(self, key: bytes) -> Entry:
        file = self._file(key)
        if not file.exists():
            return Entry()
        try:
            return Entry(**json.loads(_cipher(key).decrypt(file.read_bytes())))
        except InvalidToken:
            raise InputError(f"{file} is damaged. Delete it, and its job is sent again.") from None

    def write(self, key: bytes, entry: Entry) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with new_file(self._file(key), overwrite=True) as draft:
            draft.write_bytes(_cipher(key).encrypt(json.dumps(vars(entry)).encode()))
            draft.chmod(0o600)

    def clear(self) -> None:
        """Only this run's files, and the folder if that leaves it empty."""
        for file in self._files:
            file.unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()

    def _file(self, key: bytes) -> Path:
        file = self.folder / f"{sha256(b'name' + key).hexdigest()[:32]}.job"
        self._files.add(file)
        return file


def _cipher(key: bytes) -> Fernet:
    return Fernet(urlsafe_b64encode(sha256(b"cipher" + key).digest()))
