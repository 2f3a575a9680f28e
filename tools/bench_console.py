"""Time the console in headless Chromium with no GPU: panning, a readback's way to the page, and seeking in a replay."""

import argparse
import random
import statistics
import tempfile
import threading
import time
from pathlib import Path

from agent.launch.console import console
from agent.launch.spawn import spawn
from bridge.aviation.geometry import moved
from bridge.console.live import DaemonAddress
from bridge.console.timeline import timeline_of
from tools.chromium import chromium, on_scope

PICTURES_A_SECOND = 2
SECTOR = [[37, 112], [43, 112], [43, 122], [37, 122]]

PAN = """new Promise((done) => {
    const stamps = [];
    const frame = (now) => {
        scope.view.pan(SWEEP * Math.cos(stamps.length / 20), 0);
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


def traffic(count, time_s):
    dice, aircraft = random.Random(count), []
    for number in range(1, count + 1):
        start, track_deg = (dice.uniform(37, 43), dice.uniform(112, 122)), dice.uniform(0, 360)
        lat, lon = moved(start, track_deg, 420 * (time_s % 200) / 3600)
        state = {"lat": lat, "lon": lon, "track_deg": track_deg, "altitude_ft": 1000 * dice.randrange(10, 41)}
        aircraft.append({"callsign": f"BAW{number}", "type": "A320", "groundspeed_kt": 420, **state})
    return aircraft


def fly(daemon, count, stop):
    with daemon.client(str(count)) as simulator:
        simulator.control(chart={"sector": SECTOR})
        time_s = 0
        while not stop.wait(1 / PICTURES_A_SECOND):
            time_s += 10  # every picture adds a dot to the trails
            simulator.traffic(time_s, traffic(count, time_s))
            simulator.receive(0)


def pan(page, sweep_px=3):
    """Each frame's length, and the page's processor time for a frame, which other programs do not disturb."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")

    def used_s():
        return next(m["value"] for m in tools.send("Performance.getMetrics")["metrics"] if m["name"] == "ThreadTime")

    before_s = used_s()
    frames_ms = on_scope(page, PAN.replace("SWEEP", str(sweep_px)))
    return frames_ms, 1000 * (used_s() - before_s) / len(frames_ms)


def measure_live(browser, daemon, site, count):
    stop = threading.Event()
    simulator = threading.Thread(target=fly, args=(daemon, count, stop))
    simulator.start()
    try:
        with browser.new_page(viewport={"width": 1920, "height": 1080}) as page:
            page.goto(site.link(f"/?exercise={count}"))
            while not on_scope(page, "scope.tracks.get('BAW1')?.trail.length === 8"):
                page.wait_for_timeout(200)
            frames_ms, work_ms = pan(page)
            readbacks_ms = []
            for code in range(20):
                readbacks_ms.append(page.evaluate(READBACK, f"Speedbird {code + 1} squawk 45{code:02o}"))
                page.wait_for_timeout(130)
    finally:
        stop.set()
        simulator.join()
    figures = (1000 / statistics.mean(frames_ms), work_ms, statistics.median(readbacks_ms))
    print(f"| {count} | {' | '.join(f'{figure:.0f}' for figure in figures)} |", flush=True)


def measure_replay(daemon, hours):
    with daemon.client("replayed") as simulator:
        pictures = [traffic(30, time_s) for time_s in range(200)]
        for time_s in range(3600 * hours):
            simulator.traffic(time_s, pictures[time_s % 200])
            if time_s % 20 == 19:
                simulator.ask("Speedbird 1 squawk 4521")
    start = time.perf_counter()
    timeline = timeline_of(daemon.record, "replayed")
    end_s = timeline.outline()["end_s"]
    opened = time.perf_counter()
    for step in range(100):
        timeline.frame(end_s * step / 100)
    seek_ms = 10 * (time.perf_counter() - opened)
    print(f"\nReplay of {hours} h with 30 aircraft: indexed in {opened - start:.2f} s; a seek takes {seek_ms:.0f} ms.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aircraft", type=int, nargs="*", default=[30, 300])
    parser.add_argument("--hours", type=int, default=1, help="of the exercise to replay")
    options = parser.parse_args()
    print("| aircraft | frames a second | the page's CPU a frame, ms | Enter to readback, median ms |")
    print("| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder, spawn(Path(folder, "bench.db")) as daemon:
        with console(DaemonAddress(daemon.inbound, daemon.outbound), Path(folder)) as site, chromium() as browser:
            for count in options.aircraft:
                measure_live(browser, daemon, site, count)
        measure_replay(daemon, options.hours)


if __name__ == "__main__":
    main()
