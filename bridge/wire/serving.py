"""The daemon's side of the wire, which lets in only the clients that its keys list."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import zmq
from zmq.auth.base import Authenticator

from bridge.wire.keys import DOMAIN, Keys
from bridge.wire.sockets import Socket, open_socket


@contextmanager
def guarded_context(folder: Path | None) -> Iterator[tuple["zmq.Context[Socket]", Keys | None]]:
    """A context whose sockets, given the folder's keys, let in only the clients listed there."""
    keys = Keys.of_daemon(folder) if folder else None
    with zmq.Context() as context, ExitStack() as cleanup:
        if keys:
            # Before any socket is open: with no authenticator, ZeroMQ lets in whoever knows the public key.
            cleanup.enter_context(_authenticating(context, keys))
        yield context, keys


@contextmanager
def _authenticating(context: "zmq.Context[Socket]", keys: Keys) -> Iterator[None]:
    """pyzmq's own thread for this takes the default event loop, which on Windows cannot watch a socket."""
    authenticator, stop = Authenticator(context), threading.Event()
    authenticator.configure_curve_callback(DOMAIN, keys)
    authenticator.start()

    def answer() -> None:
        with closing(asyncio.SelectorEventLoop()) as loop:
            while not stop.is_set():
                if authenticator.zap_socket.poll(50):
                    loop.run_until_complete(authenticator.handle_zap_message(authenticator.zap_socket.recv_multipart()))

    thread = threading.Thread(target=answer, name="authenticator")
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        authenticator.stop()


@contextmanager
def open_publisher(outbound: str, keys: Path | None) -> Iterator[Socket]:
    """The outbound socket alone, for a replay."""
    with (
        guarded_context(keys) as (context, curve),
        open_socket(context, zmq.XPUB, outbound, bind=True, keys=curve) as pub,
    ):
        yield pub
