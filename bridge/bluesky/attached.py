"""A BlueSky that the user runs, reached as one more client of its server."""

import array
import os
import re
import time
from pathlib import Path
from typing import Any, Self

import msgpack
import zmq

from bridge.bluesky.columns import COLUMNS, states
from bridge.bluesky.scenario import Scenario
from bridge.bluesky.stack import stack_commands
from bridge.flying.orders import Order
from bridge.flying.simulator import Update
from bridge.messages.controls import Pace
from bridge.wire.sockets import Socket, open_socket, waiting

POLL_S = 0.02
_ID_BYTES = 5
_EVERYONE = b"*" * _ID_BYTES
_TYPE_ECHO = re.compile(r"Info on (\S+) (\S+) index")
_NO_PLUGIN = re.compile(r"Unknown command.*: (READBACK|ENVELOPE)")


class Attached:
    name = "BlueSky"
    attached = True

    def __init__(self, ports: tuple[int, int]) -> None:
        """`ports` are BlueSky's recv_port and send_port, on this machine: its wire has no authentication."""
        listen, speak = (f"tcp://127.0.0.1:{port}" for port in ports)
        self._id = b"C" + os.urandom(3).replace(b"*", b"_") + b"\x81"
        self._context = zmq.Context()
        self._in: Socket = open_socket(self._context, zmq.SUB, listen)
        self._out: Socket = open_socket(self._context, zmq.XPUB, speak)
        for prefix in (self._id, *(_EVERYONE + topic for topic in (b"ACDATA", b"RESET", b"ATC"))):
            self._in.subscribe(prefix)
        self._nodes: set[bytes] = set()  # that can hear us
        self._node: bytes | None = None  # that we follow
        self._heard_at = 0.0
        self._next = Update(0, [])  # gathers what happens between two updates
        self._time = 0.0
        self._types: dict[str, str | None] = {}
        self._pace: Pace | None = None
        self._held = False
        self._plugin_missed = False
        self._scenario: Scenario | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._context.destroy(linger=0)

    def carry_out(self, orders: list[Order]) -> None:
        self.stack(stack_commands(orders))

    def stack(self, lines: list[str]) -> None:
        """Lines travel together, as the node reads only 20 messages a second. A reset goes alone."""
        batches: list[list[str]] = [[]]
        for line in lines:
            batches[-1].append(line)
            if line.partition(" ")[0] in ("RESET", "IC"):
                batches.append([])
        for batch in batches:
            if batch and self._node:
                self._out.send_multipart([self._node + b"STACK" + self._id, msgpack.packb(";".join(batch))])

    def load(self, scenario: Path) -> None:
        self._scenario = Scenario(scenario)
        self._next.refusals += self._scenario.notices
        self.stack([f"IC {self._scenario.copy}"])

    def set_pace(self, pace: Pace) -> None:
        self._pace, self._held = pace, pace.holds(self._time)
        self.stack(["HOLD"] if self._held else ["OP", f"DTMULT {pace.pace}"])

    def wait_s(self) -> float:
        return POLL_S

    def poll(self) -> Update | None:
        for frame, *_ in waiting(self._out):
            node = frame[1:]
            if len(node) == _ID_BYTES and node[:1] in b"SN" and node[-1] > 0x80:
                (self._nodes.add if frame[0] else self._nodes.discard)(node)
        latest = None
        for frames in waiting(self._in):
            topic, sender = frames[0][_ID_BYTES:-_ID_BYTES], frames[0][-_ID_BYTES:]
            if topic == b"ACDATA" and sender != self._node and sender in self._nodes and self._lost():
                self._next.restarted, self._node, self._plugin_missed = self._node is not None, sender, False
            if sender == self._node:
                self._heard_at = time.monotonic()
                latest = self._take(topic, msgpack.unpackb(frames[-1]), latest)
        return self._update(latest) if latest else None

    def _lost(self) -> bool:
        """A server that dies says no goodbye for its nodes."""
        return self._node not in self._nodes or time.monotonic() - self._heard_at > 3

    def _take(self, topic: bytes, data: Any, latest: dict[str, Any] | None) -> dict[str, Any] | None:
        if topic == b"ACDATA":
            return dict(data[1])
        if topic == b"RESET":
            self._next.restarted = True
            return None
        if topic == b"ATC":
            self._next.typed.append(str(data))
        elif topic == b"ECHO":
            self._echo(str(data["text"]), data["flags"])
        return latest

    def _echo(self, text: str, flags: int) -> None:
        if found := _TYPE_ECHO.match(text):
            self._types[found[1]] = found[2]
        elif _NO_PLUGIN.match(text):
            if not self._plugin_missed:
                self._next.refusals.append("the PILOTSEAT plugin is not loaded, so its own narrower limits apply")
            self._plugin_missed = True
        elif flags:
            self._next.refusals.append(text)

    def _update(self, data: dict[str, Any]) -> Update:
        update, self._next = self._next, Update(0, [])
        update.time = float(data["simt"])
        update.restarted |= update.time < self._time
        self._time = update.time
        known = {} if update.restarted else self._types
        # The update has no types, so ask.
        self.stack([f"POS {callsign}" for callsign in data["id"] if callsign not in known])
        self._types = {callsign: known.get(callsign) for callsign in data["id"]}
        columns = {name: array.array("d", data[name][b"data"]).tolist() for name in COLUMNS}
        update.aircraft = [state._replace(type=self._types[state.callsign]) for state in states(columns, data["id"])]
        if self._pace and not self._held and self._pace.holds(update.time):
            self.set_pace(self._pace)
        return update
