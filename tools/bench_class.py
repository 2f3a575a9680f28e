"""Runs `pilotseat class` with typing trainees and the instructor's page: pace, memory, processor time and latency.

python -m tools.bench_class [MINUTES [TRAINEES [AIRCRAFT]]]
"""

import itertools
import json
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil
import tomlkit
from websockets.sync.client import connect

from tools.serving import links_of, started

TYPING_S = 5  # between a trainee's instructions
SAMPLE_S = 10


def exercise(aircraft, minutes):
    """Parallel tracks, long enough that nobody leaves."""
    east = minutes / 5 + 1
    fixes = {f"END{chr(65 + n // 26)}{chr(65 + n % 26)}": [40 + n / 6, east] for n in range(aircraft)}
    flights = [
        {"callsign": f"BAW{101 + n}", "type": "A320", "position": [lat, 0], "altitude_ft": 25000, "route": fix}
        for n, (fix, (lat, _)) in enumerate(fixes.items())
    ]
    sector = [[39, -1], [39, east + 1], [41 + aircraft / 6, east + 1], [41 + aircraft / 6, -1]]
    return {"flights": flights, "pilot": {"check_in": True}, "chart": {"fixes": fixes, "sector": sector}}


def open_page(link, role, name):
    address = urlsplit(link)
    with closing(HTTPConnection(address.netloc)) as connection:
        connection.request("GET", f"/?{address.query}")
        cookie = connection.getresponse().headers["Set-Cookie"].partition(";")[0]
    return connect(
        f"ws://{address.netloc}/live/{role}?exercise={name}", additional_headers={"Cookie": cookie}, proxy=None
    )


def attend(link, role, name, aircraft, end):
    """A page until `end`. Gives each instruction's latency, and each picture's time on both clocks."""
    dice, latencies, clocks, sent = random.Random(name), [], [], {}
    due = time.monotonic() + 2 + dice.uniform(0, TYPING_S) if role == "trainee" else end
    with open_page(link, role, name) as page:
        while (now := time.monotonic()) < end or sent:
            if due <= now < end:
                text = f"Speedbird {101 + dice.randrange(aircraft)}, descend flight level {dice.randrange(15, 25)}0"
                page.send(json.dumps({"topic": "instruction", "id": now, "text": text}))
                sent[now], due = now, now + TYPING_S
            with suppress(TimeoutError):
                for message in json.loads(page.recv(max(min(due, end) - now, 0.01))):
                    if message["topic"] == "traffic" and len(message["aircraft"]) == aircraft:
                        clocks.append((time.monotonic(), message["time"]))
                    elif message.get("id") in sent:  # an error counts, with all the time that it took
                        latencies.append(time.monotonic() - sent.pop(message["id"]))
    return latencies, clocks


def usage(family):
    """Gigabytes with shared pages counted once, and for each process; and seconds of processor."""
    memory = [each.memory_full_info() for each in family]
    shared_once = sum(getattr(each, "pss", each.rss) for each in memory)
    return shared_once / 1e9, sum(each.rss for each in memory) / 1e9, sum(sum(each.cpu_times()[:2]) for each in family)


def main(minutes=30, trainees=12, aircraft=20):
    trainees, aircraft, began = int(trainees), int(aircraft), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "busy.toml").write_text(tomlkit.dumps(exercise(aircraft, minutes)), "utf-8")
        options = [f"--trainees={trainees}", "--no-browser", "--no-speech"]
        with started("agent", "class", "busy.toml", *options, cwd=folder) as process:
            instructor, *links = itertools.islice(links_of(process), trainees + 1)
            print(f"{trainees} trainees with {aircraft} aircraft each: ready in {time.monotonic() - began:.0f} s")
            measure(psutil.Process(process.pid), instructor, links, aircraft, 60 * minutes)
            began = time.monotonic()
        print(f"stopping and debriefing: {time.monotonic() - began:.0f} s")


def measure(launcher, instructor, links, aircraft, seconds):
    family, end = [launcher, *launcher.children(recursive=True)], time.monotonic() + seconds
    pages = [(link, "trainee", f"{number:02}") for number, link in enumerate(links, start=1)]
    pages += [(instructor, "instructor", name) for *_, name in pages]
    samples, began = [usage(family)], time.monotonic()
    with ThreadPoolExecutor(len(pages)) as pool:
        attending = [pool.submit(attend, *page, aircraft, end) for page in pages]
        while (left_s := end - time.monotonic()) > 0:
            time.sleep(min(SAMPLE_S, left_s))
            samples.append(usage(family))
        cores = (samples[-1][2] - samples[0][2]) / (time.monotonic() - began)
        latencies, clocks = zip(*(each.result() for each in attending), strict=True)
    milliseconds = 1000 * np.concatenate(latencies)
    flown = [(last[1] - first[1], last[0] - first[0]) for first, *_, last in clocks]
    print(f"the slowest clock: {min(own / wall for own, wall in flown):.3f} of real time, over {flown[0][1]:.0f} s")
    print(
        "memory at most: {:.2f} GB, or {:.2f} GB with shared pages counted for each process".format(*np.max(samples, 0))
    )
    print(f"processor: {cores:.2f} cores")
    median, p99 = np.percentile(milliseconds, [50, 99])
    print(f"typed readback, page to page: median {median:.0f} ms, p99 {p99:.0f} ms, of {len(milliseconds)}")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
