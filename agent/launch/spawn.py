"""A daemon that lasts as long as a `with` block: a child process, or a thread of this one."""

import json
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.launch.children import Child, start_child
from agent.settings import Settings, load_settings
from bridge.client import Client
from bridge.errors import PilotseatError
from bridge.messages import DEFAULT_EXERCISE
from bridge.wire.sockets import free_endpoints

if TYPE_CHECKING:
    from agent.readback.listener import Listener

START_S = 120.0


@dataclass(frozen=True)
class Running:
    inbound: str
    outbound: str
    record: Path

    def client(self, exercise: str = DEFAULT_EXERCISE, **options: Any) -> Client:
        return Client(self.inbound, self.outbound, exercise, **options)


@dataclass(frozen=True)
class Spawned(Running):
    child: Child

    @property
    def process(self) -> "subprocess.Popen[bytes]":
        return self.child.process

    @property
    def log(self) -> Path:
        return self.child.log

    def check(self) -> None:
        self.child.check()


def _settings(record: Path, inbound: str | None, outbound: str | None, more: dict[str, Any]) -> Settings:
    free = free_endpoints()
    return load_settings(record=record, inbound=inbound or free[0], outbound=outbound or free[1], **more)


@contextmanager
def spawn(record: Path, inbound: str | None = None, outbound: str | None = None, **more: Any) -> Iterator[Spawned]:
    """`pilotseat run` in a child, ready, by default on free ports. It ends with the block or with this process."""
    settings = _settings(record, inbound, outbound, more)
    with start_child("the daemon", ["run"], json.dumps(settings.recorded()).encode() + b"\n") as child:
        deadline = time.monotonic() + START_S
        while b"ready" not in child.log.read_bytes().splitlines():
            child.check()
            if time.monotonic() > deadline:
                raise PilotseatError(f"the daemon was not ready within {START_S:g} s")
            time.sleep(0.01)
        yield Spawned(settings.inbound, settings.outbound, record, child)


@contextmanager
def in_thread(
    record: Path,
    inbound: str | None = None,
    outbound: str | None = None,
    *,
    listener: "Listener | None" = None,
    **more: Any,
) -> Iterator[Running]:
    """The same daemon on a thread, ready. Given a listener that is already loaded, it starts at once."""
    from agent.daemon.loop import serve  # not above, where it would hold up the start of every child
    from agent.logs import configure_logs

    settings = _settings(record, inbound, outbound, more)
    configure_logs(settings.log_level)
    stop, ready = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        serving = pool.submit(serve, settings, stop, listener, ready.set)
        serving.add_done_callback(lambda _: ready.set())
        try:
            ready.wait()
            if not serving.done():
                yield Running(settings.inbound, settings.outbound, record)
        finally:
            stop.set()
            serving.result()
