"""Threads: our own for work in kernels, which release the GIL, and none inside the linear algebra."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import TypeVar

import sklearn  # noqa: F401  (loads the thread pools that the controller must find)
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")

thread_pools = cache(ThreadpoolController)
_lock, _limit, _holders = Lock(), ExitStack(), 0


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task], n_jobs: int | None) -> list[Result]:
    """Results in the order of the tasks. joblib's own pool would add 10 ms, as long as a whole fit."""
    if (threads := min(effective_n_jobs(n_jobs), len(tasks))) <= 1:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, tasks))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS threads slow small problems tenfold on a busy machine, and change the order of sums.

    The limit is the whole process's, so the first thread in sets it and the last one out lifts it.
    """
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(thread_pools().select(user_api="blas").limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()
