"""Where a replay goes, and how fast: to the terminal, as JSON Lines, or onto the wire."""

import json
import math
import sys
import time
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TextIO

import zmq

from agent.replay.engine import COMPARED, Replay, Replayed
from agent.replay.times import clock
from agent.seat import SAID, Output
from bridge import messages
from bridge.files.text import printable
from bridge.messages import HEARTBEAT_S, TOPICS, Fields
from bridge.recording import Run
from bridge.wire.sockets import Socket, waiting


def paced(replayed: Iterable[Replayed], pace: float, wait: Callable[[float], None] = time.sleep) -> Iterator[Replayed]:
    """Hold each step until its time, at `pace` times its exercise's own."""
    origins: dict[str, float] = {}
    for step in replayed:
        offset_s = step.cause.elapsed_s / pace
        due = origins.setdefault(step.cause.exercise, time.monotonic() - offset_s) + offset_s
        wait(max(due - time.monotonic(), 0.0))
        yield step


def print_json(step: Replayed) -> None:
    for topic, fields in step.outputs:
        if topic == "reply":
            print(json.dumps({"exercise": step.cause.exercise, **fields}, ensure_ascii=False), flush=True)


def print_differences(step: Replayed, file: TextIO) -> None:
    for then, now in step.differences:
        said = (then or now or {}).get("instruction", "(the pilot speaks first)")
        _line(step, "DIFFERS", said, file)
        changed = [name for name in COMPARED if then and now and then.get(name) != now.get(name)]
        shown = [name for name in changed if name != "spoken" or "text" not in changed] or ["text"]
        for title, fields in (("  was", then), ("  now", now)):
            values = json.dumps({name: fields.get(name) for name in shown}, ensure_ascii=False) if fields else "nothing"
            _line(step, title, values, file)


class Terminal:
    """The radio log, with the instructor's notes and each change of scene."""

    def __init__(self, runs: Sequence[Run] = ()) -> None:
        """Each of the `runs` gets a heading."""
        self._labels: dict[str, str] = {}
        self._to_come: defaultdict[str, deque[Run]] = defaultdict(deque)
        for run in runs:
            self._to_come[run.exercise].append(run)

    def show(self, step: Replayed) -> None:
        cause = step.cause
        while (to_come := self._to_come[cause.exercise]) and to_come[0].first_n <= cause.n:
            if cause.n <= (run := to_come.popleft()).last_n:
                self._labels.pop(cause.exercise, None)
                print(f"\n{printable(run)}", flush=True)
        for topic, fields in step.outputs:
            if topic == "reply":
                _line(step, "ATC", fields["instruction"], sys.stdout)
            if fields.get("type") == "unheard":
                flown = ", ".join(command["action"] for command in fields["commands"])
                _line(step, "note", f"{fields['callsign']} flies without a word: {flown}", sys.stdout)
            elif topic in SAID:
                _line(step, "pilot", fields["text"] or "(silence)", sys.stdout)
            elif topic == "instructor" and fields["event"] not in ("settings", "trainee"):
                _line(step, "note", fields["message"], sys.stdout)
            elif topic == "scene" and self._labels.get(step.cause.exercise) != fields["label"]:
                self._labels[step.cause.exercise] = fields["label"]
                _line(step, "scene", fields["label"], sys.stdout)


def _line(step: Replayed, who: str, text: str, file: TextIO) -> None:
    where = "" if step.cause.exercise == messages.DEFAULT_EXERCISE else f" [{step.cause.exercise}]"
    line = f"{clock(step.cause.elapsed_s)}{where} {who:<7} {text}"
    print("".join(char if char.isprintable() else " " for char in line), file=file, flush=True)


class Wire:
    """Publishes as a daemon would, numbering from 1. It waits for a slow subscriber, since nobody can ask again."""

    def __init__(self, socket: Socket, replay: Replay) -> None:
        self._socket, self._replay = socket, replay
        socket.setsockopt(zmq.XPUB_NODROP, 1)
        socket.setsockopt(zmq.XPUB_VERBOSE, 1)
        socket.linger = 5000
        self._seq: dict[str, int] = {}
        self._run = uuid.uuid4().hex
        self._beat_at = 0.0

    def wait_for_subscriber(self) -> None:
        self._socket.poll()
        self.wait(0.2)  # for the rest of its subscriptions

    def wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while True:
            if self._socket.poll(math.ceil(max(min(until, self._beat_at) - time.monotonic(), 0.0) * 1000)):
                list(waiting(self._socket))
                for exercise in self._seq:
                    self._publish(exercise, self._replay.status(exercise))
                self._beat_at = 0.0
            if time.monotonic() >= self._beat_at:
                self._beat_at = time.monotonic() + HEARTBEAT_S
                stream = {"run": self._run, "recording_id": self._run, "seq": self._seq, "exercises": list(self._seq)}
                self._send("heartbeat", {"ready": False, "recording": False, "replay": True, **stream})
            if time.monotonic() >= until:
                return

    def show(self, step: Replayed) -> None:
        exercise = step.cause.exercise
        self.wait(0)
        if exercise not in self._seq:
            self._seq[exercise] = 0
            self._publish(exercise, self._replay.status(exercise))
        if (echo := f"echo.{step.cause.topic}") in TOPICS:
            self._socket.send_multipart([echo.encode(), step.cause.body])
        self._publish(exercise, step.outputs)

    def _publish(self, exercise: str, outputs: list[Output]) -> None:
        renumbered: dict[int, int] = {}
        for topic, fields in outputs:
            if topic in SAID:
                self._seq[exercise] = renumbered[fields["seq"]] = self._seq[exercise] + 1
            seq = {"seq": renumbered[fields["seq"]]} if "seq" in fields else {}
            self._send(topic, {"exercise": exercise, **fields, **seq})

    def _send(self, topic: str, fields: Fields) -> None:
        self._socket.send_multipart([topic.encode(), messages.pack(fields)])
