"""Parallel work that is spent in kernels, which release the GIL."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import effective_n_jobs

Task = TypeVar("Task")
Result = TypeVar("Result")


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task], n_jobs: int | None) -> list[Result]:
    """Results in the order of the tasks. joblib's own pool would add 10 ms, as long as a whole fit."""
    if (threads := min(effective_n_jobs(n_jobs), len(tasks))) <= 1:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, tasks))
