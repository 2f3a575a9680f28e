"""`pilotseat` commands as child processes, which end with their parent however it ends."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from bridge.errors import PilotseatError
from bridge.files.text import printable

STOP_S = 30
RESTARTS, RESTARTS_WITHIN_S = 5, 60  # more than these are a fault that no restart mends


class Child:
    """The command is given `--child`, upon which it must call `end_with_parent`."""

    def __init__(self, name: str, arguments: Sequence[str], log: Path, first_line: bytes) -> None:
        self.name, self.log, self._arguments, self._first_line = name, log, arguments, first_line
        self.process = self._start()

    def check(self) -> None:
        """Raise, with the end of its log, if it has ended."""
        if self.process.poll() is not None:
            last = "\n".join(self.log.read_text("utf-8", "replace").splitlines()[-5:])
            raise PilotseatError(f"{self.name} ended with status {self.process.returncode}:\n{last}")

    def restart(self) -> None:
        self.stop()
        self.process = self._start()

    def ask_to_stop(self) -> None:
        """By closing its input, since Windows has no signal that lets a process finish its work."""
        assert self.process.stdin
        self.process.stdin.close()

    def stop(self) -> None:
        self.ask_to_stop()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_S)
        self.process.kill()
        self.process.wait()

    def _start(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-P", "-c", "from agent.cli import main; main()", *self._arguments, "--child"]
        environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
        with self.log.open("wb") as log:
            process = subprocess.Popen(
                command, bufsize=0, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment, **own_group()
            )
        assert process.stdin
        with suppress(OSError):  # it has already ended, which `check` tells
            process.stdin.write(self._first_line)
        return process


class Restarts:
    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=RESTARTS)

    def mend(
        self, child: Child, outcome: str, tell: Callable[[str], None], first: Callable[[], None] = lambda: None
    ) -> bool:
        """If it has ended, call `first`, start it again and `tell` of the outcome. Raise if that keeps happening."""
        try:
            child.check()
        except PilotseatError as error:
            first()
            if len(self._times) == RESTARTS and time.monotonic() - self._times[0] < RESTARTS_WITHIN_S:
                raise
            self._times.append(time.monotonic())
            tell(printable(f"{error}\nStarting {child.name} again; {outcome}."))
            child.restart()
            return True
        return False


def own_group() -> dict[str, Any]:
    """For `Popen`, so that Ctrl-C reaches the parent alone, which stops its children in order."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"process_group": 0}


@contextmanager
def start_child(name: str, arguments: Sequence[str], first_line: bytes = b"") -> Iterator[Child]:
    """`first_line` is for its standard input."""
    with tempfile.TemporaryDirectory(prefix="pilotseat-") as folder:
        child = Child(name, arguments, Path(folder, "child.log"), first_line)
        try:
            yield child
        finally:
            child.stop()


def end_with_parent() -> None:
    """Get SIGTERM when standard input closes, which the parent holds open."""
    # On Windows, loading numpy or scipy looks at standard input, and waits for ever behind a thread that is reading it.
    lifeline = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        signal.raise_signal(signal.SIGTERM)  # `os.kill` would run no handler on Windows

    threading.Thread(target=watch, daemon=True).start()


def wait_for_stop(*checks: Callable[[], None]) -> None:
    """Until Ctrl-C or SIGTERM, or until one of the `checks` raises."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            for check in checks:
                check()
            time.sleep(0.2)
