"""Runs every benchmark in this folder, one after the other.

python tools/benchmark.py [NAME ...]    for example: readback daemon
"""

import os
import platform
import subprocess
import sys
from pathlib import Path

TOOLS = Path(__file__).parent


def main(names):
    known = sorted(path.stem.removeprefix("bench_") for path in TOOLS.glob("bench_*.py"))
    if unknown := set(names) - set(known):
        sys.exit(f"no benchmark is called {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores", flush=True)
    failed = []
    for name in names or [name for name in known if name not in ("class", "finetune")]:  # those take many minutes
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"tools.bench_{name}"], cwd=TOOLS.parent).returncode:
            failed.append(name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
