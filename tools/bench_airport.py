"""A large airport beside a small one: how soon each starts, and how smoothly the scope pans over it.

The large one is the given airport with a made-up map, of short strokes like a coastline's, that brings it to size.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from agent.exercise import running
from agent.launch.console import console
from bridge.aviation.geometry import moved
from bridge.console.live import DaemonAddress
from bridge.flying.exercise import load_exercise
from tools.bench_console import pan
from tools.chromium import chromium, on_scope

SMALL = Path(__file__).parents[1] / "tests" / "bridge" / "openscope" / "xmpl.json"


def enlarged(source, target, megabytes):
    airport, dice, lines = json.loads(source.read_text("utf-8")), random.Random(0), []
    centre = next(iter(load_exercise(source).chart.runways.values())).threshold
    room = megabytes * 1e6 - len(json.dumps(airport | {"maps": []}))
    while len(lines) * len(json.dumps(lines[:100])) / 100 < room:
        place, bearing = moved(centre, dice.uniform(0, 360), dice.uniform(0, 45)), dice.uniform(0, 360)
        for _ in range(dice.randrange(5, 200)):
            bearing += dice.gauss(0, 35)
            start, place = place, moved(place, bearing, dice.uniform(0.05, 0.4))
            lines.append([round(value, 5) for value in (*start, *place)])
    airport |= {"maps": [{"name": "Coast", "lines": lines}], "defaultMaps": ["Coast"]}
    target.write_text(json.dumps(airport), "utf-8")
    return target


def measure(path, browser, picture):
    begun = time.perf_counter()
    with running(load_exercise(path)) as run:
        daemon = DaemonAddress(run.daemon.inbound, run.daemon.outbound)
        with console(daemon, run.daemon.record.parent) as site:
            page = browser.new_page(viewport={"width": 1920, "height": 1080})
            page.goto(site.link("/"))
            while not on_scope(page, "scope.layers.length && scope.tracks.size"):
                page.wait_for_timeout(20)
            started_s = time.perf_counter() - begun
            page.wait_for_timeout(1000)
            if picture:
                page.screenshot(path=picture)
            frames_ms, work_ms = pan(page, sweep_px=25)
            page.close()
    return started_s, 1000 / statistics.mean(frames_ms), work_ms


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("airport", nargs="?", type=Path, default=SMALL)
    parser.add_argument("--megabytes", type=float, default=1.5)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--picture", type=Path, help="keep a screenshot of the large one")
    args = parser.parse_args()
    print("| file, MB | to traffic on the scope, s | frames a second | the page's CPU a frame, ms |")
    print("| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for path in (args.airport, enlarged(args.airport, Path(folder, "large.json"), args.megabytes)):
            runs = [measure(path, browser, args.picture) for _ in range(args.runs)]
            figures = " | ".join(f"{statistics.median(each):.1f}" for each in zip(*runs, strict=True))
            print(f"| {path.stat().st_size / 1e6:.2f} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
