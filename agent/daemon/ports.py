"""The daemon's two sockets."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import zmq

from bridge.wire.serving import guarded_context
from bridge.wire.sockets import Socket, open_socket, waiting


class Ports:
    def __init__(self, inbound: Socket, outbound: Socket) -> None:
        self._in, self._out = inbound, outbound
        self._echoes: set[bytes] = set()
        self.newcomer = False  # somebody has subscribed since the last heartbeat
        self._poller = zmq.Poller()
        self._poller.register(inbound, zmq.POLLIN)
        self._poller.register(outbound, zmq.POLLIN)

    @property
    def echo_wanted(self) -> bool:
        return bool(self._echoes)

    def wait(self, timeout_s: float) -> bool:
        """Whether a message has come, after waiting up to `timeout_s` for one or for a subscriber."""
        ready = dict(self._poller.poll(round(timeout_s * 1000)))
        if self._out in ready:
            for frames in waiting(self._out):
                subscribes, prefix = frames[0].startswith(b"\x01"), frames[0][1:]
                self.newcomer |= subscribes and b"heartbeat".startswith(prefix)
                if prefix.startswith(b"echo"):
                    (self._echoes.add if subscribes else self._echoes.discard)(prefix)
        return self._in in ready

    def messages(self) -> Iterator[list[bytes]]:
        return waiting(self._in)

    def publish(self, topic: str, body: bytes) -> None:
        self._out.send(topic.encode(), zmq.SNDMORE)
        self._out.send(body)


@contextmanager
def open_ports(inbound: str, outbound: str, *, bind: bool, keys: Path | None) -> Iterator[Ports]:
    with (
        guarded_context(keys) as (context, curve),
        open_socket(context, zmq.SUB, inbound, bind=bind, keys=curve) as sub,
        open_socket(context, zmq.XPUB, outbound, bind=bind, keys=curve) as pub,
    ):
        pub.xpub_verbose = True
        pub.linger = 500
        sub.subscribe(b"")
        yield Ports(sub, pub)
