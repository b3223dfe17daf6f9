"""One training step of qohort and of its peers, side by side on one core, in float64.

Each peer gets an environment of its own under .venv-peers, made on first use (about 4 GB).
Usage: python benchmarks/training_step.py [QUBITS,LAYERS,ROWS,CHAIN]...
"""

import json
import math
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).parent
CELLS = [
    *((2, 4, 256, 1), (4, 6, 32, 1), (4, 6, 256, 1), (6, 10, 512, 1), (10, 6, 256, 1), (14, 4, 64, 1)),
    *((4, 6, 256, 3), (6, 10, 512, 3)),
]
PACKAGES = {
    "pennylane": ["pennylane", "jax", "torch"],
    "catalyst": ["pennylane-catalyst"],
    "tensorcircuit": ["tensorcircuit-ng", "jax"],
}
PATIENCE = 60  # seconds for one program in one cell, compilation included


def programs(qubits: int) -> dict[str, list[tuple[str | None, str]]]:
    """For each row of the table, the environment and the command of each mode that can be its best."""
    chunk = {6: 128, 10: 16, 14: 1}.get(qubits)
    in_chunks = [f" --chunk {chunk}"] if chunk else []
    return {
        "qohort": [(None, "with_qohort.py")],
        "hand-tuned JAX": [
            ("pennylane", "hand_jax.py " + (f"--mode kron --chunk {chunk}" if chunk else "--mode dense"))
        ],
        "PennyLane + JAX": [("pennylane", f"pl_jax.py{option}") for option in ["", *in_chunks]],
        "Catalyst": [("catalyst", "pl_catalyst.py")],
        "TensorCircuit-NG": [("tensorcircuit", f"tensorcircuit_ng.py --mode scan-plain{o}") for o in ["", *in_chunks]],
        "PennyLane + torch": [("pennylane", "pl_torch.py")],
    }


def python_of(environment: str | None) -> Path:
    if environment is None:
        return Path(sys.executable)
    folder = HERE.parent / ".venv-peers" / environment
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([folder / "bin" / "pip", "install", "-q", *PACKAGES[environment]], check=True)
        (folder / "ready").touch()
    return folder / "bin" / "python"


def measure(environment: str | None, command: str, cell: tuple[int, ...]) -> dict | None:
    script, *options = command.split()
    arguments = [python_of(environment), HERE / "peers" / script, *map(str, cell[:3]), "--chain", str(cell[3])]
    # A fixed OpenBLAS core type, which some machines set, would slow the peers.
    variables = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS")} | {"OMP_NUM_THREADS": "1"}
    try:
        run = subprocess.run([*arguments, *options], env=variables, capture_output=True, timeout=PATIENCE, check=True)
    except subprocess.TimeoutExpired:
        return None
    return json.loads(run.stdout.splitlines()[-1])


def main(cells: list[tuple[int, ...]]) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for cell in cells:
        results = {
            name: [result for mode in modes if (result := measure(*mode, cell))]
            for name, modes in programs(cell[0]).items()
        }
        for name, modes in results.items():
            for figure in ("loss", "grad_norm"):
                if not all(math.isclose(mode[figure], results["qohort"][0][figure], rel_tol=1e-9) for mode in modes):
                    sys.exit(f"{name} and qohort disagree on the {figure} at {cell}")
        times = {name: min((mode["ms"] for mode in modes), default=math.inf) for name, modes in results.items()}
        ours, by_hand, *libraries = times.values()
        ratios = f"{min(libraries) / ours:.1f} times the fastest library, {by_hand / ours:.1f} times hand-tuned JAX"
        print(cell, ", ".join(f"{name} {ms:.3g}" for name, ms in times.items()), f"ms: {ratios}", flush=True)


if __name__ == "__main__":
    main([tuple(map(int, cell.split(","))) for cell in sys.argv[1:]] or CELLS)
