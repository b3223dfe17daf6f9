import codecs
import csv
import json
import os
import shutil
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qohort import InputError
from qohort.runtime import drafts
from qohort.runtime.folders import ResultFolder
from qohort.runtime.outputs import new_file, write_csv
from qohort.tables.files.source import open_table

TEXT = st.text('ab1.é ,"\n=+-@', max_size=6)


@given(TEXT, st.lists(st.tuples(TEXT, st.floats()), min_size=1, max_size=5))
def test_a_csv_holds_exact_numbers_and_no_formula(tmp_path_factory, name, rows):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    write_csv(pd.DataFrame(rows, columns=[name, "value"]), path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *lines = csv.reader(file)
    np.testing.assert_array_equal([float(line[1] or "nan") for line in lines], [row[1] for row in rows])
    for text, (written, _) in zip([name, *(row[0] for row in rows)], [header, *lines], strict=True):
        assert written.removeprefix("'") == text
        assert not written.lstrip().startswith(tuple("=+-@")) or set(written[1:]) <= set("1.")


def test_other_kinds_of_column(tmp_path):
    columns = {"n": [1, -2], "yes": [True, False], "kind": pd.Categorical(["=a", None]), "mixed": [-1.5, "b"]}
    write_csv(pd.DataFrame(columns), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == '"n","yes","kind","mixed"\n1,"True","\'=a","-1.5"\n-2,"False",,"b"\n'


def test_an_interrupted_write_leaves_what_was_there(tmp_path):
    (old := tmp_path / "results.json").write_text("old")
    with pytest.raises(KeyboardInterrupt), new_file(old, overwrite=True) as draft:
        draft.write_text("new")
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), ResultFolder(tmp_path, "export", True).draft() as draft:
        (draft / old.name).write_text("new")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


@pytest.mark.parametrize("columns", [{"größe": [1, 2], "n": [3, 4]}, {"name": ["Zoë", "Łukasz"], "n": [3, 4]}])
def test_accents_are_marked_for_excel_and_read_back(columns, tmp_path):
    write_csv(pd.DataFrame(columns), file := tmp_path / "table.csv")
    assert file.read_bytes().startswith(codecs.BOM_UTF8)
    assert pd.read_csv(file).to_dict("list") == columns
    assert list(open_table(file).columns) == list(columns)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def export(folder, text, *circuits):
    with ResultFolder(folder, "export", overwrite=True).draft() as draft:
        (draft / "circuits").mkdir()
        for name in "model.json", "README.md", *(f"circuits/{name}" for name in circuits):
            (draft / name).write_text(text)


@pytest.mark.parametrize("is_killed", [False, True], ids=["refused", "killed"])
def test_wherever_an_overwrite_fails_the_old_results_come_back(is_killed, tmp_path, monkeypatch):
    export(tmp_path, "old", "both", "old")
    before, replace = contents(tmp_path), Path.replace

    def failing_at(failure):
        moves = count()

        def move(source, target):
            number = next(moves)
            if number == failure or (is_killed and number > failure):  # a killed run undoes nothing
                raise PermissionError
            return replace(source, target)

        return move

    for failure in range(11):  # the note of the moves, five old files and five new ones
        with monkeypatch.context() as patch, pytest.raises(PermissionError):
            patch.setattr(Path, "replace", failing_at(failure))
            export(tmp_path, "new", "both", "new")
        if is_killed:
            assert (contents(tmp_path) != before) == (failure > 1)
            ResultFolder(tmp_path, "export", overwrite=True).require_free()
        assert contents(tmp_path) == before
    export(tmp_path, "new", "both", "new")
    assert contents(tmp_path / "circuits") == {"both": "new", "new": "new"}


def test_a_file_that_is_open_elsewhere_is_refused_at_the_start(tmp_path, monkeypatch):
    export(tmp_path, "old", "busy")
    opened = Path.open

    def as_on_windows(file, mode="r", *others, **named):
        if file.name == "busy" and "+" in mode:
            raise PermissionError
        return opened(file, mode, *others, **named)

    monkeypatch.setattr(Path, "open", as_on_windows)
    with pytest.raises(InputError, match="busy is open in another program"):
        ResultFolder(tmp_path, "export", overwrite=True).require_free()


def test_a_list_of_files_removes_nothing_outside_its_folder(tmp_path):
    export(out := tmp_path / "out", "old", "linked")
    (out / "circuits").rename(tmp_path / "elsewhere")
    (out / "circuits").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "mine").write_text("mine")
    listed = json.loads((out / ".written.json").read_text())
    (out / ".written.json").write_text(json.dumps(listed | {"../mine": "export"}))
    export(out, "new")
    assert (tmp_path / "mine").exists() and (tmp_path / "elsewhere" / "linked").exists()


def test_the_next_run_removes_a_dead_draft_but_no_live_one_and_no_paid_jobs(tmp_path):
    (jobs := tmp_path / ".unfinished-out-jobs").mkdir()
    with new_file(tmp_path / "slow.csv") as live:
        live.write_text("slow")
        shutil.copytree(live.parent, dead := tmp_path / ".unfinished-0123abcd")
        with new_file(tmp_path / "quick.csv") as draft:
            draft.write_text("quick")
        assert not dead.exists()
    assert contents(tmp_path) == {"slow.csv": "slow", "quick.csv": "quick"}
    assert jobs.exists()


def test_another_users_draft_is_left_alone(tmp_path, monkeypatch):
    (theirs := tmp_path / ".unfinished-0123abcd").mkdir()
    monkeypatch.setattr(os, "geteuid", lambda: theirs.stat().st_uid + 1)
    drafts.remove_dead_drafts(tmp_path)
    assert theirs.exists()


def test_a_draft_is_private_and_its_results_have_the_usual_access(tmp_path):
    with ResultFolder(tmp_path / "out", "export").draft() as draft:
        (draft / "model.json").touch()
        assert draft.parent.stat().st_mode & 0o077 == 0
    (usual := tmp_path / "usual").mkdir()
    (usual / "model.json").touch()
    for name in ".", "model.json":
        assert (tmp_path / "out" / name).stat().st_mode == (usual / name).stat().st_mode


def test_on_windows_no_draft_is_made_in_the_mode_that_shuts_colleagues_out(tmp_path, monkeypatch):
    modes, mkdir = [], os.mkdir
    monkeypatch.setattr(drafts, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(os, "mkdir", lambda path, mode: modes.append(mode) or mkdir(path, mode))
    export(tmp_path / "out", "new")
    assert set(modes) == {0o777}
