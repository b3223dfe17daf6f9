"""Sends jobs, picks up those that are out, and sends again only those that the service reports as failed."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from secrets import token_hex
from typing import Any, Protocol

from qohort.devices.jobs import ATTEMPTS, JobsFailedError
from qohort.devices.remote.budget import TimeBudget
from qohort.devices.remote.checkpoint import Checkpoint, Entry
from qohort.devices.remote.waiting import NoAnswerError, RemoteJob, final_bill, once_listed, outcome_of, patiently
from qohort.errors import InputError


class Service(Protocol):
    name: str

    def batch(self) -> AbstractContextManager[Any]: ...

    def find(self, entry: Entry) -> RemoteJob | None: ...


@dataclass(frozen=True, eq=False)
class Order:
    content: bytes
    """All that its result depends on."""
    seconds: int
    """As estimated."""
    send: Callable[[Any, Entry], RemoteJob]
    """In this batch, with the entry's tag and time limit."""
    read: Callable[[Any], Any]
    """From the job's result to what JSON can hold. It raises if the result is of no use."""
    conditions: str = ""
    """A result from other conditions no longer serves, though it was paid for."""


@dataclass(eq=False)
class _Ticket:
    order: Order
    key: bytes
    entry: Entry
    job: RemoteJob | None = None
    failure: Exception | None = None


@dataclass(frozen=True, eq=False)
class Dispatcher:
    service: Service
    checkpoint: Checkpoint
    budget: TimeBudget

    def results(self, orders: Sequence[Order], finished_one: Callable[[], None] = lambda: None) -> list[Any]:
        tickets = [self._ticket(order) for order in orders]
        try:
            self._finish(tickets, finished_one)
        except BaseException as error:
            for job in filter(None, (ticket.job for ticket in tickets)):
                with suppress(Exception):
                    job.abandon(is_offline=isinstance(error, NoAnswerError))
            raise
        return [ticket.entry.result for ticket in tickets]

    def _ticket(self, order: Order) -> _Ticket:
        key = b"%d " % len(self.budget.entries) + order.content  # two jobs can be alike
        entry = self.checkpoint.read(key)
        if entry.conditions != order.conditions:
            entry = Entry(spent=entry.spent + entry.time_limit, conditions=order.conditions)
        self.budget.add(entry, order.seconds)
        return _Ticket(order, key, entry)

    def _finish(self, tickets: list[_Ticket], finished_one: Callable[[], None]) -> None:
        for ticket in tickets:
            if ticket.entry.tag:
                self._pick_up(ticket)
            elif ticket.entry.result is not None:
                finished_one()
        left = self._collect(tickets, finished_one)
        for _ in range(ATTEMPTS):
            if left:
                self._send(left)
                left = self._collect(left, finished_one)
        if left:
            failure = left[0].failure
            raise JobsFailedError(
                f"{len(left)} of {len(tickets)} jobs on {self.service.name} failed {ATTEMPTS} times ({failure!r:.300})."
            ) from failure

    def _pick_up(self, ticket: _Ticket) -> None:
        """What an earlier start of this run left out."""
        job_id = ticket.entry.job_id
        ticket.job = patiently(partial(self.service.find, ticket.entry))
        if ticket.job is None and job_id:
            self._settle(ticket, None)
            raise JobsFailedError(f"{self.service.name} no longer has job {job_id}.")
        if ticket.job is None:  # it never arrived
            self._settle(ticket, 0)
        elif patiently(ticket.job.status) == "CANCELLED":  # before the user asked for this run again
            self._settle(ticket, ticket.job.billed())

    def _send(self, tickets: list[_Ticket]) -> None:
        """All go before any is waited for, so that they queue together."""
        limits = self.budget.limits([max(ticket.order.seconds, ticket.entry.least_limit) for ticket in tickets])
        with self.service.batch() as batch:
            for ticket, limit in zip(tickets, limits, strict=True):
                ticket.entry.tag, ticket.entry.time_limit = f"qohort-{token_hex(8)}", limit
                self._store(ticket)
                ticket.job = self._submitted(ticket, batch)
                ticket.entry.job_id = ticket.job.id
                self._store(ticket)

    def _submitted(self, ticket: _Ticket, batch: Any) -> RemoteJob:
        try:
            return ticket.order.send(batch, ticket.entry)
        except Exception as error:  # the job may have arrived all the same
            if job := once_listed(partial(self.service.find, ticket.entry)):
                return job
            raise NoAnswerError(f"{self.service.name} did not take a job ({error!r:.300}).") from error

    def _collect(self, tickets: list[_Ticket], finished_one: Callable[[], None]) -> list[_Ticket]:
        """Waits for those that are out, and gives those that still lack a result."""
        for ticket in tickets:
            if (job := ticket.job) is None:
                continue
            status, outcome = outcome_of(job)
            if status == "DONE":
                self._keep(ticket, job, outcome)
                finished_one()
            else:
                self._note_failure(ticket, job, status, outcome)
        return [ticket for ticket in tickets if ticket.entry.result is None]

    def _keep(self, ticket: _Ticket, job: RemoteJob, result: Any) -> None:
        try:
            kept = ticket.order.read(result)
        except Exception as error:
            self._settle(ticket, job.billed())
            reason = "its result is gone" if result is None else f"{error!r:.300}"
            raise JobsFailedError(f"A job on {self.service.name} finished with nothing of use ({reason}).") from error
        ticket.entry.result, ticket.entry.tag = kept, None
        self._store(ticket)  # before the bill is asked for: a private result cannot be read again
        self._settle(ticket, job.billed())

    def _note_failure(self, ticket: _Ticket, job: RemoteJob, status: str, error: Exception) -> None:
        ticket.failure, limit = error, ticket.entry.time_limit
        billed = final_bill(job) if limit else None  # what it did not use pays for sending it again
        if is_late := job.ran_out_of_time(error):
            ticket.entry.least_limit = math.ceil(2 * (billed or limit))
        self._settle(ticket, billed)
        if is_late:
            raise InputError(
                f"A job on {self.service.name} ran out of time, with a limit of {limit:,} s. Raise --max-seconds to "
                "go on from the finished jobs, or start afresh with fewer --shots."
            ) from error
        if status == "CANCELLED":
            raise JobsFailedError(f"A job on {self.service.name} was cancelled.") from error

    def _settle(self, ticket: _Ticket, billed: float | None) -> None:
        ticket.job = None
        ticket.entry.settle(billed)
        self._store(ticket)

    def _store(self, ticket: _Ticket) -> None:
        self.checkpoint.write(ticket.key, ticket.entry)
