"""A class that lasts as long as a `with` block: one daemon, and a BlueSky for each trainee."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.debrief import Options
from agent.debrief.results import Results, file_stem
from agent.exercise import AFTER_BLUESKY, AFTER_THE_DAEMON, start_bluesky, wait_for_traffic
from agent.launch.children import Child, Restarts
from agent.launch.spawn import Spawned, spawn
from bridge.errors import PilotseatError
from bridge.files.text import printable
from bridge.flying.exercise import Exercise
from bridge.recording import Recording
from bridge.recording.extract import extract

RECORDING = "class.db"


@dataclass
class Classroom:
    daemon: Spawned
    simulators: dict[str, Child]  # by exercise, but for those given up
    _restarts: dict[Child, Restarts] = field(default_factory=dict)

    def mend(self, tell: Callable[[str], None]) -> None:
        """Start again whatever has ended. Only a daemon that keeps ending ends the class."""
        self._mend(self.daemon.child, AFTER_THE_DAEMON, tell)
        for name, child in list(self.simulators.items()):
            try:
                self._mend(child, f"{AFTER_BLUESKY}, and waits to be resumed", tell)
            except PilotseatError as error:
                del self.simulators[name]
                tell(printable(f"{error}\nIt keeps ending, so this exercise is given up. The others go on."))

    def _mend(self, child: Child, outcome: str, tell: Callable[[str], None]) -> None:
        self._restarts.setdefault(child, Restarts()).mend(child, outcome, tell)


@contextmanager
def teaching(
    exercise: Exercise,
    roll: Mapping[str, str],
    folder: Path,
    inbound: str | None = None,
    outbound: str | None = None,
    *,
    paused: bool = False,
    **daemon_settings: Any,
) -> Iterator[Classroom]:
    """The block begins once all have traffic, and their clocks start together."""
    with spawn(folder / RECORDING, inbound, outbound, **daemon_settings) as daemon, ExitStack() as held:
        simulators = {
            name: held.enter_context(start_bluesky(exercise, daemon.inbound, daemon.outbound, name, paused=True))
            for name in roll
        }
        for child in simulators.values():  # so that they all stop at once
            held.callback(child.ask_to_stop)
        for name, trainee in roll.items():
            wait_for_traffic(exercise, daemon, simulators[name], name, trainee)
        for name in () if paused else roll:
            with daemon.client(name) as client:
                client.control(simulator={"paused": False}, wait=True)
        yield Classroom(daemon, simulators)


def hand_out(folder: Path, options: Options) -> Path:
    """Write each trainee's recording and debrief, and the table of results, which it names."""
    with Recording(folder / RECORDING) as recording:
        for span in recording.exercises():
            extract(recording, span.exercise, folder / f"{file_stem(span.exercise)}.db")
    return Results(folder / RECORDING, options=options).write(folder)
