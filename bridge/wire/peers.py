"""Who is connected to a socket."""

import zmq
from zmq.utils.monitor import parse_monitor_message

from bridge.wire.sockets import Socket, waiting


class Peers:
    """It must be made before the socket has any peer, and `now` be called whenever `monitor` can be read."""

    def __init__(self, watched: Socket) -> None:
        self._watched = watched
        self.monitor = watched.get_monitor_socket(zmq.EVENT_ACCEPTED | zmq.EVENT_CONNECTED | zmq.EVENT_DISCONNECTED)
        self._known: set[int] = set()

    def close(self) -> None:
        self._watched.disable_monitor()
        self.monitor.close()

    def now(self) -> set[int]:
        """Their file descriptors."""
        for event in map(parse_monitor_message, waiting(self.monitor)):
            (self._known.discard if event["event"] == zmq.EVENT_DISCONNECTED else self._known.add)(int(event["value"]))
        return self._known
