"""ZeroMQ sockets that are safe by default: this machine only, unless CURVE keys are given."""

import errno
import ipaddress
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import zmq

from bridge.errors import PilotseatError
from bridge.messages import MAX_MESSAGE_BYTES
from bridge.wire.keys import Keys

DEFAULT_IN = "tcp://127.0.0.1:5555"
DEFAULT_OUT = "tcp://127.0.0.1:5556"
MAX_FRAME_BYTES = 8 * MAX_MESSAGE_BYTES  # past this ZeroMQ drops the peer without reading the frame
SEND_QUEUE = 2000  # messages kept for a slow peer
RECEIVE_QUEUE = 1000  # and read ahead from each peer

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
    context: "zmq.Context[Any]",
    kind: int,
    endpoint: str,
    *,
    bind: bool = False,
    keys: Keys | None = None,
    read_ahead: int = RECEIVE_QUEUE,
) -> Any:
    """A socket of `context` (which may be `zmq.asyncio`'s), bound or connected."""
    opened = new_socket(context, kind, endpoint, keys=keys, read_ahead=read_ahead)
    try:
        attach(opened, endpoint, bind=bind)
    except PilotseatError:
        opened.close()
        raise
    return opened


def new_socket(
    context: "zmq.Context[Any]", kind: int, endpoint: str, *, keys: Keys | None, read_ahead: int = RECEIVE_QUEUE
) -> Any:
    """One that has yet to be attached to `endpoint`."""
    if not is_local(endpoint) and keys is None:
        raise PilotseatError(
            f"{endpoint} is not a loopback address, so it needs CURVE keys: "
            "make them with `pilotseat keys DIR CLIENT`, and pass --keys"
        )
    opened = context.socket(kind)
    opened.linger = 0
    opened.sndhwm, opened.rcvhwm = SEND_QUEUE, read_ahead
    opened.maxmsgsize = MAX_FRAME_BYTES
    opened.reconnect_ivl = 50
    opened.tcp_keepalive, opened.tcp_keepalive_idle, opened.tcp_keepalive_intvl = 1, 10, 5
    # Otherwise what is sent to an absent peer waits for it, and an instruction could be flown minutes late.
    opened.immediate = kind in (zmq.PUB, zmq.XPUB)
    opened.ipv6 = "[" in endpoint
    if keys is not None:
        keys.secure(opened)
    return opened


def attach(opened: Socket, endpoint: str, *, bind: bool) -> None:
    try:
        with _vacant(endpoint) if bind and endpoint.startswith("ipc://") else nullcontext():
            (opened.bind if bind else opened.connect)(endpoint.replace("://localhost:", "://127.0.0.1:"))
    except zmq.ZMQError as error:
        hint = "; is another daemon running?" if error.errno == zmq.EADDRINUSE else ""
        verb = "bind" if bind else "connect to"
        raise PilotseatError(f"cannot {verb} {endpoint}: {zmq.strerror(error.errno or 0)}{hint}") from None


@contextmanager
def _vacant(endpoint: str) -> Iterator[None]:
    """ZeroMQ binds `ipc://PATH` by deleting whatever is there. Only the socket of a process that has ended may go."""
    path = Path(endpoint.removeprefix("ipc://"))
    with ExitStack() as cleanup:
        if sys.platform == "win32":  # Python cannot try such a socket there
            taken = os.path.lexists(path)
        else:
            import fcntl

            with suppress(OSError):  # so that of two daemons that start together, one finds the other's socket
                cleanup.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
                fcntl.flock(folder, fcntl.LOCK_EX)
            if path.exists() and not path.is_socket():
                raise zmq.ZMQError(errno.EEXIST)
            probe = cleanup.enter_context(socket.socket(socket.AF_UNIX))
            probe.settimeout(1)
            taken = path.is_socket() and probe.connect_ex(str(path)) != errno.ECONNREFUSED
        if taken:
            raise zmq.ZMQError(zmq.EADDRINUSE)
        yield


def arrivals(source: Socket) -> Iterator[tuple[list[bytes], zmq.Frame]]:
    """The messages that have already arrived, each with its last frame, which knows its connection.

    ZeroMQ limits the size of a frame and not their number, so those between the first and the last are not copied.
    """
    while True:
        try:
            frame = source.recv(zmq.NOBLOCK, copy=False)
        except zmq.Again:
            return
        frames = [frame.bytes]
        while frame.more:
            frame = source.recv(copy=False)
            if len(frames) == 1 and frame.more:
                frames.append(b"")
            elif not frame.more:
                frames.append(frame.bytes)
        yield frames, frame


def waiting(source: Socket) -> Iterator[list[bytes]]:
    return (frames for frames, _ in arrivals(source))


def free_endpoints() -> tuple[str, str]:
    """For a daemon's `--in` and `--out`."""
    inbound, outbound = unbound_endpoints(2)
    return inbound, outbound


def unbound_endpoints(count: int) -> list[str]:
    """Loopback endpoints that nothing is bound to."""
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"tcp://127.0.0.1:{each.getsockname()[1]}" for each in held]
