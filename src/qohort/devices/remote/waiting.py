"""Waits for a job through a bad connection. Only the service's own word ends it."""

from collections.abc import Callable
from contextlib import suppress
from time import sleep
from typing import Any, TypeVar

from qohort.devices.jobs import JobsFailedError

PAUSES = (1, 2, 4, 8, 15, 30, 60, 60, 60, 60)  # seconds between tries
_BILLING_PAUSES = PAUSES[:5]
_POLL_SECONDS = 2
_LISTING_SECONDS = 5  # for a job that has just arrived to be listed

Answer = TypeVar("Answer")


class NoAnswerError(JobsFailedError):
    """The service could not be reached, or took no job. Nothing is known to be wrong with those that it has."""


class RemoteJob:
    """A job of any Qiskit primitive."""

    def __init__(self, handle: Any) -> None:
        self.handle = handle

    @property
    def id(self) -> str | None:
        """By which a later run can find it."""
        return None

    def status(self) -> str:
        status = self.handle.status()
        return getattr(status, "name", status)  # Qiskit has an enum, and IBM its names

    def result(self) -> Any:
        return self.handle.result()

    def ran_out_of_time(self, error: Exception) -> bool:
        return False

    def billed(self) -> float | None:
        """The seconds of a job that has ended, if they are known."""
        return None

    def abandon(self, *, is_offline: bool) -> None:
        """No later run can find it, and it would still be paid for."""
        self.handle.cancel()


def patiently(ask: Callable[[], Answer]) -> Answer:
    """For questions, which cost nothing to repeat. A service and the network each have errors of their own."""
    for pause in PAUSES:
        with suppress(Exception):
            return ask()
        sleep(pause)
    try:
        return ask()
    except Exception as error:
        raise NoAnswerError(f"There was no answer for {sum(PAUSES) // 60} minutes ({error!r:.300}).") from error


def once_listed(find: Callable[[], RemoteJob | None]) -> RemoteJob | None:
    sleep(_LISTING_SECONDS)
    return patiently(find)


def final_bill(job: RemoteJob) -> float | None:
    """A bill can come some time after its job has ended."""
    for pause in _BILLING_PAUSES:
        if (billed := job.billed()) is not None:
            return billed
        sleep(pause)
    return job.billed()


def outcome_of(job: RemoteJob) -> tuple[str, Any]:
    """DONE with the result, or ERROR or CANCELLED with the exception."""
    while True:
        try:
            return "DONE", job.result()
        except Exception as error:
            failure = error
        status = patiently(job.status)
        if status == "DONE":
            return status, patiently(job.result)
        if status in ("ERROR", "CANCELLED"):
            return status, _reason(job) or failure
        sleep(_POLL_SECONDS)


def _reason(job: RemoteJob) -> Exception | None:
    """Asked anew, since the first exception may have been the connection's."""
    try:
        job.result()
    except Exception as error:
        return error
    return None
