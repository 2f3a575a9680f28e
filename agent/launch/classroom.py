"""A class that lasts as long as a `with` block: one daemon, and a BlueSky for each trainee."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from agent.debrief import Options
from agent.debrief.results import Results, file_stem
from agent.debrief.rubric import keep_rubric, rubric_path
from agent.exercise import AFTER_BLUESKY, AFTER_THE_DAEMON, record_crash, start_bluesky, wait_for_traffic
from agent.launch.children import Child, Restarts
from agent.launch.spawn import Spawned, spawn
from bridge.console.classroom import Crash
from bridge.errors import PilotseatError
from bridge.files.text import printable
from bridge.flying.exercise import Exercise
from bridge.recording import Recording, runs_of
from bridge.recording.audio import move_audio
from bridge.recording.extract import extract
from bridge.recording.notes import add_note, read_notes

RECORDING = "class.db"


@dataclass
class Classroom:
    daemon: Spawned
    simulators: dict[str, Child]  # by exercise, but for those given up
    _restarts: defaultdict[Child, Restarts] = field(default_factory=lambda: defaultdict(Restarts))

    def mend(self, tell: Callable[[str], None]) -> dict[str, Crash]:
        """Start again what has ended, and give the exercises hit. Only a daemon that keeps ending ends the class."""
        self._restarts[self.daemon.child].mend(self.daemon.child, AFTER_THE_DAEMON, tell)
        crashes: dict[str, Crash] = {}
        outcome = f"{AFTER_BLUESKY}, and waits to be resumed"
        for name, child in list(self.simulators.items()):
            try:
                if self._restarts[child].mend(child, outcome, tell, partial(record_crash, self.daemon, name)):
                    crashes[name] = "restarted"
            except PilotseatError as error:
                del self.simulators[name]
                crashes[name] = "given_up"
                tell(printable(f"{error}\nIt keeps ending, so this exercise is given up. The others go on."))
        return crashes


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
    """Write each trainee's debrief and recording, with its rubric, notes and sounds, and the table, which it names."""
    with Recording(folder / RECORDING) as recording:
        runs, rubric = runs_of(recording), rubric_path(recording.path)
        for span in recording.exercises():
            extract(recording, span.exercise, path := folder / f"{file_stem(span.exercise)}.db")
            move_audio(recording.path, path)
            keep_rubric(path, rubric if rubric.exists() else None)
            with Recording(path) as own:
                for run in (run for run in runs if run.exercise == span.exercise):
                    for at_s, note in read_notes(recording, run):
                        add_note(own, run, at_s, note)
    return Results(folder / RECORDING, options=options).write(folder)
