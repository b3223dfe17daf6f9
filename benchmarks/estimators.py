"""Seconds and memory to fit, and seconds to predict, for every model from small tables to large ones.

Usage: python benchmarks/estimators.py [rows] [columns] [memory] [qubits] [cores] [selectors] [MODEL]...
"""

import sys
import tracemalloc
from functools import partial
from timeit import timeit

import numpy as np
from sklearn.base import clone
from timing import cohort, median_seconds

import qohort
from qohort.runtime.threads import thread_pools
from qohort.selection.swarms import METHODS
from qohort.studies.catalogue import CATALOGUES

NAMES = [name for name in sys.argv[1:] if name in CATALOGUES["classes"]] or list(CATALOGUES["classes"])


def timed(model, n_rows: int, n_columns: int) -> str:
    X, y = cohort(n_rows, n_columns)
    model = clone(model).set_params(random_state=0)
    fit = median_seconds(lambda: model.fit(X, y), 0.3)
    predict = median_seconds(lambda: model.predict_proba(X), 0.1)
    return f"{fit:8.3f} /{predict:7.3f}"


def sweep(shapes: list[tuple[int, int]]) -> None:
    print(f"\nfit / predict, s    {''.join(f'{rows:>10,} x {columns:<5}' for rows, columns in shapes)}")
    with thread_pools().limit(limits=1):
        for name in NAMES:
            print(
                f"{name:20}",
                " ".join(timed(CATALOGUES["classes"][name].estimator, *shape) for shape in shapes),
                flush=True,
            )


def rows() -> None:
    sweep([(60, 12), (300, 12), (1000, 12), (10_000, 12), (100_000, 12), (1_000_000, 12)])


def columns() -> None:
    sweep([(300, 4), (300, 100), (100, 2000), (2000, 500)])


def memory() -> None:
    print("\nPeak MB of arrays in a fit, at 10,000, 100,000 and 1,000,000 rows")
    for name in NAMES:
        peaks = []
        for X, y in (cohort(10**power, 12) for power in (4, 5, 6)):
            tracemalloc.start()
            clone(CATALOGUES["classes"][name].estimator).fit(X, y)
            peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
        print(f"{name:20}", *(f"{peak:7.1f}" for peak in peaks), flush=True)


def qubits() -> None:
    print("\nqubits: ms for a step of multi-vqc (1 circuit, 2 layers) and of qcnn, on 16 rows")
    for n_qubits in (2, 4, 8, 12, 16, 20):
        X, y = cohort(16, max(n_qubits, 4), seed=3)
        epochs = 200 if n_qubits < 10 else 2
        plain = {"early_stopping": False, "batch_size": None, "max_epochs": epochs}
        models = qohort.MultiVQCClassifier(1, n_qubits, **plain), qohort.QCNNClassifier(n_qubits=n_qubits, **plain)
        times = [median_seconds(lambda model=model, X=X, y=y: model.fit(X, y), 0.3) / epochs for model in models]
        print(f"{n_qubits:6}", *(f"{1e3 * seconds:10.3f}" for seconds in times), flush=True)


def cores() -> None:
    print("\nOne large fit of multi-vqc on one core and on two")
    plain = {"projection": None, "early_stopping": False, "batch_size": None, "max_epochs": 50}
    for title, model, (X, y) in (
        ("defaults, 100,000 x 12", qohort.MultiVQCClassifier(), cohort(100_000, 12)),
        (
            "full batches, 6 qubits, 10 layers, 50,000 rows",
            qohort.MultiVQCClassifier(1, 6, 10, **plain),
            cohort(50_000, 6),
        ),
    ):
        fits = [partial(clone(model).set_params(n_jobs=n_jobs, random_state=0).fit, X, y) for n_jobs in (1, 2)]
        # In turn, since a machine's speed drifts.
        one, two = np.median([[timeit(fit, number=1) for fit in fits] for _ in range(5)], axis=0)
        print(f"{title}: {one:.2f} s and {two:.2f} s, {one / two:.2f} times", flush=True)


def selectors() -> None:
    print("\nSeconds for a default search, at 60 x 8, 300 x 12, 100 x 2,000 and 100,000 x 12")
    for method in METHODS:
        search = qohort.SwarmSelector(method=method, random_state=0).fit
        tables = cohort(60, 8), cohort(300, 12), cohort(100, 2000), cohort(100_000, 12)
        print(f"{method:8}", *(f"{median_seconds(lambda t=t, s=search: s(*t), 0.1):7.1f}" for t in tables), flush=True)


if __name__ == "__main__":
    qohort.MultiVQCClassifier().fit(*cohort(60, 4))  # loads the kernels
    parts = {part.__name__: part for part in (rows, columns, memory, qubits, cores, selectors)}
    for name in [name for name in sys.argv[1:] if name in parts] or parts:
        parts[name]()
