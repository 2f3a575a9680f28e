"""Publishing in bounded memory. ZeroMQ counts a subscriber's queue in messages, however large they are."""

import socket
from contextlib import suppress

import zmq

from bridge.wire.peers import Peers
from bridge.wire.sockets import SEND_QUEUE, Socket

QUEUED_BYTES = 32 * 2**20  # of large messages, in all subscribers' queues together
LARGE_BYTES = QUEUED_BYTES // SEND_QUEUE  # a full queue of smaller ones stays within the same bound


class Publisher:
    """Cuts off a subscriber that has stopped reading, to free its queue. It reconnects, and asks for what it lacks."""

    def __init__(self, out: Socket, peers: Peers) -> None:
        self._out, self._peers = out, peers
        self._queued: list[tuple[zmq.MessageTracker, int]] = []
        self._queued_bytes = 0

    def send(self, topic: bytes, body: bytes) -> int:
        """Gives the number of subscribers that were cut off."""
        self._out.send(topic, zmq.SNDMORE)
        if len(body) < LARGE_BYTES:
            self._out.send(body)
            return 0
        tracker = self._out.send(zmq.Frame(body, track=True, copy=False), copy=False, track=True)
        assert tracker is not None
        self._queued.append((tracker, len(body)))
        self._queued_bytes += len(body)
        if self._queued_bytes > QUEUED_BYTES or len(self._queued) % 64 == 0:
            self._queued = [(tracker, size) for tracker, size in self._queued if not tracker.done]
            self._queued_bytes = sum(size for _, size in self._queued)
        if self._queued_bytes <= QUEUED_BYTES:
            return 0
        connected = self._peers.now()
        stalled = [peer for peer in connected if _cut_off_if_stalled(peer)]
        connected.difference_update(stalled)
        return len(stalled)


def _cut_off_if_stalled(descriptor: int) -> bool:
    """ZeroMQ has no call that drops one peer, so the connection is shut down under it, as a fault would do."""
    with suppress(OSError), socket.socket(fileno=socket.dup(descriptor)) as connection:  # it may have just closed
        if not zmq.select([], [connection], [], 0)[1]:
            connection.shutdown(socket.SHUT_RDWR)
            return True
    return False
