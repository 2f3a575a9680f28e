"""Keeps 50 exercises with traffic busy, and checks that every instruction is answered and that memory stays flat.

python -m tools.check_soak [INSTRUCTIONS]
"""

import sys
import tempfile
from pathlib import Path

import psutil

from agent.launch.spawn import spawn
from tools.workload import drive

EXERCISES, AIRCRAFT, PICTURES_EVERY = 50, 20, 5
SAMPLES = 10
FLAT_WITHIN = 0.05


def soak(folder: Path, count: int) -> dict:
    resident_mb = []
    with spawn(folder / "soak.db") as daemon:
        process = psutil.Process(daemon.process.pid)

        def sample(answered: int) -> None:
            if answered % (count // SAMPLES) == 0:
                resident_mb.append(round(process.memory_info().rss / 1e6, 1))
                print(f"{answered} answered, {resident_mb[-1]} MB resident", flush=True)

        driven = drive(daemon, count, EXERCISES, AIRCRAFT, pictures_every=PICTURES_EVERY, on_reply=sample)
    return {
        "answered": len(driven.latencies_s),
        "errors": len(driven.errors),
        "repeats": driven.repeats,
        "seconds": round(driven.seconds),
        "growth": round(max(resident_mb) / resident_mb[0] - 1, 4),  # from the first tenth to the peak
        "recording_mb": round(daemon.record.stat().st_size / 1e6),
    }


if __name__ == "__main__":
    instructions = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000
    with tempfile.TemporaryDirectory() as scratch:
        print(result := soak(Path(scratch), instructions))
    sys.exit(result["answered"] != instructions or result["errors"] > 0 or result["growth"] > FLAT_WITHIN)
