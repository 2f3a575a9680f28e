"""Runs each everyday command from a cold start, on a run of one airport: its time, processor time and peak memory.

python -m tools.bench_commands [AIRPORT [MINUTES]]    an openScope airport; not on Windows
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Nothing of pilotseat is imported, since a child's peak memory starts at its parent's.
ROOT = Path(__file__).parents[1]
PILOTSEAT = Path(sys.executable).with_name("pilotseat")


def measure(arguments, folder):
    """With its children: the sum of their processor times, and the memory of the largest."""
    started = time.perf_counter()
    process = subprocess.Popen([PILOTSEAT, *map(str, arguments)], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"pilotseat {arguments[0]} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


def main(airport=ROOT / "tests/bridge/openscope/xmpl.json", minutes="30"):
    commands = {
        "--help": ["--help"],
        "import": ["import", Path(airport).resolve(), "--out", "airport.toml"],
        "demo --fast, to start and stop": ["demo", "airport.toml", "--fast", "--minutes", 0],
        f"demo --fast, {minutes} minutes": ["demo", "airport.toml", "--fast", "--minutes", minutes, "--record", "a.db"],
        "runs": ["runs", "a.db"],
        "debrief": ["debrief", "a.db"],
        "note": ["note", "a.db", "Well done"],
        "replay": ["replay", "a.db"],
        "pairs": ["pairs", "a.db"],
        "practise": ["practise", "a.db", "--at", 30 * float(minutes)],
        "hardest, with ten exercises": ["hardest", ROOT / "agent/scenes/default", "--out", "hardest"],
    }
    rows = ["| `pilotseat` | seconds | of processor | peak MB |", "| --- | --- | --- | --- |"]
    with tempfile.TemporaryDirectory() as folder:
        measure(["demo", "--fast", "--minutes", 0], folder)  # BlueSky's first start builds its cache
        for name, arguments in commands.items():
            rows.append("| {} | {:.1f} | {:.1f} | {:.0f} |".format(name, *measure(arguments, folder)))
    print("\n".join(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
