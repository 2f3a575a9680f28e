"""Publishing in bounded memory. ZeroMQ counts a subscriber's queue in messages, however large they are."""

import socket
from contextlib import suppress

import zmq
from zmq.utils.monitor import parse_monitor_message

from bridge.wire.sockets import SEND_QUEUE, Socket, waiting

QUEUED_BYTES = 32 * 2**20  # of large messages, in all subscribers' queues together
LARGE_BYTES = QUEUED_BYTES // SEND_QUEUE  # a full queue of smaller ones stays within the same bound


class Publisher:
    """Cuts off a subscriber that has stopped reading, which frees its queue. It reconnects, and asks for what it lacks.

    It must be made before the socket has any peer.
    """

    def __init__(self, out: Socket) -> None:
        self._out = out
        self.monitor = out.get_monitor_socket(zmq.EVENT_ACCEPTED | zmq.EVENT_CONNECTED | zmq.EVENT_DISCONNECTED)
        self._peers: set[int] = set()  # their file descriptors
        self._queued: list[tuple[zmq.MessageTracker, int]] = []
        self._queued_bytes = 0

    def close(self) -> None:
        self._out.disable_monitor()
        self.monitor.close()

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
        self.note_peers()
        stalled = [peer for peer in self._peers if _cut_off_if_stalled(peer)]
        self._peers.difference_update(stalled)
        return len(stalled)

    def note_peers(self) -> None:
        """Call it whenever `monitor` can be read."""
        for event in map(parse_monitor_message, waiting(self.monitor)):
            (self._peers.discard if event["event"] == zmq.EVENT_DISCONNECTED else self._peers.add)(int(event["value"]))


def _cut_off_if_stalled(descriptor: int) -> bool:
    """ZeroMQ has no call that drops one peer, so the connection is shut down under it, as a fault would do."""
    with suppress(OSError), socket.socket(fileno=socket.dup(descriptor)) as connection:  # it may have just closed
        if not zmq.select([], [connection], [], 0)[1]:
            connection.shutdown(socket.SHUT_RDWR)
            return True
    return False
