"""How smooth the console is in headless Chromium, with no GPU: frames while panning, and a readback's way to the page.

Usage: python tools/bench_console.py [AIRCRAFT ...]
"""

import random
import statistics
import sys
import tempfile
import threading
from pathlib import Path

from chromium import chromium, on_scope

from agent.console import console
from agent.daemon.spawn import spawn
from bridge.console.live import Daemon
from bridge.geometry import moved

PICTURES_A_SECOND = 2
SECTOR = [[37, 112], [43, 112], [43, 122], [37, 122]]

PAN = """new Promise((done) => {
    const stamps = [];
    const frame = (now) => {
        scope.view.pan(3 * Math.cos(stamps.length / 20), 0);
        scope.draw({ place: false });
        stamps.push(now);
        if (now - stamps[0] < 4000) requestAnimationFrame(frame);
        else done(stamps.slice(1).map((stamp, at) => stamp - stamps[at]));
    };
    requestAnimationFrame(frame);
})"""

READBACK = """(text) => new Promise((done) => {
    const log = document.getElementById("log");
    const field = Object.assign(document.getElementById("instruction"), { value: text });
    const before = log.querySelectorAll(".pilot").length;
    const start = performance.now();
    new MutationObserver(() => log.querySelectorAll(".pilot").length > before && done(performance.now() - start))
        .observe(log, { childList: true, subtree: true });
    field.form.requestSubmit();
})"""


def fly(daemon, count, stop):
    dice = random.Random(count)
    flights = [
        ((dice.uniform(37, 43), dice.uniform(112, 122)), dice.uniform(0, 360), dice.randrange(10, 41))
        for _ in range(count)
    ]
    with daemon.client() as simulator:
        simulator.reset()
        simulator.control(chart={"sector": SECTOR})
        time_s = 0
        while not stop.wait(1 / PICTURES_A_SECOND):
            time_s += 10  # every picture adds a dot to the trails
            aircraft = []
            for number, (start, track_deg, thousands) in enumerate(flights, 1):
                lat, lon = moved(start, track_deg, 420 * (time_s % 200) / 3600)
                state = {"lat": lat, "lon": lon, "track_deg": track_deg, "altitude_ft": 1000 * thousands}
                aircraft.append({"callsign": f"BAW{number}", "type": "A320", "groundspeed_kt": 420, **state})
            simulator.traffic(time_s, aircraft)
            simulator.receive(0)


def measure(browser, daemon, site, count):
    stop = threading.Event()
    simulator = threading.Thread(target=fly, args=(daemon, count, stop))
    simulator.start()
    try:
        with browser.new_page(viewport={"width": 1920, "height": 1080}) as page:
            page.goto(site.link())
            while not on_scope(page, f"scope.tracks.size === {count} && scope.tracks.get('BAW1').trail.length === 8"):
                page.wait_for_timeout(200)
            frames_ms = on_scope(page, PAN)
            readbacks_ms = []
            for code in range(20):
                readbacks_ms.append(page.evaluate(READBACK, f"Speedbird {code + 1} squawk 45{code:02o}"))
                page.wait_for_timeout(130)
    finally:
        stop.set()
        simulator.join()
    slowest = statistics.quantiles(frames_ms, n=20)[-1]
    print(
        f"| {count} | {1000 / statistics.mean(frames_ms):.0f} | {slowest:.0f} | {statistics.median(readbacks_ms):.0f} |"
    )


def main():
    print("| aircraft | frames a second | 95th percentile frame, ms | Enter to readback, median ms |")
    print("| --- | --- | --- | --- |")
    with (
        tempfile.TemporaryDirectory() as folder,
        spawn(Path(folder, "bench.db")) as daemon,
        console(Daemon(daemon.inbound, daemon.outbound), Path(folder)) as site,
        chromium() as browser,
    ):
        for count in map(int, sys.argv[1:] or [30, 300]):
            measure(browser, daemon, site, count)


if __name__ == "__main__":
    main()
