"""The daemon's two sockets."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import zmq

from bridge.wire.peers import Peers
from bridge.wire.publishing import Publisher
from bridge.wire.serving import guarded_context
from bridge.wire.sockets import Socket, arrivals, attach, new_socket, waiting

READ_AHEAD = 32  # messages from each sender that ZeroMQ holds, of any size, before the daemon's own bounded queues


class Ports:
    def __init__(self, inbound: Socket, outbound: Socket, senders: Peers, subscribers: Peers) -> None:
        self._in, self._out, self._publisher = inbound, outbound, Publisher(outbound, subscribers)
        self.senders, self._subscribers = senders, subscribers
        self.cut_off = 0  # subscribers that stopped reading, since this was last cleared
        self._echoes: set[bytes] = set()
        self.newcomer = False  # somebody has subscribed since the last heartbeat
        self._poller = zmq.Poller()
        for socket in (inbound, outbound, senders.monitor, subscribers.monitor):
            self._poller.register(socket, zmq.POLLIN)

    @property
    def echo_wanted(self) -> bool:
        return bool(self._echoes)

    def wait(self, timeout_s: float) -> bool:
        """Whether a message has come, after waiting up to `timeout_s` for one or for a subscriber."""
        ready = dict(self._poller.poll(round(timeout_s * 1000)))
        for peers in (self.senders, self._subscribers):
            if peers.monitor in ready:
                peers.now()
        if self._out in ready:
            for frames in waiting(self._out):
                subscribes, prefix = frames[0].startswith(b"\x01"), frames[0][1:]
                self.newcomer |= subscribes and b"heartbeat".startswith(prefix)
                if prefix.startswith(b"echo"):
                    (self._echoes.add if subscribes else self._echoes.discard)(prefix)
        return self._in in ready

    def messages(self) -> Iterator[tuple[list[bytes], int]]:
        """Each with a number for the connection that it came on."""
        for frames, last in arrivals(self._in):
            yield frames, _connection(last) if frames[0] == b"traffic" else -1

    def publish(self, topic: str, body: bytes) -> None:
        self.cut_off += self._publisher.send(topic.encode(), body)


def _connection(frame: zmq.Frame) -> int:
    try:
        return int(frame.get(zmq.SRCFD))
    except zmq.ZMQError:  # a transport with no connections
        return -1


@contextmanager
def open_ports(inbound: str, outbound: str, *, bind: bool, keys: Path | None) -> Iterator[Ports]:
    with (
        guarded_context(keys) as (context, curve),
        new_socket(context, zmq.SUB, inbound, keys=curve, read_ahead=READ_AHEAD) as sub,
        new_socket(context, zmq.XPUB, outbound, keys=curve) as pub,
        closing(Peers(sub)) as senders,
        closing(Peers(pub)) as subscribers,
    ):
        attach(sub, inbound, bind=bind)
        pub.xpub_verbose = True
        attach(pub, outbound, bind=bind)
        pub.linger = 500
        sub.subscribe(b"")
        yield Ports(sub, pub, senders, subscribers)
