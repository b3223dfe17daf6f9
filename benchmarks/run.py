"""Runs every benchmark, or those named. QOHORT_DATA must name the folder of the papers' data sets."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
EVERY = sorted(path.stem for path in HERE.glob("*.py") if path.stem not in ("run", "timing"))

if __name__ == "__main__":
    failed = []
    for name in sys.argv[1:] or EVERY:
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, HERE / f"{name}.py"], check=False).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
