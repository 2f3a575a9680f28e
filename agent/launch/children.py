"""`pilotseat` commands as child processes, which end with their parent however it ends."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bridge.errors import PilotseatError

STOP_S = 30


@dataclass(frozen=True)
class Child:
    name: str
    process: "subprocess.Popen[bytes]"
    log: Path

    def check(self) -> None:
        """Raise, with the end of its log, if it has ended."""
        if self.process.poll() is not None:
            last = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
            raise PilotseatError(f"{self.name} ended with status {self.process.returncode}:\n{last}")


@contextmanager
def start_child(name: str, arguments: Sequence[str]) -> Iterator[Child]:
    """The command is given `--child`, upon which it must call `end_with_parent`."""
    command = [sys.executable, "-P", "-c", "from agent.cli import main; main()", *arguments, "--child"]
    with tempfile.TemporaryDirectory(prefix="pilotseat-") as folder:
        log = Path(folder, "child.log")
        with log.open("wb") as output:
            # In its own group, so that Ctrl-C reaches the parent alone, which stops its children in order.
            process = subprocess.Popen(
                command, bufsize=0, stdin=subprocess.PIPE, stdout=output, stderr=output, process_group=0
            )
        with process:
            try:
                yield Child(name, process, log)
            finally:
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(STOP_S)
                process.kill()


def end_with_parent() -> None:
    """Get SIGTERM when standard input closes, which the parent holds open."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def wait_for_stop(check: Callable[[], None] = lambda: None) -> None:
    """Until Ctrl-C or SIGTERM, or until `check` raises."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            check()
            time.sleep(0.2)
