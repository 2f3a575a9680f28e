"""Records a one-hour exercise, then gives its size and times `pilotseat replay`, `debrief` and a restart on it.

python -m tools.bench_recording [AIRCRAFT [MINUTES]]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from agent.launch.spawn import Running, spawn
from tools.workload import PILOTSEAT, Sky

INSTRUCTION_EVERY_S = 10


def play(daemon: Running, aircraft: int, seconds: int) -> None:
    """A picture every second, and an instruction every ten: a full frequency."""
    sky = Sky(aircraft)
    with daemon.client() as client:
        for second in range(seconds + 1):
            client.traffic(float(second), sky.picture(second))
            if second % INSTRUCTION_EVERY_S == 0:
                client.ask(sky.instruction())


def timed(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([PILOTSEAT, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def main(aircraft: int = 30, minutes: int = 60) -> None:
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, "exercise.db")
        with spawn(record) as daemon:
            play(daemon, aircraft, 60 * minutes)
        megabytes = record.stat().st_size / 1e6
        print(f"{minutes} minutes of {aircraft} aircraft, {60 * minutes // INSTRUCTION_EVERY_S + 1} instructions")
        print(f"recording          {megabytes:7.2f} MB, which is {megabytes * 24 * 60 / minutes:.0f} MB a day")
        print(f"replay --jsonl     {timed('replay', record, '--jsonl'):7.2f} s, with no difference")
        print(f"replay, with tags  {timed('replay', record):7.2f} s")
        print(f"debrief            {timed('debrief', record, '--out', Path(folder, 'debrief.html')):7.2f} s")
        started = time.perf_counter()
        with spawn(record):
            print(f"restart on it      {time.perf_counter() - started:7.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
