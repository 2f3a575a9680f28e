"""The daemon's side of the wire, which lets in only the clients that its keys list."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import zmq

from bridge.wire.keys import DOMAIN, Keys
from bridge.wire.sockets import Socket, open_socket


@contextmanager
def guarded_context(folder: Path | None) -> Iterator[tuple["zmq.Context[Socket]", Keys | None]]:
    """A context whose sockets, given the folder's keys, let in only the clients listed there."""
    keys = Keys.of_daemon(folder) if folder else None
    with zmq.Context() as context, ExitStack() as cleanup:
        if keys:
            from zmq.auth.thread import ThreadAuthenticator

            # Before any socket is open: with no authenticator, ZeroMQ lets in whoever knows the public key.
            authenticator = ThreadAuthenticator(context)
            authenticator.configure_curve_callback(DOMAIN, keys)
            authenticator.start()
            cleanup.callback(authenticator.stop)
        yield context, keys


@contextmanager
def open_publisher(outbound: str, keys: Path | None) -> Iterator[Socket]:
    """The outbound socket alone, for a replay."""
    with (
        guarded_context(keys) as (context, curve),
        open_socket(context, zmq.XPUB, outbound, bind=True, keys=curve) as pub,
    ):
        yield pub
