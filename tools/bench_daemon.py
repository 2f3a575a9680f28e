"""Times the daemon from socket to socket, with recording on: latency, throughput, time to ready and memory.

python -m tools.bench_daemon [INSTRUCTIONS]
"""

import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from agent.launch.spawn import spawn
from tools.workload import drive


class Figures(NamedTuple):
    median_ms: float
    p99_ms: float
    per_s: float
    ready_s: float
    resident_mb: float


def measure(
    count: int = 500,
    exercises: int = 1,
    aircraft: int = 10,
    texts: Sequence[str] = (),
    pictures_every: int = 0,
    **settings,
) -> Figures:
    """A fresh `pilotseat run`, sent `count` instructions: generated ones, or `texts` in turn (pass `aircraft=0`)."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        with spawn(Path(folder, "bench.db"), **settings) as daemon:
            ready_s = time.perf_counter() - started
            driven = drive(daemon, count, exercises, aircraft, texts=texts, pictures_every=pictures_every)
            resident_mb = psutil.Process(daemon.process.pid).memory_info().rss / 1e6
    driven.check()
    median_ms, p99_ms = 1000 * np.percentile(driven.latencies_s, [50, 99])
    return Figures(median_ms, p99_ms, len(driven.latencies_s) / driven.seconds, ready_s, resident_mb)


def main(count: int) -> None:
    print(f"{'':<46}{'median ms':>10}{'p99 ms':>10}{'a second':>10}{'ready s':>10}{'MB':>10}")

    def row(title: str, figures: Figures) -> None:
        print(f"{title:<46}" + "".join(f"{value:>10.2f}" for value in figures), flush=True)

    for exercises, aircraft in ((1, 10), (1, 500), (50, 10), (50, 500)):
        row(f"{exercises} x {aircraft} aircraft", measure(count, exercises, aircraft))
    for aircraft in (10, 500):
        row(f"1 x {aircraft}, a picture before each instruction", measure(count // 2, 1, aircraft, pictures_every=1))
    for title, period_s in (("never tagged", 0), ("always being tagged", 1)):
        row(f"1 x 200, {title}", measure(count, 1, 200, pictures_every=10, scene_period_s=period_s))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
