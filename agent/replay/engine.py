"""Takes events through the same seats as the daemon, and says where the pilot now speaks otherwise."""

import base64
import hashlib
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from agent.alternatives import hear
from agent.pilot import Pilot
from agent.readback.listener import Listener
from agent.replay.steps import Step, steps
from agent.seat import SAID, Equipment, Output, Seat
from agent.settings import Settings, check_settings
from bridge import messages
from bridge.errors import PilotseatError
from bridge.messages import Control, Fields, Instruction
from bridge.recording import Event

TAKEN_IN = ("instruction", "traffic", "control", "reset")
COMPARED = ("kind", "callsign", "text", "spoken", "commands", "delay_s", "frequency")


class Difference(NamedTuple):
    recorded: Fields | None  # None: nothing was said
    replayed: Fields | None


class Replayed(NamedTuple):
    cause: Event
    outputs: list[Output]
    differences: list[Difference]


@dataclass
class Replay:
    changes: dict[str, Any] = field(default_factory=dict)  # settings that outweigh the recorded ones
    from_s: float = 0.0
    warn: Callable[[str], None] = lambda _: None
    load_listener: Callable[..., Listener] = field(default_factory=lambda: cache(Listener))

    def __post_init__(self) -> None:
        self._seats: dict[str, Seat] = {}
        self._expired_seq: dict[str, int] = {}
        self._settings = self._changed({})
        self._recorded_model: dict[str, str] = {}
        self._equipment: Equipment | None = None
        self._airlines: str | None = None  # the recording's copy of the airline table, in base64
        self.compares = False

    def run(self, events: Iterable[Event]) -> Iterator[Replayed]:
        """Events with no `start` are a transcript's, and have nothing to be compared with."""
        for step in steps(events):
            cause = step.cause
            if cause.topic == "start":
                self._settings, self._recorded_model = self._changed(cause.fields["settings"]), cause.fields["model"]
                self._equipment, self.compares, self._airlines = None, True, cause.fields.get("airlines")
            elif cause.topic == "expire":
                self._expired_seq[cause.exercise] = self._seat(cause.exercise).seq
                del self._seats[cause.exercise]
            elif cause.topic in ("gap", "carried") or (
                cause.topic in TAKEN_IN and self.compares and self._early(cause)
            ):
                self._catch_up(step)
            elif cause.topic in TAKEN_IN:
                outputs = self._take(cause)
                if not self._early(cause):
                    yield Replayed(cause, outputs, _differences(step, outputs) if self.compares else [])

    def status(self, exercise: str) -> list[Output]:
        """An exercise's chart and clearances, for a viewer who has missed their making."""
        return self._seat(exercise).apply(Control(status=True)).outputs

    def _early(self, event: Event) -> bool:
        return event.elapsed_s < self.from_s

    def _changed(self, recorded: Fields) -> Settings:
        pilot = recorded.get("pilot", {}) | self.changes.get("pilot", {})
        return check_settings(recorded | self.changes | {"pilot": pilot})

    def _equipped(self) -> Equipment:
        if self._equipment is None:
            settings = self._settings
            if settings.scene_period_s and settings.scenes and not settings.scenes.exists():
                self.warn(f"the scene library {settings.scenes} is not here, so scenes are not tagged")
                settings = settings.model_copy(update={"scene_period_s": 0})
            listener = self.load_listener(settings.model, settings.device, self._airline_table())
            self._equipment = Equipment.load(settings, listener)
            if self._recorded_model and listener.identity != self._recorded_model:
                self.warn(f"recorded with {self._recorded_model}, and replayed with {listener.identity}")
        return self._equipment

    @cached_property
    def _scratch(self) -> str:
        folder = tempfile.mkdtemp(prefix="pilotseat-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder

    def _airline_table(self) -> Path | None:
        path = self._settings.airlines
        if path is None or "airlines" in self.changes:
            return path
        if self._airlines:
            copy = Path(self._scratch, hashlib.sha256(self._airlines.encode()).hexdigest())
            copy.write_bytes(base64.b64decode(self._airlines))
            return copy
        if not path.exists():
            self.warn(f"the airline table {path} is not here, so it is left out; give it with --airlines")
            return None
        return path

    def _seat(self, name: str) -> Seat:
        if name not in self._seats:
            pilot = Pilot(self._settings.pilot, self._equipped().listener.airlines)
            self._seats[name] = Seat(name, pilot, self._equipped(), self._expired_seq.pop(name, 0))
        return self._seats[name]

    def _catch_up(self, step: Step) -> None:
        seat = self._seat(step.cause.exercise)
        for event in (step.cause, *step.effects):
            seat.catch_up(event)
        self._keep_changes(seat, step.cause)

    def _take(self, event: Event) -> list[Output]:
        seat, message = self._seat(event.exercise), event.message()
        if isinstance(message, Instruction):
            (heard,) = hear(self._equipped().listener, [(seat.transmission(message), message)])
            return seat.answer(message, heard, event.wall).outputs
        try:
            outputs, tagging = seat.apply(message)
        except PilotseatError as error:  # as when an instructor's request no longer fits what was cleared
            self.warn(f"{event.exercise}, at {event.elapsed_s:.0f} s: {error}")
            return []
        self._keep_changes(seat, event)
        if tagging:
            outputs.append(Output("scene", dict(tagging.finish())))
        return outputs

    def _keep_changes(self, seat: Seat, event: Event) -> None:
        """The settings under test also outweigh what the instructor set during the exercise."""
        if event.topic in ("control", "gap", "carried") and self.changes.get("pilot"):
            seat.apply(Control.model_validate({"settings": self.changes["pilot"]}))


def _differences(step: Step, outputs: list[Output]) -> list[Difference]:
    replayed = [messages.unpack(messages.pack(fields)) for topic, fields in outputs if topic in SAID]
    return [
        Difference(then, now)
        for then, now in zip_longest(step.recorded(*SAID), replayed)
        if then is None or now is None or any(then.get(name) != now.get(name) for name in COMPARED)
    ]
