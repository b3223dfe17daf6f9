import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parent.parent
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["qiskit", "pennylane", "distributed"]))
import qohort
assert qohort.__file__.startswith(sys.argv.pop(1))
[getattr(qohort, name) for name in qohort.__all__]
from qohort.cli import main
main()
"""


@pytest.mark.installs
def test_the_wheel_runs_the_demo_outside_the_checkout_and_without_extras(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    command = [sys.executable, "-c", WITHOUT_EXTRAS, site, "demo", "--models", "hamiltonian", "--jobs", "1"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    assert (tmp_path / "qohort-demo" / "models" / "hamiltonian.qohort").exists()
