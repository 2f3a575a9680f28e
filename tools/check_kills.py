"""Kills a busy daemon of its own with SIGKILL at random moments, restarting it on the same recording each time.

One client sends, a second only listens and flies, and a bare socket notes everything that was ever published.

python tools/check_kills.py [KILLS]
"""

import itertools
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import zmq

from agent.launch.spawn import START_S, Running
from agent.replay.engine import SAID, Replay
from bridge import messages
from bridge.recording import Recording
from bridge.wire.sockets import free_endpoints, open_socket
from tools.workload import Sky

PILOTSEAT = Path(sys.executable).with_name("pilotseat")
CONFIG = "[pilot]\ncheck_in = true\nrequests_per_hour = 20\nerror_rate = 0.1\nhuman_delay = true\n"
WHILE_STARTING = 0.2  # the share of kills that come before the daemon is ready


def send(daemon: Running, stop: threading.Event) -> None:
    sky, dice = Sky(12), random.Random(0)
    with daemon.client() as client:
        for second in itertools.count(step=10):
            with suppress(messages.RefusedError):  # the daemon was down for longer than a sender waits
                client.traffic(float(second), sky.picture(second))
                client.ask(sky.instruction() if dice.random() < 0.9 else "say again")
            if stop.is_set():
                return


def fly(daemon: Running, stop: threading.Event, flown: list[int]) -> None:
    with daemon.client(from_seq=1) as client:
        while not stop.is_set():
            if isinstance(message := client.receive(0.1), messages.Call):
                flown.append(message.seq)


def witness(daemon: Running, stop: threading.Event, busy: threading.Event, published: set[bytes]) -> None:
    with zmq.Context() as context, open_socket(context, zmq.SUB, daemon.outbound) as socket:
        for topic in SAID:
            socket.subscribe(topic)
        while not stop.is_set():
            if socket.poll(100) and (body := socket.recv_multipart()[1]) not in published:
                published.add(body)
                busy.set()


def opens_whole(record: Path) -> bool:
    """Tried on a copy, so that the next daemon meets the files just as the last one left them."""
    with tempfile.TemporaryDirectory() as folder:
        for path in record.parent.glob(f"{record.name}*"):
            shutil.copy(path, folder)
        with closing(sqlite3.connect(Path(folder, record.name))) as database:
            return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def kill_repeatedly(folder: Path, kills: int, seed: int = 0) -> dict:
    daemon, dice = Running(*free_endpoints(), folder / "kills.db"), random.Random(seed)
    (config := folder / "pilotseat.toml").write_text(CONFIG)
    command = [PILOTSEAT, "run", "--config", config, "--in", daemon.inbound, "--out", daemon.outbound]
    command += ["--record", daemon.record, "--log-level", "error"]
    stop_sending, stop, busy = threading.Event(), threading.Event(), threading.Event()
    flown, published, damaged, start_s = [], set(), 0, 0.0
    with ThreadPoolExecutor(3) as pool:
        sender = pool.submit(send, daemon, stop_sending)
        others = [pool.submit(fly, daemon, stop, flown), pool.submit(witness, daemon, stop, busy, published)]
        try:
            for life in range(kills + 1):
                with subprocess.Popen(command) as process:
                    try:
                        started = time.monotonic()
                        time.sleep(0.1)  # for what the last daemon had in flight
                        busy.clear()
                        if 0 < life < kills and dice.random() < WHILE_STARTING:
                            time.sleep(dice.uniform(0, start_s))
                            continue
                        if not busy.wait(START_S):
                            raise TimeoutError("the daemon did not answer again")
                        start_s = time.monotonic() - started
                        time.sleep(dice.uniform(0, 0.4))
                        if life == kills:
                            stop_sending.set()
                            sender.result()
                            _await_flyer(daemon, flown)
                    finally:
                        process.kill()
                        process.wait()
                        damaged += not opens_whole(daemon.record)
        finally:
            stop_sending.set()
            stop.set()
        for thread in others:
            thread.result()
    return {"damaged": damaged, **_compare(daemon.record, flown, published)}


def _await_flyer(daemon: Running, flown: list[int]) -> None:
    with daemon.client() as client:
        latest, deadline = client.wait_ready().seq[client.exercise], time.monotonic() + 30
    while len(flown) < latest and time.monotonic() < deadline:
        time.sleep(0.05)


def _compare(record: Path, flown: list[int], published: set[bytes]) -> dict:
    with Recording(record) as recording:
        said = list(recording.events(topics=SAID))
        differences = sum(len(step.differences) for step in Replay({"scene_period_s": 0}).run(recording.events()))
    ids = [event.fields["id"] for event in said if event.topic == "reply"]
    return {
        "said": len(said),
        "published_but_not_recorded": len(published - {event.body for event in said}),
        "answered_twice": len(ids) - len(set(ids)),
        "flown_twice": len(flown) - len(set(flown)),
        "skipped": len(set(range(1, len(said) + 1)) - set(flown)),
        "out_of_order": sum(before > after for before, after in itertools.pairwise(flown)),
        "unlike_an_unbroken_run": differences,  # replay knows nothing of the kills, so this tests the memory
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(result := kill_repeatedly(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 100))
    sys.exit(any(count for name, count in result.items() if name != "said"))
