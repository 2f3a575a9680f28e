"""A daemon that lasts as long as a `with` block: a child process, or a thread of this one."""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent.daemon.loop import serve
from agent.daemon.monitoring import configure_logs
from agent.daemon.settings import Settings, load_settings
from agent.readback.listener import Listener
from bridge.client import Client
from bridge.errors import PilotseatError
from bridge.messages import DEFAULT_EXERCISE
from bridge.sockets import free_endpoints

START_S = 120.0


@dataclass(frozen=True)
class Running:
    inbound: str
    outbound: str
    record: Path

    def client(self, exercise: str = DEFAULT_EXERCISE, **options: Any) -> Client:
        return Client(self.inbound, self.outbound, exercise, **options)


@dataclass(frozen=True)
class Child(Running):
    process: "subprocess.Popen[bytes]"
    log: Path

    def check(self) -> None:
        """Raise, with the end of its log, if the daemon has ended."""
        if self.process.poll() is not None:
            last = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
            raise PilotseatError(f"the daemon ended with status {self.process.returncode}:\n{last}")


def _settings(record: Path, inbound: str | None, outbound: str | None, more: dict[str, Any]) -> Settings:
    free = free_endpoints()
    return load_settings(record=record, inbound=inbound or free[0], outbound=outbound or free[1], **more)


@contextmanager
def spawn(record: Path, inbound: str | None = None, outbound: str | None = None, **more: Any) -> Iterator[Child]:
    """`pilotseat run` in a child, ready, by default on free ports. It ends with the block or with this process."""
    settings = _settings(record, inbound, outbound, more)
    command = [sys.executable, "-P", "-c", "from agent.cli import main; main()", "run", "--child"]
    with tempfile.TemporaryDirectory(prefix="pilotseat-") as folder:
        log = Path(folder, "daemon.log")
        with log.open("wb") as output:
            # In its own group, so that Ctrl-C reaches the parent alone, which stops its children in order.
            process = subprocess.Popen(
                command, bufsize=0, stdin=subprocess.PIPE, stdout=output, stderr=output, process_group=0
            )
        with process:  # leaving closes the child's standard input, which stops it, and waits for it
            assert process.stdin
            process.stdin.write(json.dumps(settings.recorded()).encode() + b"\n")
            child = Child(settings.inbound, settings.outbound, record, process, log)
            deadline = time.monotonic() + START_S
            while b"ready" not in log.read_bytes().splitlines():
                child.check()
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.01)
            yield child


@contextmanager
def in_thread(
    record: Path,
    inbound: str | None = None,
    outbound: str | None = None,
    *,
    listener: Listener | None = None,
    **more: Any,
) -> Iterator[Running]:
    """The same daemon on a thread, ready. Given a listener that is already loaded, it starts at once."""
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
