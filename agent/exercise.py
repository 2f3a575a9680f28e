"""An exercise that lasts as long as a `with` block: the daemon and BlueSky, each in a child process."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.launch.children import Child, Restarts, start_child
from agent.launch.spawn import Spawned, spawn
from bridge.errors import PilotseatError
from bridge.flying.exercise import Exercise
from bridge.messages import DEFAULT_EXERCISE, Traffic
from bridge.wire.sockets import free_endpoints

START_S = 300  # BlueSky's first start builds its navigation cache
TELL_S = 10
AFTER_THE_DAEMON = "the aircraft fly on"
AFTER_BLUESKY = "the exercise begins again, as a new run"


@dataclass(frozen=True)
class Run:
    daemon: Spawned
    adapter: Child
    _restarts: Restarts = field(default_factory=Restarts)

    def check(self) -> None:
        """Raise if either child has ended."""
        self.daemon.check()
        self.adapter.check()

    def mend(self, tell: Callable[[str], None] = print) -> None:
        """Start again a child that has ended, and `tell` of it. Raise if they keep ending."""
        self._restarts.mend(self.daemon.child, AFTER_THE_DAEMON, tell)
        self._restarts.mend(self.adapter, AFTER_BLUESKY, tell, lambda: record_crash(self.daemon, DEFAULT_EXERCISE))


def record_crash(daemon: Spawned, name: str) -> None:
    """Of an exercise's simulator, for its debrief. A daemon that is down too cannot be told."""
    with daemon.client(name) as client, suppress(PilotseatError):
        client.wait_ready(TELL_S)
        client.control(crashed=True, wait=True)


def start_bluesky(
    exercise: Exercise, inbound: str, outbound: str, name: str = DEFAULT_EXERCISE, *, paused: bool, pace: float = 1.0
) -> AbstractContextManager[Child]:
    """`name` is the exercise's on the wire."""
    options = [f"--in={inbound}", f"--out={outbound}", f"--name={name}", f"--pace={pace}", *["--paused"] * paused]
    title = "BlueSky" if name == DEFAULT_EXERCISE else f"BlueSky for {name}"
    return start_child(title, ["bluesky", str(exercise.path), *options])


def wait_for_traffic(exercise: Exercise, daemon: Spawned, adapter: Child, name: str, trainee: str) -> None:
    """Having given the daemon the exercise's settings: all of them, as a resumed recording brings its own."""
    deadline = time.monotonic() + START_S
    with daemon.client(name, topics=["echo.traffic"]) as client:
        client.control(settings=exercise.pilot_settings.model_dump(mode="json"), trainee=trainee)
        while not isinstance(client.receive(0.2), Traffic):
            daemon.check()
            adapter.check()
            if time.monotonic() > deadline:
                raise PilotseatError(f"{adapter.name} sent no traffic within {START_S} s")


@contextmanager
def running(
    exercise: Exercise,
    record: Path | None = None,
    inbound: str | None = None,
    outbound: str | None = None,
    *,
    paused: bool = False,
    pace: float = 1.0,
    trainee: str = "",
    **daemon_settings: Any,
) -> Iterator[Run]:
    """Start an exercise, by default on free loopback ports and with a recording that is not kept.

    The block begins once traffic flows. Both children end with the block, or with this process.
    """
    free = free_endpoints()
    inbound, outbound = inbound or free[0], outbound or free[1]
    with (
        tempfile.TemporaryDirectory(prefix="pilotseat-") as folder,
        start_bluesky(exercise, inbound, outbound, paused=paused, pace=pace) as adapter,
        spawn(record or Path(folder, "exercise.db"), inbound, outbound, **daemon_settings) as daemon,
    ):
        wait_for_traffic(exercise, daemon, adapter, DEFAULT_EXERCISE, trainee)
        yield Run(daemon, adapter)
