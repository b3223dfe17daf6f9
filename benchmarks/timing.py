"""What the benchmarks share: timers, and tables that nothing was tuned to."""

import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil


def median_seconds(work: Callable[[], object], least: float = 1.0) -> float:
    """Warm: the first call counts only if it was long enough for warming not to matter."""
    times: list[float] = []
    while sum(times) < least:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:] or times)


def run_command(*command: object, every: float = 0.25, **options: object) -> tuple[float, float]:
    """Seconds, and the most gigabytes that the process and its workers held at once, looking `every` so often."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(part.memory_info().rss for part in (process, *process.children(recursive=True))))
        with suppress(psutil.TimeoutExpired):
            process.returncode = process.wait(every)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - began, peak / 1e9


def cohort(n_rows: int, n_columns: int, seed: int = 1) -> tuple[pd.DataFrame, np.ndarray]:
    """Skewed measurements and yes/no columns, with curves and an interaction behind the outcome."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n_rows, n_columns))
    y = rng.logistic(size=n_rows) < z[:, 0] + 0.5 * z[:, 1] ** 2 + 0.7 * z[:, 0] * z[:, 2] + (z[:, 3] > 0) - 2
    z[:, 1::4], z[:, 3::4] = np.exp(z[:, 1::4]), z[:, 3::4] > 0
    return pd.DataFrame(z.round(4)).add_prefix("x"), y.astype(int)


def followed(n_rows: int, n_columns: int, seed: int = 1) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The same columns with an event and its time, for about 60% censored."""
    X, _ = cohort(n_rows, n_columns, seed)
    rng = np.random.default_rng(seed + 1)
    ends = rng.exponential(1000 * np.exp(-0.7 * X.x0 - 0.3 * X.x0 * X.x2 - 0.5 * X.x3))
    left = rng.uniform(0, 800, n_rows)
    return X, (ends <= left).astype(int), np.minimum(ends, left)
