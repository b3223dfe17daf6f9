"""Runs independent tasks in this process, in worker processes or on a Dask cluster, with the same results."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Thread
from typing import Any, TypeVar

import psutil
from joblib import Parallel, delayed

from qohort.errors import InputError
from qohort.runtime.own_process import collect_garbage_seldom, keep_one_warning_filter
from qohort.runtime.threads import core_count, one_blas_thread, thread_pools

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]
"""Called with the number of tasks done and the total."""


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """Local processes; None or -1 is one for each core."""
    cluster: Any = None
    """A Dask scheduler's file or address, or a client."""
    allow_unencrypted: bool = False

    def __post_init__(self) -> None:
        if self.jobs not in (None, -1) and not (isinstance(self.jobs, int) and self.jobs > 0):
            raise InputError(f"--jobs takes a number of cores from 1 up, not {self.jobs!r}.")

    def run(
        self, work: Callable[[Any, Task], Result], shared: Any, tasks: Sequence[Task]
    ) -> Generator[tuple[int, Result], None, None]:
        """The number of each task with `work(shared, task)`, as they finish."""
        if self.cluster is not None:
            from qohort.runtime.cluster.client import on_cluster

            numbered = list(enumerate(tasks))
            return on_cluster(self.cluster, partial(_on_one_core, work), shared, numbered, self.allow_unencrypted)
        jobs = min(core_count() if self.jobs in (None, -1) else self.jobs, max(len(tasks), 1))
        pool = Parallel(
            jobs,
            return_as="generator_unordered",
            batch_size=1,
            max_nbytes=None,  # joblib would share large arrays through files, which outlive a killed run
            initializer=_start_worker,
            initargs=(os.getpid(),),
        )
        return pool(delayed(_locally)(os.getpid(), work, shared, number, task) for number, task in enumerate(tasks))


def _start_worker(parent: int) -> None:
    """The workers of a run that was killed would otherwise stay, with the patients' table in memory."""

    def leave_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    Thread(target=leave_with_parent, daemon=True).start()
    collect_garbage_seldom()


def _locally(parent: int, *arguments: Any) -> tuple[int, Any]:
    if os.getpid() != parent:
        keep_one_warning_filter()  # only now, since the task's imports have added theirs
    return _on_one_core(*arguments)


def _on_one_core(work: Callable[[Any, Task], Result], shared: Any, number: int, task: Task) -> tuple[int, Result]:
    """Threads inside a library would compete with the other tasks, and change the order of its sums."""
    with one_blas_thread(), thread_pools().select(user_api="openmp").limit(limits=1):
        return number, work(shared, task)
