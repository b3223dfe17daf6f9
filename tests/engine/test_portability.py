"""The kernels compile afresh for each of these, in a process of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite.binding import get_host_cpu_features

import qohort

pytestmark = pytest.mark.installs

HERE = Path(__file__).parent
BELL = """
from qohort.circuits import *
from qohort.engine import expectations
from qohort.engine.kernels.network import sweep
print(round(expectations(Circuit(2, [H(0), CNOT(0, 1)]), pauli("XX")).item(), 9), len(sweep.stats.cache_hits))
"""


@pytest.mark.parametrize("processor", ["generic", "haswell"])
def test_the_engine_is_right_without_avx512(processor, tmp_path):
    if processor == "haswell" and not get_host_cpu_features().get("avx2"):
        pytest.skip("this processor has no AVX2")
    target = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    chosen = "short_circuits or any_size or hybrid_chain or textbook"
    tests = [HERE / "test_simulation.py", HERE / "test_training.py"]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", chosen, *tests]
    run = subprocess.run(command, env=os.environ | target, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_the_cache_is_used_sees_edits_to_callees_and_is_optional(tmp_path):
    copy = tmp_path / "qohort"
    shutil.copytree(Path(qohort.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    kernels = copy / "engine" / "kernels"

    def bell(**variables):
        env = os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""} | variables
        return subprocess.check_output([sys.executable, "-c", BELL], env=env, text=True).split()

    assert bell() == ["1.0", "0"]
    assert bell() == ["1.0", "1"]

    callee = kernels / "circuit.py"
    callee.write_text(callee.read_text().replace("store(state, 0, 1.0)", "store(state, 0, 2.0)"))
    assert bell() == ["4.0", "0"]

    # A file where each cache folder would go stops even the superuser.
    shutil.rmtree(kernels / "__pycache__")
    (kernels / "__pycache__").touch()
    assert bell(XDG_CACHE_HOME=str(callee), HOME=str(callee)) == ["4.0", "0"]
