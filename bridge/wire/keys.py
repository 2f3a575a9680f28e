"""CURVE keys: a folder for the daemon, which lists its clients, and one file for each client."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import zmq
from zmq.utils import z85

from bridge.errors import PilotseatError
from bridge.files.output import write_new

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
    files: dict[Path, bytes] = {}
    if (folder / DAEMON_SECRET).exists():
        daemon = Keys.of_daemon(folder).public
    else:
        daemon, secret = zmq.curve_keypair()
        files[folder / DAEMON_SECRET] = _certificate(public=daemon, secret=secret)
    for path in paths:
        public, secret = zmq.curve_keypair()
        files[path] = _certificate(public=public, secret=secret, server=daemon)
        files[folder / ALLOWED / f"{path.stem}.key"] = _certificate(public=public)
    write_new(files, private=True)
    return paths


def _certificate(**keys: bytes) -> bytes:
    """In ZeroMQ's own format."""
    return b"curve\n" + b"".join(b'    %s-key = "%s"\n' % (name.encode(), key) for name, key in keys.items())


def _read(path: Path, *names: str) -> list[bytes]:
    found = dict(re.findall(rb'(\w+)-key\s*=\s*"(.{40})"', path.read_bytes()))
    for name in names:
        if not set(found.get(name.encode(), b" ")) <= set(z85.Z85CHARS):
            raise PilotseatError(f"{path} holds no {name}-key; give a file that `pilotseat keys` made for this side")
    return [found[name.encode()] for name in names]
