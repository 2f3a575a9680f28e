"""CURVE keys: a folder for the daemon, which lists its clients, and one file for each client."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import zmq
from zmq.utils import z85

from bridge.errors import PilotseatError

DAEMON_SECRET = "daemon.key_secret"
ALLOWED = "allowed"
DOMAIN = "pilotseat"


@dataclass(frozen=True)
class Keys:
    public: bytes
    secret: bytes = field(repr=False)
    daemon: bytes | None = None  # the daemon's public key; None for the daemon itself
    allowed: frozenset[bytes] = frozenset()  # the public keys of the daemon's clients

    @classmethod
    def of_daemon(cls, folder: Path) -> "Keys":
        if not (folder / DAEMON_SECRET).is_file():
            raise PilotseatError(f"{folder} holds no {DAEMON_SECRET}; make it with `pilotseat keys {folder} CLIENT`")
        allowed = frozenset(_read(path, "public")[0] for path in (folder / ALLOWED).glob("*.key"))
        public, secret = _read(folder / DAEMON_SECRET, "public", "secret")
        return cls(public, secret, allowed=allowed)

    @classmethod
    def of_client(cls, path: Path) -> "Keys":
        public, secret, daemon = _read(path, "public", "secret", "server")
        return cls(public, secret, daemon)

    def secure(self, socket: Any) -> None:
        socket.curve_publickey, socket.curve_secretkey = self.public, self.secret
        if self.daemon is None:
            socket.curve_server = True
            socket.zap_domain = DOMAIN.encode()
        else:
            socket.curve_serverkey = self.daemon

    def callback(self, domain: str, key: bytes) -> bool:
        """Whether a client is on the list, as `zmq.auth` asks it."""
        return key in self.allowed


def make_keys(folder: Path, clients: Sequence[str]) -> list[Path]:
    """Add clients to a folder of keys, which is made if need be. Gives each new client's file."""
    paths = [folder / f"{name}.key_secret" for name in dict.fromkeys(clients)]
    for name in clients:
        if not re.fullmatch(r"\w[\w.-]{0,63}", name) or name == "daemon":
            raise PilotseatError(f"{name!r} cannot name a client: use letters, digits, '.', '-' and '_', not 'daemon'")
    for path in paths:
        if path.exists() or (folder / ALLOWED / f"{path.stem}.key").exists():
            raise PilotseatError(f"{path.stem} already has a key in {folder}; it is never overwritten")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / ALLOWED).mkdir(exist_ok=True)
    if not (folder / DAEMON_SECRET).exists():
        public, secret = zmq.curve_keypair()
        _write(folder / DAEMON_SECRET, public=public, secret=secret)
    daemon = Keys.of_daemon(folder).public
    for path in paths:
        public, secret = zmq.curve_keypair()
        _write(path, public=public, secret=secret, server=daemon)
        _write(folder / ALLOWED / f"{path.stem}.key", public=public)
    return paths


def _write(path: Path, **keys: bytes) -> None:
    """A certificate in ZeroMQ's own format, which only its owner may read."""
    with open(path, "x", encoding="ascii", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write("curve\n" + "".join(f'    {name}-key = "{key.decode()}"\n' for name, key in keys.items()))


def _read(path: Path, *names: str) -> list[bytes]:
    found = dict(re.findall(rb'(\w+)-key\s*=\s*"(.{40})"', path.read_bytes()))
    for name in names:
        if not set(found.get(name.encode(), b" ")) <= set(z85.Z85CHARS):
            raise PilotseatError(f"{path} holds no {name}-key; give a file that `pilotseat keys` made for this side")
    return [found[name.encode()] for name in names]
