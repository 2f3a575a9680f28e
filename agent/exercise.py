"""An exercise that lasts as long as a `with` block: the daemon and BlueSky, each in a child process."""

import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from agent.daemon.spawn import Child, spawn
from agent.pilot import Settings
from bridge.bluesky.exercise import Exercise
from bridge.errors import PilotseatError, explain
from bridge.messages import Traffic
from bridge.sockets import free_endpoints

START_S = 300  # BlueSky's first start builds its navigation cache
STOP_S = 5


@dataclass(frozen=True)
class Run:
    daemon: Child
    adapter: "subprocess.Popen[bytes]"
    log: Path  # the adapter's

    @property
    def inbound(self) -> str:
        return self.daemon.inbound

    @property
    def outbound(self) -> str:
        return self.daemon.outbound

    def check(self) -> None:
        """Raise, with the end of its log, if either child has ended."""
        self.daemon.check()
        if self.adapter.poll() is not None:
            last = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
            raise PilotseatError(f"BlueSky ended with status {self.adapter.returncode}:\n{last}")

    def wait(self) -> None:
        """Until Ctrl-C or SIGTERM."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            while True:
                self.check()
                time.sleep(0.2)


def pilot_settings(exercise: Exercise) -> Settings:
    try:
        return Settings.model_validate({"language": exercise.chart.language} | exercise.pilot)
    except ValidationError as error:
        raise PilotseatError(f"{exercise.path}: in [pilot], {explain(error)}") from None


@contextmanager
def _adapter(arguments: list[str], log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    command = [sys.executable, "-P", "-c", "from agent.cli import main; main()", "bluesky", "--child", *arguments]
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True)
    with process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_S)
            process.kill()


@contextmanager
def running(
    exercise: Exercise,
    record: Path | None = None,
    inbound: str | None = None,
    outbound: str | None = None,
    *,
    paused: bool = False,
    pace: float = 1.0,
) -> Iterator[Run]:
    """Start an exercise, by default on free loopback ports and with a recording that is not kept.

    The block begins once traffic flows. Both children end with the block, or with this process.
    """
    settings, free = pilot_settings(exercise), free_endpoints()
    inbound, outbound = inbound or free[0], outbound or free[1]
    arguments = [str(exercise.path), "--in", inbound, "--out", outbound, "--pace", str(pace), *["--paused"] * paused]
    with (
        tempfile.TemporaryDirectory(prefix="pilotseat-") as folder,
        _adapter(arguments, log := Path(folder, "bluesky.log")) as adapter,
        spawn(record or Path(folder, "exercise.db"), inbound, outbound) as daemon,
    ):
        run, deadline = Run(daemon, adapter, log), time.monotonic() + START_S
        with daemon.client(topics=["echo.traffic"]) as client:
            # All of them, as a resumed recording brings its own.
            client.control(settings=settings.model_dump(mode="json"))
            while not isinstance(client.receive(0.2), Traffic):
                run.check()
                if time.monotonic() > deadline:
                    raise PilotseatError(f"BlueSky sent no traffic within {START_S} s")
        yield run
