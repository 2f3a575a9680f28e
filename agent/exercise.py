"""An exercise that lasts as long as a `with` block: the daemon and BlueSky, each in a child process."""

import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.launch.children import Child, start_child
from agent.launch.spawn import Spawned, spawn
from bridge.errors import PilotseatError
from bridge.files.text import printable
from bridge.flying.exercise import Exercise
from bridge.messages import Traffic
from bridge.wire.sockets import free_endpoints

START_S = 300  # BlueSky's first start builds its navigation cache
RESTARTS, RESTARTS_WITHIN_S = 5, 60  # more than these are a fault that no restart mends


@dataclass(frozen=True)
class Run:
    daemon: Spawned
    adapter: Child
    _restarts: deque[float] = field(default_factory=lambda: deque(maxlen=RESTARTS))

    def check(self) -> None:
        """Raise if either child has ended."""
        self.daemon.check()
        self.adapter.check()

    def mend(self, tell: Callable[[str], None] = print) -> None:
        """Start again a child that has ended, and `tell` of it. Raise if they keep ending."""
        outcomes = {self.daemon.child: "the aircraft fly on", self.adapter: "the exercise begins again, as a new run"}
        for child, outcome in outcomes.items():
            try:
                child.check()
            except PilotseatError as error:
                if len(self._restarts) == RESTARTS and time.monotonic() - self._restarts[0] < RESTARTS_WITHIN_S:
                    raise
                self._restarts.append(time.monotonic())
                tell(printable(f"{error}\nStarting {child.name} again; {outcome}."))
                child.restart()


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
    settings, free = exercise.pilot_settings, free_endpoints()
    inbound, outbound = inbound or free[0], outbound or free[1]
    arguments = [str(exercise.path), "--in", inbound, "--out", outbound, "--pace", str(pace), *["--paused"] * paused]
    with (
        tempfile.TemporaryDirectory(prefix="pilotseat-") as folder,
        start_child("BlueSky", ["bluesky", *arguments]) as adapter,
        spawn(record or Path(folder, "exercise.db"), inbound, outbound, **daemon_settings) as daemon,
    ):
        run, deadline = Run(daemon, adapter), time.monotonic() + START_S
        with daemon.client(topics=["echo.traffic"]) as client:
            # All of them, as a resumed recording brings its own.
            client.control(settings=settings.model_dump(mode="json"), trainee=trainee)
            while not isinstance(client.receive(0.2), Traffic):
                run.check()
                if time.monotonic() > deadline:
                    raise PilotseatError(f"BlueSky sent no traffic within {START_S} s")
        yield run
