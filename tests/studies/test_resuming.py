import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import patients
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import qohort
from qohort import InputError
from qohort.runtime import journal
from qohort.runtime.outputs import unused

TABLE = patients.clinic(80)
OPTIONS = {"models": ["multi-vqc", "tree", "kernel"], "repeats": 1, "folds": 3, "twins": False, "jobs": 1}


def study(out, table=TABLE, stop_at=None, **options):
    """The result, if it was not interrupted, and how many fits it found done."""
    counts = []

    def progress(done, total):
        counts.append(done)
        if done == stop_at:
            raise KeyboardInterrupt

    try:
        return qohort.study(table, "outcome", out=out, progress=progress, **OPTIONS | options), counts[0]
    except KeyboardInterrupt:
        return None, counts[0]


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    study(out := tmp_path_factory.mktemp("unbroken"))
    return contents(out)


def test_an_interrupted_study_resumes_to_the_same_files(unbroken, tmp_path):
    study(tmp_path, stop_at=8)
    assert list(contents(tmp_path)) == [".unfinished-study-fits/fits.sqlite"]
    assert study(tmp_path)[1] == 8
    assert contents(tmp_path) == unbroken


def test_clutter_does_not_stop_a_study_from_resuming(tmp_path):
    study(tmp_path, stop_at=2)
    for name in ".DS_Store", "Desktop.ini", "Thumbs.db", "._report.html", "~$notes.docx", ".~lock.predictions.csv#":
        (tmp_path / name).write_text("clutter")
    assert unused(tmp_path) == tmp_path
    assert study(tmp_path, stop_at=0)[1] == 2


def test_a_finished_command_leaves_the_fits_and_paid_jobs_of_others(tmp_path):
    study(tmp_path, stop_at=2)
    (tmp_path / ".unfinished-out-jobs").mkdir()
    (tmp_path / ".unfinished-out-jobs" / "job.npz").write_text("paid")
    before = contents(tmp_path)
    with journal.open_journal(tmp_path, "select"):
        pass
    assert contents(tmp_path) == before
    assert study(tmp_path, models=["tree"])[1] == 1
    assert (tmp_path / ".unfinished-out-jobs" / "job.npz").read_text() == "paid"


def in_a_process(tmp_path, progress):
    TABLE.to_csv(tmp_path / "table.csv", index=False)
    call = f"qohort.study('table.csv', 'outcome', out='out', progress={progress}, **{OPTIONS})"
    script = f"import os, resource, qohort; {call}"
    return subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True, text=True)


def test_a_killed_study_resumes(unbroken, tmp_path):
    killed = in_a_process(tmp_path, "lambda done, _: done == 6 and os.kill(os.getpid(), 9)")
    assert killed.returncode == -signal.SIGKILL
    assert study(tmp_path / "out")[1] == 6
    assert contents(tmp_path / "out") == unbroken


def test_the_workers_of_a_killed_run_leave_with_it():
    script = """
import os
from qohort.runtime.workers import Workers
for _, worker in Workers(2).run(lambda shared, task: os.getpid(), None, range(4)):
    print(worker, flush=True)
    os.kill(os.getpid(), 9)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as run:
        assert int(run.stdout.readline()) != run.pid
        assert run.wait() == -signal.SIGKILL
        run.communicate(timeout=60)  # the pipe closes only when no worker holds it


def test_a_study_resumes_after_the_disk_was_full(unbroken, tmp_path):
    fill_up = "lambda done, _: done == 6 and resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))"
    assert "Make room" in in_a_process(tmp_path, fill_up).stderr
    assert study(tmp_path / "out")[1] == 6
    assert contents(tmp_path / "out") == unbroken


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"threshold": 0.2},
        {"drop": "age"},
        {"positive": "no"},
        {"table": TABLE.assign(age=TABLE.age.where(TABLE.index != 3, 61.5))},
        {"models": [(name, "logistic") for name in OPTIONS["models"]]},
        "version",
    ],
    ids=lambda change: str(next(iter(change))),
)
def test_changed_data_settings_or_version_reuse_nothing(change, tmp_path, monkeypatch):
    study(tmp_path, stop_at=2)
    assert study(tmp_path, stop_at=2)[1] == 2
    if change == "version":
        monkeypatch.setattr(journal, "source_digest", lambda: "another")
    assert study(tmp_path, stop_at=0, **({} if change == "version" else change))[1] == 0


def doubled(X):
    return 2 * X


@pytest.mark.parametrize(
    ("step", "kept"), [(np.abs, 3), (doubled, 0), (lambda X: X, 0)], ids=["numpy", "own", "lambda"]
)
@pytest.mark.parametrize("model", [GaussianNB(), qohort.HamiltonianClassifier()], ids=["classical", "quantum"])
def test_only_the_fits_of_code_with_a_version_are_reused(step, kept, model, tmp_path):
    models = [("mine", make_pipeline(FunctionTransformer(step), model))]
    study(tmp_path, stop_at=4, models=models)
    result, found = study(tmp_path, models=models)
    assert found == kept  # of the three folds; a final model is never kept
    assert result.results == study(None, models=models)[0].results


def test_the_digest_of_the_code_covers_the_models(monkeypatch):
    before, read = journal.source_digest(), Path.read_text
    monkeypatch.setattr(Path, "read_text", lambda file, *how: read(file, *how) + "#" * (file.name == "multi_vqc.py"))
    assert journal.source_digest.__wrapped__() != before


def test_another_version_of_a_library_reuses_nothing(tmp_path, monkeypatch):
    study(tmp_path, stop_at=2)
    monkeypatch.setattr("qohort.runtime.software.version", lambda name: "another")
    assert study(tmp_path, stop_at=0)[1] == 0


def test_two_runs_cannot_share_a_folder(tmp_path):
    with journal.open_journal(tmp_path / "out", "study"):
        assert "Another run is writing to out" in in_a_process(tmp_path, "print").stderr
        with pytest.raises(InputError, match="Another run"):
            study(tmp_path / "out")


def test_a_finished_study_is_replaced_only_on_request_and_survives_an_interruption(tmp_path):
    study(tmp_path, models=["tree"])
    (tmp_path / "figures" / "mine.svg").write_text("mine")
    before = contents(tmp_path)
    study(tmp_path, stop_at=2, overwrite=True)
    with pytest.raises(InputError, match="already exists"):
        study(tmp_path)
    assert before.items() <= contents(tmp_path).items()
    study(tmp_path, models=["multi-vqc"], overwrite=True)
    assert list(json.loads((tmp_path / "results.json").read_text())["models"]) == ["multi-vqc"]
    assert [path.name for path in (tmp_path / "models").iterdir()] == ["multi-vqc.qohort"]
    assert (tmp_path / "figures" / "mine.svg").read_text() == "mine"
