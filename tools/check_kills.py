"""Kills a busy daemon of its own with SIGKILL at random moments, restarting it on the same recording each time.

One client sends, a second only listens and flies, and a bare socket notes everything that was ever published.
The daemon keeps a file a day, by a calendar that this script turns, often just before a kill.

python -m tools.check_kills [KILLS]

SIGTERM ends it early, with the result of the kills so far.
"""

import itertools
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import zmq

from agent.launch.spawn import Running
from agent.readback.listener import Listener
from agent.replay.engine import Replay
from agent.seat import SAID
from bridge import messages
from bridge.recording import Event, Recording
from bridge.recording.days import Days
from bridge.wire.sockets import free_endpoints, open_socket
from tools.workload import Sky

# The date is the length of a file.
DAEMON = """
import datetime, os, sys
from agent.cli import main
from bridge.recording import days
calendar = sys.argv.pop(1)
days.today = lambda: datetime.date(2000, 1, 1) + datetime.timedelta(os.path.getsize(calendar))
main()
"""
CONFIG = "daily = true\n[pilot]\ncheck_in = true\nrequests_per_hour = 20\nerror_rate = 0.1\nhuman_delay = true\n"
WHILE_STARTING = 0.2  # the share of kills that come before the daemon is ready
AT_MIDNIGHT = 0.3  # the share of the others that come as the day changes
CHANGE_S = 0.04  # within which of midnight they come
OTHER_MIDNIGHTS = 0.1  # the share of restarts that find a new day
START_S = 1200  # under `nice` on a busy machine, a start takes minutes
FIGURES = ("kills", "said", "files", "killed_in_a_change")  # all else counts faults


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


def kill_repeatedly(folder: Path, kills: int, seed: int = 0, enough: Callable[[], bool] = lambda: False) -> dict:
    daemon, dice = Running(*free_endpoints(), folder / "kills.db"), random.Random(seed)
    (config := folder / "pilotseat.toml").write_text(CONFIG)
    (calendar := folder / "calendar").touch()
    command = [sys.executable, "-c", DAEMON, calendar, "run", "--config", config, "--log-level", "error"]
    command += ["--in", daemon.inbound, "--out", daemon.outbound, "--record", daemon.record]
    stop_sending, stop, busy = threading.Event(), threading.Event(), threading.Event()
    flown, published, damaged, in_a_change, start_s = [], set(), 0, 0, 0.0

    def midnight() -> None:
        os.truncate(calendar, calendar.stat().st_size + 1)

    with ThreadPoolExecutor(3) as pool:
        sender = pool.submit(send, daemon, stop_sending)
        others = [pool.submit(fly, daemon, stop, flown), pool.submit(witness, daemon, stop, busy, published)]
        try:
            for life in range(kills + 1):
                if life > kills:
                    break
                if enough():
                    kills = life
                if dice.random() < OTHER_MIDNIGHTS:
                    midnight()
                locks = set(folder.glob("*-lock"))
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
                        elif life == 0 or dice.random() < AT_MIDNIGHT:
                            locks = set(folder.glob("*-lock"))
                            midnight()
                            time.sleep(dice.uniform(0, CHANGE_S) if life else 0.5)
                    finally:
                        process.kill()
                        process.wait()
                        damaged += not all(map(opens_whole, sorted(folder.glob("kills-*.db"))[-2:]))
                        now = set(folder.glob("*-lock"))  # during a change, the old file and the new are both locked
                        in_a_change += bool(locks) and locks < now
        finally:
            stop_sending.set()
            stop.set()
        for thread in others:
            thread.result()
    files = list(Days(daemon.record).files())[::-1]
    counts = {"kills": kills, "files": len(files), "killed_in_a_change": in_a_change, "damaged": damaged}
    return counts | _compare(files, flown, published)


def _await_flyer(daemon: Running, flown: list[int]) -> None:
    with daemon.client() as client:
        latest, deadline = client.wait_ready().seq[client.exercise], time.monotonic() + 30
    while len(flown) < latest and time.monotonic() < deadline:
        time.sleep(0.05)


def _events(files: list[Path]) -> Iterator[Event]:
    for path in files:
        with Recording(path) as recording:
            yield from recording.events()


def _compare(files: list[Path], flown: list[int], published: set[bytes]) -> dict:
    load_listener = cache(Listener)

    def differences(events: Iterable[Event]) -> int:
        replay = Replay({"scene_period_s": 0}, load_listener=load_listener)
        return sum(len(step.differences) for step in replay.run(events))

    said = [event for event in _events(files) if event.topic in SAID]
    ids = [event.fields["id"] for event in said if event.topic == "reply"]
    return {
        "said": len(said),
        "published_but_not_recorded": len(published - {event.body for event in said}),
        "seq_not_unbroken": int([event.fields["seq"] for event in said] != list(range(1, len(said) + 1))),
        "answered_twice": len(ids) - len(set(ids)),
        "flown_twice": len(flown) - len(set(flown)),
        "skipped": len(set(range(1, len(said) + 1)) - set(flown)),
        "out_of_order": sum(before > after for before, after in itertools.pairwise(flown)),
        # This replay knows nothing of the kills or the changes of file, so it tests the memory.
        "unlike_an_unbroken_run": differences(event for event in _events(files) if event.topic != "carried"),
        "unlike_its_file_alone": sum(differences(_events([path])) for path in files),
    }


if __name__ == "__main__":
    wanted, ended = int(sys.argv[1]) if len(sys.argv) > 1 else 100, threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: ended.set())
    with tempfile.TemporaryDirectory() as scratch:
        print(result := kill_repeatedly(Path(scratch), wanted, enough=ended.is_set))
    sys.exit(any(count for name, count in result.items() if name not in FIGURES))
