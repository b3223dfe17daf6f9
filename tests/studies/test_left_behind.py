"""What a stopped run leaves is searched, byte by byte, for the values of its patients."""

import io
import os
import signal
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import patients
import pytest

import qohort
from qohort.cli import main

PLANTED = 123.456789


def unpacked(file):
    """With what a journal holds in compressed form."""
    parts = [file.read_bytes()]
    if file.suffix == ".sqlite":
        with closing(sqlite3.connect(file)) as database:
            for (result,) in database.execute("select result from finished"):
                archive = zipfile.ZipFile(io.BytesIO(result))
                parts += map(archive.read, archive.namelist())
    return b"".join(parts)


def everything_in(folder):
    return b"".join(unpacked(file) for file in folder.rglob("*") if file.is_file())


def holds(content, value):
    return np.float64(value).tobytes() in content or repr(float(value)).encode() in content


def at_the_end(done, total):
    if done == total:
        raise KeyboardInterrupt


def test_the_journal_holds_no_predictor_value_and_is_private(tmp_path):
    X, y, _ = patients.linear(40, 3)
    table = pd.DataFrame(X).add_prefix("v").assign(outcome=y)
    models = ["hamiltonian", "kernel", "svm"]
    with pytest.raises(KeyboardInterrupt):
        options = {"folds": 2, "repeats": 1, "twins": False, "jobs": 1}
        qohort.study(table, "outcome", models=models, out=tmp_path, progress=at_the_end, **options)
    left = everything_in(tmp_path)
    assert left.count(b'"predictions"') == 2 * len(models)
    assert [value for value in X.flat if holds(left, value)] == []
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


def test_a_search_keeps_no_identifier(tmp_path):
    table = patients.clinic(20).loc[np.arange(60) // 3, ["patient_id", "outcome"]].assign(pulse=np.arange(60) % 7)
    with pytest.raises(KeyboardInterrupt):
        options = {"method": "exhaustive", "size": 1, "resamples": 0, "jobs": 1}
        qohort.select(table, "outcome", keep="patient_id", out=tmp_path, progress=at_the_end, **options)
    assert table.patient_id.iloc[0].encode() not in everything_in(tmp_path)


def test_killing_a_run_and_its_workers_leaves_no_copy_of_a_large_table(tmp_path):
    script = f"""
import os, numpy
from qohort.runtime.workers import Workers
for _ in Workers(2).run(lambda table, row: table[row], numpy.full(300_000, {PLANTED}), range(8)):
    os.killpg(0, 9)
"""
    scratch = dict.fromkeys(["JOBLIB_TEMP_FOLDER", "TMPDIR"], str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", script], env=os.environ | scratch, start_new_session=True) as run:
        assert run.wait() == -signal.SIGKILL
    for semaphore in Path("/dev/shm").glob(f"sem.loky-{run.pid}-*"):
        semaphore.unlink()
    assert not holds(everything_in(tmp_path), PLANTED)


@pytest.fixture
def predict_and_signal(tmp_path, monkeypatch):
    """Runs the command, which gets a signal once its draft is written, and gives its exit status."""
    monkeypatch.chdir(tmp_path)
    stored = Path(__file__).parent.parent / "predictors" / "stored" / "v2"
    monkeypatch.setattr(sys, "argv", ["qohort", "predict", f"{stored}/logistic.qohort", f"{stored}/patients.csv"])

    def run(number):
        def write_and_signal(table, draft):
            table.to_csv(draft)
            assert signal.getsignal(number) != signal.SIG_DFL, "the signal would end the process at once"
            signal.raise_signal(number)

        monkeypatch.setattr("qohort.api.predict.write_csv", write_and_signal)
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code

    return run


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_command_that_is_told_to_stop_leaves_nothing(number, predict_and_signal, tmp_path, request):
    before = signal.signal(number, signal.SIG_DFL)
    request.addfinalizer(lambda: signal.signal(number, before))
    assert predict_and_signal(number) == 128 + number
    assert list(tmp_path.iterdir()) == []


def test_a_command_under_nohup_outlives_its_terminal(predict_and_signal, request):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    request.addfinalizer(lambda: signal.signal(signal.SIGHUP, before))
    assert predict_and_signal(signal.SIGHUP) == 0
