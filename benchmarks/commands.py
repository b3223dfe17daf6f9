"""Whole commands, from the shell to their last file. Usage: python benchmarks/commands.py [start] [small] [large]"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import cohort, median_seconds, run_command

HEART_FAILURE = Path(os.environ["QOHORT_DATA"]).absolute() / "heart_failure.csv", "--target", "DEATH_EVENT"


def show(title: str, *arguments: object) -> float:
    seconds, gigabytes = run_command(sys.executable, "-m", "qohort", *arguments)
    print(f"{title}: {seconds:.1f} s, {gigabytes:.2f} GB", flush=True)
    return seconds


def table(n_rows: int, n_columns: int) -> tuple[str, ...]:
    X, y = cohort(n_rows, n_columns)
    X.assign(outcome=y).to_csv(name := f"{n_rows}x{n_columns}.csv", index=False)
    return name, "--target", "outcome"


def start() -> None:
    print(f"--help: {median_seconds(lambda: run_command(sys.executable, '-m', 'qohort', '--help')):.2f} s")
    script = "import qohort; X = [[0], [1], [2], [3]]; qohort.MultiVQCClassifier().fit(X, [0, 1, 0, 1]).predict(X)"
    with TemporaryDirectory() as cache:
        variables = os.environ | {"NUMBA_CACHE_DIR": cache}
        cold, warm = (run_command(sys.executable, "-c", script, env=variables)[0] for _ in range(2))
    print(f"A process that imports, fits and predicts: {cold:.1f} s at first use, {warm:.1f} s after", flush=True)


def small() -> None:
    show("check, heart failure", "check", *HEART_FAILURE)
    two = show("study, heart failure", "study", *HEART_FAILURE, "--out", "heart")
    print(f"Two cores are {show('The same on one core', 'study', *HEART_FAILURE, '--jobs', 1) / two:.2f} times as fast")
    show("demo", "demo")
    show("select, heart failure", "select", *HEART_FAILURE)
    for command, *more in (("predict", HEART_FAILURE[0]), ("validate", HEART_FAILURE[0]), ("export",)):
        show(f"{command}, multi-vqc", command, "heart/models/multi-vqc.qohort", *more)


def large() -> None:
    show("study, 100 x 2,000", "study", *table(100, 2000))
    show("study, 70,000 x 12", "study", *table(70_000, 12))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in (start, small, large):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
