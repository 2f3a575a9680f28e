"""ZeroMQ sockets that are safe by default: this machine only, unless CURVE keys are given."""

import ipaddress
import socket
from collections.abc import Iterator
from typing import Any

import zmq

from bridge.errors import PilotseatError
from bridge.messages import MAX_MESSAGE_BYTES
from bridge.wire.keys import Keys

DEFAULT_IN = "tcp://127.0.0.1:5555"
DEFAULT_OUT = "tcp://127.0.0.1:5556"
MAX_FRAME_BYTES = 8 * MAX_MESSAGE_BYTES  # past this ZeroMQ drops the peer without reading the frame
SEND_QUEUE = 2000  # messages kept for a slow peer

Socket = zmq.Socket[bytes]


def is_local(endpoint: str) -> bool:
    """Whether only this machine can be at the other end."""
    transport, _, address = endpoint.partition("://")
    if transport in ("ipc", "inproc"):
        return True
    if transport != "tcp" or ":" not in address:
        raise PilotseatError(f"{endpoint!r} is not an endpoint; write tcp://HOST:PORT or ipc://PATH")
    host = address.rpartition(":")[0].strip("[]")
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def reachable(endpoint: str) -> str:
    """Where a client on the same machine finds a daemon that is bound to `endpoint`."""
    return endpoint.replace("://*:", "://127.0.0.1:").replace("://0.0.0.0:", "://127.0.0.1:")


def open_socket(
    context: "zmq.Context[Any]", kind: int, endpoint: str, *, bind: bool = False, keys: Keys | None = None
) -> Any:
    """A socket of `context` (which may be `zmq.asyncio`'s), bound or connected."""
    if not is_local(endpoint) and keys is None:
        raise PilotseatError(
            f"{endpoint} is not a loopback address, so it needs CURVE keys: "
            "make them with `pilotseat keys DIR CLIENT`, and pass --keys"
        )
    opened = context.socket(kind)
    opened.linger = 0
    opened.sndhwm = SEND_QUEUE
    opened.maxmsgsize = MAX_FRAME_BYTES
    opened.reconnect_ivl = 50
    opened.tcp_keepalive, opened.tcp_keepalive_idle, opened.tcp_keepalive_intvl = 1, 10, 5
    # Otherwise what is sent to an absent peer waits for it, and an instruction could be flown minutes late.
    opened.immediate = kind in (zmq.PUB, zmq.XPUB)
    opened.ipv6 = "[" in endpoint
    if keys is not None:
        keys.secure(opened)
    try:
        (opened.bind if bind else opened.connect)(endpoint.replace("://localhost:", "://127.0.0.1:"))
    except zmq.ZMQError as error:
        opened.close()
        hint = "; is another daemon running?" if error.errno == zmq.EADDRINUSE else ""
        verb = "bind" if bind else "connect to"
        raise PilotseatError(f"cannot {verb} {endpoint}: {zmq.strerror(error.errno or 0)}{hint}") from None
    return opened


def waiting(source: Socket) -> Iterator[list[bytes]]:
    """The messages that have already arrived."""
    while True:
        try:
            frame = source.recv(zmq.NOBLOCK, copy=False)
        except zmq.Again:
            return
        frames = [frame.bytes]
        while frame.more:
            frame = source.recv(copy=False)
            frames.append(frame.bytes)
        yield frames


def free_endpoints() -> tuple[str, str]:
    """Two loopback endpoints that nothing is bound to."""
    with socket.create_server(("127.0.0.1", 0)) as inbound, socket.create_server(("127.0.0.1", 0)) as outbound:
        return f"tcp://127.0.0.1:{inbound.getsockname()[1]}", f"tcp://127.0.0.1:{outbound.getsockname()[1]}"
