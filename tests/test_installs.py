"""As a user gets it: in a fresh, read-only environment, without extras. `make installs` runs these, which download."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from stored_models import STORED

from qohort.studies.catalogue import CATALOGUES

pytestmark = pytest.mark.installs
ROOT = Path(__file__).parent.parent
UV = sys.executable, "-m", "uv", "--quiet"
# The superuser ignores file modes, unless it gives up the right to.
ORDINARY = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()


def run(*command, **options):
    subprocess.run(command, check=True, **options)


def wheel_on_the_oldest_libraries(scratch):
    run(*UV, "build", "--wheel", "--out-dir", scratch, ROOT)
    return sys.executable, [*scratch.glob("*.whl"), "--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml"]


def git_url_on_the_newest_python(scratch):
    if not (python := shutil.which("python3.13")) or subprocess.run([python, "-V"]).returncode:
        pytest.skip("there is no python3.13 on the PATH")
    clone = scratch / "clone"
    shutil.copytree(ROOT / "src", clone / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    for step in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test", "commit", "-m", "All"]):
        run("git", *step, cwd=clone)
    return python, [f"git+{clone.as_uri()}"]


@pytest.fixture
def installed(request, tmp_path):
    python, wanted = request.param(tmp_path)
    run(*UV, "venv", "--python", python, venv := tmp_path / "venv")
    run(*UV, "pip", "install", "--python", venv, "--link-mode", "copy", *wanted)
    run("chmod", "-R", "a-w", venv)
    assert subprocess.run([*ORDINARY, "touch", venv / "probe"]).returncode
    yield venv / "bin" / "qohort"
    run("chmod", "-R", "u+w", venv)


@pytest.mark.parametrize(
    ("installed", "models"),
    [
        (wheel_on_the_oldest_libraries, list(CATALOGUES["classes"])),
        (git_url_on_the_newest_python, ["multi-vqc", "kernel", "svm"]),
    ],
    indirect=["installed"],
    ids=["wheel", "git"],
)
def test_the_demo_runs_and_stored_models_give_their_risks(installed, models, tmp_path):
    def qohort(*arguments):
        run(*ORDINARY, installed, *arguments, cwd=tmp_path, env={"PATH": os.defpath, "HOME": str(tmp_path)})

    run(installed.with_name("python"), "-c", "from qohort import *", cwd=tmp_path)
    qohort("demo", "--models", ",".join(models))
    results = json.loads((tmp_path / "qohort-demo" / "results.json").read_text())
    assert {name for name, model in results["models"].items() if model["auroc"]["estimate"] > 0.9} == set(models)
    assert results["unsaved"].keys() == {"kernel", "svm"}

    expected = json.loads((STORED / "v1" / "risks.json").read_text())
    for name in ("multi-vqc", "boosting"):
        qohort("predict", STORED / "v1" / f"{name}.qohort", STORED / "v1" / "patients.csv", "--out", f"{name}.csv")
        assert pd.read_csv(tmp_path / f"{name}.csv").risk.tolist() == pytest.approx(expected[name], abs=1e-10)
