"""The voice process as a client of the wire: what it knows of each exercise."""

from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError

from bridge.aviation.chart import Chart
from bridge.aviation.clearances import tuned
from bridge.client import Client
from bridge.messages import DEFAULT_EXERCISE, Error, Message, Note, RefusedError, Reset, Response, Status, Traffic
from bridge.traffic import Aircraft

MAX_EXERCISES = 32
TOPICS = ("echo.traffic", "echo.reset", "status", "instructor")

Connect = Callable[..., Client]


class Followed:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.chart: Chart | None = None
        self.pace = 1.0
        self.outcomes: dict[str, Response | Error | None] = {}  # of the instructions that were sent from here
        self._traffic: list[Aircraft] = []
        self._attached_run: str | None = None

    def traffic(self, frequency: str | None) -> list[Aircraft]:
        """Those on the frequency first."""
        on = tuned(frequency or (self.chart.frequency if self.chart else None))
        return sorted(self._traffic, key=lambda each: tuned(each.frequency) not in (on, None))

    def catch_up(self) -> None:
        while message := self.client.receive(0):
            self._take(message)
        beat = self.client.heartbeat if self.client.ready else None
        run = beat.run if beat and self.client.exercise in beat.exercises else None
        if run not in (None, self._attached_run):
            self.client.send("control", status=True)
        self._attached_run = run

    def _take(self, message: Message) -> None:
        if isinstance(message, Traffic | Reset):
            self._traffic = message.aircraft if isinstance(message, Traffic) else []
        elif isinstance(message, Status) and "chart" in message.model_fields_set:
            try:
                self.chart = Chart.model_validate(message.chart) if message.chart else None
            except ValidationError:  # a later release's
                self.chart = None
        elif isinstance(message, Note) and message.event == "settings":
            self.pace = getattr(message, "settings", {}).get("speech_pace", 1.0)
        elif isinstance(message, Response | Error) and message.id in self.outcomes:
            self.outcomes[message.id] = message


class Following:
    """Each exercise of the daemon from when it begins, so that its first transmission is heard with its traffic."""

    def __init__(self, connect: Connect) -> None:
        self._connect = connect
        self._exercises: dict[str, Followed] = {}
        self._first = self.exercise(DEFAULT_EXERCISE)

    def exercise(self, name: str) -> Followed:
        if name not in self._exercises:
            if len(self._exercises) == MAX_EXERCISES:
                raise RefusedError("too_many_exercises", f"voice serves at most {MAX_EXERCISES} exercises at once")
            self._exercises[name] = Followed(self._connect(name, topics=TOPICS))
        return self._exercises[name]

    @property
    def recording(self) -> Path | None:
        beat = self._first.client.heartbeat
        return Path(beat.recording_path) if beat and beat.recording_path else None

    def catch_up(self) -> None:
        for followed in self._exercises.values():
            followed.catch_up()
        live = beat.exercises if (beat := self._first.client.heartbeat) else []
        if len(self._exercises) == MAX_EXERCISES:
            for name, followed in list(self._exercises.items()):
                if name not in live and followed is not self._first and not followed.outcomes:
                    self._exercises.pop(name).client.close()
        for name in [name for name in live if name not in self._exercises][: MAX_EXERCISES - len(self._exercises)]:
            self.exercise(name)

    def close(self) -> None:
        for followed in self._exercises.values():
            followed.client.close()
