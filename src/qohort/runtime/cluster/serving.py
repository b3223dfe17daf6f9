"""A scheduler and its workers, which speak only TLS and only to those who hold their throwaway key."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from distributed import Nanny, Scheduler, Security, Worker
from distributed.comm import get_address_host
from distributed.utils import get_ip

from qohort.errors import InputError
from qohort.runtime.cluster.scheduler_file import read_contact, write_contact
from qohort.runtime.own_process import when_told_to_stop

JOIN_SECONDS = 60


class _WithoutHttp:
    """Dask serves logs and a proxy over HTTP, to anyone and even without a dashboard. It has no setting against it."""

    services: dict[str, Any]

    def start_http_server(self, *_: Any, **__: Any) -> None:
        super().start_http_server([], "127.0.0.1:0")  # type: ignore[misc]
        self.services.pop("dashboard").stop()


class _Scheduler(_WithoutHttp, Scheduler):
    pass


class _Worker(_WithoutHttp, Worker):
    pass


def run_scheduler(file: Path, host: str) -> None:
    """On a free port, until it is stopped. The file exists for as long."""
    file = file.expanduser()
    if file.exists():
        raise InputError(f"{file} already exists. Choose another name, or delete it if its scheduler has stopped.")
    asyncio.run(_until_stopped(_schedule(file, host)))


async def _schedule(file: Path, host: str) -> None:
    security = Security.temporary()
    scheduler = _Scheduler(host=host, port=0, protocol="tls", security=security, dashboard=False)
    try:
        await scheduler
    except RuntimeError as error:
        raise InputError(
            f"Cannot listen at {host!r} ({error.__cause__}). Give this machine's name as --host."
        ) from error
    async with scheduler:
        write_contact(scheduler.address, security, file)
        try:
            await scheduler.finished()
        finally:
            file.unlink(missing_ok=True)


def run_workers(file: Path, count: int) -> None:
    """Until they or their scheduler are stopped."""
    asyncio.run(_until_stopped(_work(file, count)))


async def _work(file: Path, count: int) -> None:
    address, security = read_contact(file)
    host = get_ip(get_address_host(address))  # the interface that leads to the scheduler, and not all

    async def keep_one_running() -> None:
        # One thread, since scikit-learn's small fits hold Python's lock. Under a memory limit, Dask would spill the
        # table to disk.
        options = {"nthreads": 1, "memory_limit": 0, "death_timeout": JOIN_SECONDS, "dashboard": False}
        async with Nanny(address, host=host, security=security, worker_class=_Worker, **options) as nanny:
            await nanny.finished()

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(count):
                workers.create_task(keep_one_running())
    except ExceptionGroup as failures:
        cause = failures.exceptions[0]
        raise InputError(f"A worker could not join the scheduler at {address}. {cause}") from cause


async def _until_stopped(serving: Coroutine[Any, Any, None]) -> None:
    """Cancelling lets Dask close its connections in order, which an exception from a signal handler would not."""
    task = asyncio.create_task(serving)
    loop = asyncio.get_running_loop()
    with when_told_to_stop(lambda _: loop.call_soon_threadsafe(task.cancel)), suppress(asyncio.CancelledError):
        await task
