from contextlib import contextmanager

import pytest
import zmq

from agent.launch.spawn import in_thread
from bridge import messages
from bridge.wire.sockets import open_socket

PATIENCE_MS = 60_000


class Bare:
    """A client with none of the Python client's help, as the protocol page describes one."""

    def __init__(self, out, back):
        self.out, self.back = out, back

    def send(self, topic, **fields):
        self.out.send_multipart(messages.encode(topic, **fields))

    def next(self, *topics):
        while True:
            topic, fields = messages.decode(self.back.recv_multipart())
            if topic in topics:
                return fields

    def ask(self, id, text, **fields):
        self.send("instruction", id=id, text=text, **fields)
        return self.next("reply", "error")


@pytest.fixture
def bare():
    @contextmanager
    def connect(daemon):
        with (
            zmq.Context() as context,
            open_socket(context, zmq.XPUB, daemon.inbound) as out,
            open_socket(context, zmq.SUB, daemon.outbound) as back,
        ):
            out.rcvtimeo = back.rcvtimeo = PATIENCE_MS
            back.subscribe("")
            out.recv()
            wire = Bare(out, back)
            while not wire.next("heartbeat")["ready"]:
                pass
            yield wire

    return connect


@pytest.fixture
def start(tmp_path, listener):
    """Starts a daemon on a thread, each time on the same recording."""
    return lambda *endpoints, **settings: in_thread(
        tmp_path / "recording.db", *endpoints, **{"listener": listener, **settings}
    )


@pytest.fixture
def wire(start, bare):
    with start() as daemon, bare(daemon) as wire:
        yield wire
