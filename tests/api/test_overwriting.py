"""No command removes or replaces its input, another command's files or the user's."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import patients
import pytest

import qohort
from qohort import InputError
from qohort.runtime.authors import LAYOUTS
from qohort.runtime.folders import ResultFolder

TABLE = patients.clinic(60)
QUICK = {"models": "hamiltonian", "folds": 2, "repeats": 1, "twins": False, "jobs": 1}
MODEL = "study/models/hamiltonian.qohort"


def contents(folder="."):
    return {path.as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def too_late(done, total):
    pytest.fail("the work has started")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A folder with the table and each command's results, and the results themselves."""
    home = tmp_path_factory.mktemp("written")
    TABLE.to_csv(table := home / "table.csv", index=False)
    results = {
        "study": qohort.study(table, "outcome", out=home / "study", **QUICK),
        "validate": qohort.validate(home / MODEL, table, out=home / "validate"),
        "select": qohort.select(table, "outcome", method="exhaustive", size=1, resamples=0, jobs=1),
        "biomarkers": qohort.biomarkers(table, ["age", "marker"], max_trials=5, out=home / "biomarkers"),
    }
    results["select"].save(home / "select")
    qohort.export(home / MODEL, home / "export")
    return home, results


@pytest.fixture(autouse=True)
def results(written, tmp_path, monkeypatch):
    shutil.copytree(written[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return written[1]


def forget_the_commands(folder):
    """A list of names alone where there are subfolders, and otherwise no list."""
    names = list(json.loads((listed := Path(folder, ".written.json")).read_text()))
    listed.unlink()
    if any("/" in name for name in names):
        listed.write_text(json.dumps(names))


LISTS = pytest.mark.parametrize(
    "change",
    [lambda folder: None, forget_the_commands, lambda folder: Path(folder, ".written.json").unlink()],
    ids=["listed", "names alone", "no list"],
)
REFUSED = {
    "validate over a study": lambda: qohort.validate(MODEL, TABLE, out="study", overwrite=True),
    "study over a validation": lambda: qohort.study(
        TABLE, "outcome", out="validate", overwrite=True, progress=too_late
    ),
    "demo over a validation": lambda: qohort.demo(out="validate", overwrite=True, progress=too_late),
    "reproduce over a study": lambda: qohort.reproduce("multi-vqc", data="absent", out="study", overwrite=True),
    "predict over a study": lambda: qohort.predict(MODEL, TABLE, out="study/predictions.csv", overwrite=True),
    "predict over biomarkers": lambda: qohort.predict(MODEL, TABLE, out="biomarkers/summary.csv", overwrite=True),
    "save over a study": lambda: qohort.save(qohort.load(MODEL), MODEL, overwrite=True),
}


@LISTS
@pytest.mark.parametrize("run", REFUSED.values(), ids=REFUSED)
def test_another_commands_files_are_refused(run, change):
    for folder in "study", "validate", "biomarkers":
        change(folder)
    before = contents()
    with pytest.raises(InputError, match="was written by qohort"):
        run()
    assert contents() == before


@LISTS
@pytest.mark.parametrize("command", ["study", "validate", "select", "biomarkers", "export"])
def test_a_command_replaces_its_own_files_and_leaves_the_users(command, change, results):
    change(command)
    Path(command, "notes.txt").write_text("mine")
    (stale := Path(command, LAYOUTS[command].others[0])).write_text("stale")
    if command == "export":
        qohort.export(MODEL, command, overwrite=True)
    else:
        results[command].save(command, overwrite=True)
    assert stale.read_bytes() != b"stale"
    assert Path(command, "notes.txt").read_text() == "mine"


def test_a_list_of_names_alone_still_tells_old_models_from_the_users(results):
    forget_the_commands("study")
    listed = Path("study/.written.json")
    listed.write_text(json.dumps([*json.loads(listed.read_text()), "models/old.qohort"]))
    for name in "old", "mine":
        shutil.copy(MODEL, f"study/models/{name}.qohort")
    results["study"].save("study", overwrite=True)
    assert sorted(path.stem for path in Path("study/models").iterdir()) == ["hamiltonian", "mine"]


def test_commands_whose_names_differ_share_a_folder(results):
    forget_the_commands("study")
    before = {name: content for name, content in contents("study").items() if "/." not in name}
    for _ in range(2):
        qohort.export(MODEL, "study", overwrite=True)
        results["select"].save("study", overwrite=True)
    assert before.items() < contents("study").items()
    ResultFolder("study", "study", overwrite=True).require_free()


@pytest.mark.parametrize("name", ["report.html", "results.json", "models", "models/hamiltonian.qohort"])
def test_a_study_refuses_the_users_file_of_one_of_its_names(name):
    (mine := Path("mine", name)).parent.mkdir(parents=True)
    mine.write_text('{"models": "mine"}')
    with pytest.raises(InputError, match="a file of your own"):
        qohort.study(TABLE, "outcome", out="mine", overwrite=True, progress=too_late, **QUICK)
    assert list(contents("mine")) == [mine.as_posix()]


def test_an_export_refuses_the_users_readme():
    Path("README.md").write_text("mine")
    with pytest.raises(InputError, match="a file of your own"):
        qohort.export(MODEL, ".", overwrite=True)


def test_an_input_among_a_commands_own_files_is_refused():
    qohort.check("table.csv", "outcome", write="mine.toml")
    shutil.copy("table.csv", "validate/predictions.csv")
    Path("link.csv").symlink_to("validate/predictions.csv")
    before = contents()
    for run in (
        lambda: qohort.study("study/predictions.csv", "fold", out="study", overwrite=True, progress=too_late),
        lambda: qohort.study("mine.toml", table="study/predictions.csv", out="study", overwrite=True),
        lambda: qohort.validate(MODEL, "link.csv", out="validate", overwrite=True),
        lambda: qohort.validate(MODEL, "link.csv").save("validate", overwrite=True),
        lambda: qohort.biomarkers("biomarkers/biomarkers.csv", ["row"], out="biomarkers", overwrite=True),
        lambda: qohort.check("mine.toml", write="mine.toml", overwrite=True),
    ):
        with pytest.raises(InputError, match="is an input"):
            run()
    assert contents() == before


def test_a_study_file_that_is_run_in_place_keeps_its_edits_for_good():
    file = Path("study/study.toml")
    file.write_text(edited := "# Agreed with the committee.\n" + file.read_text())
    result = qohort.study(file, seed=7, models="logistic", out="study", overwrite=True, jobs=1)
    assert "seed = 7" in Path("study/study-as-run.toml").read_text()
    assert file.read_text() == edited
    replace(result, inputs=()).save("study", overwrite=True)  # as a later study of the table itself
    assert file.read_text() == edited
