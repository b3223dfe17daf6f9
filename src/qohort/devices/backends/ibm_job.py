"""A job that IBM holds."""

from contextlib import suppress
from http import HTTPStatus
from typing import Any

from qiskit_ibm_runtime import RuntimeJobMaxTimeoutError
from qiskit_ibm_runtime.api.exceptions import RequestsApiError

from qohort.devices.remote.waiting import RemoteJob


class IBMJob(RemoteJob):
    @property
    def id(self) -> str:
        return self.handle.job_id()

    def result(self) -> Any:
        """None if it is gone, as a private one is once it has been read."""
        try:
            return self.handle.result()
        except RequestsApiError as error:
            if error.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE) and self.status() == "DONE":
                return None
            raise

    def ran_out_of_time(self, error: Exception) -> bool:
        return isinstance(error, RuntimeJobMaxTimeoutError)

    def billed(self) -> float | None:
        with suppress(Exception):
            metrics = self.handle.metrics()
            usage = metrics.get("usage", {})
            if usage.get("status", "pending") != "pending":  # until then, `usage()` says 0
                return usage.get("qpu_charge_time_seconds")
            if not metrics["timestamps"].get("running"):
                return 0
        return None

    def abandon(self, *, is_offline: bool) -> None:
        """One that has started is paid for, and a later run reads it. An outage costs none its place in the queue."""
        if not is_offline and self.status() in ("INITIALIZING", "QUEUED"):
            self.handle.cancel()
