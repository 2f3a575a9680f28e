"""What the instructor sets for an exercise, and what the instructor can do during it."""

import random
from typing import Annotated, Literal, Self, get_args

from pydantic import ConfigDict, Field, model_validator

from bridge.aviation.chart import Chart, Language
from bridge.aviation.commands import Command
from bridge.files.settings import Strict
from bridge.messages.base import Label, Message, Seq, Text
from bridge.traffic import MAX_AIRCRAFT, Name

ErrorKind = Literal["wrong_digit", "missing_item", "similar_callsign"]
EmergencyKind = Literal[
    "engine_failure", "depressurisation", "medical", "low_fuel", "radio_failure", "transmitter_failure", "tcas"
]
RADIO_FAILURES: frozenset[EmergencyKind] = frozenset({"radio_failure", "transmitter_failure"})
RequestKind = Literal["climb", "descend", "direct", "deviation", "delay", "fuel"]
SpeechPace = Annotated[float, Field(ge=0.7, le=1.5)]


class Emergency(Strict):
    callsign: Name
    kind: EmergencyKind
    time_s: float = 0  # on the simulator's clock
    lasts_s: Annotated[float, Field(gt=0)] | None = None  # with none, until it is ended

    @property
    def key(self) -> str:
        """What tells it from the others of a script. Stored snapshots hold it."""
        return f"Emergency(callsign={self.callsign!r}, kind={self.kind!r}, time_s={self.time_s!r})"


class RequestOrder(Strict):
    callsign: Name
    kind: RequestKind


class SpeechOrder(Strict):
    callsign: Name
    text: Text


class Annotation(Strict):
    """The instructor's own note, for the debrief."""

    text: Annotated[str, Field(min_length=1, max_length=2000)]
    callsign: Name | None = None
    competence: Name | None = None  # of the rubric
    points: Annotated[float, Field(ge=-100, le=100)] = 0  # added to that competence's mark
    waive: bool = False  # the findings of this second, and of `callsign` if there is one, are not counted
    finding: Annotated[str, Field(max_length=200)] | None = None  # the key of the one among them that is waived

    @model_validator(mode="after")
    def _points_count_somewhere(self) -> Self:
        if self.points and not self.competence:
            raise ValueError("points need a competence")
        return self


class CockpitReport(Strict):
    """What a simulator tells the pilot of one aircraft."""

    callsign: Annotated[str, Field(min_length=1, max_length=20)]
    event: Literal[
        "cleared",  # it is flying `commands`; with `channels`, they are all that it flies on those
        "refused",  # it does not fly `commands`, for `reason`, and goes on as before
        "complete",  # it has flown `commands`
        "taken_over",  # a person flies it, on `channels` or else altogether
        "went_around",  # of its own accord, for `reason`
        "will_not_intercept",
        "will_not_meet",  # the restriction at `fix`
        "too_fast",  # on final
        "stopped_short",  # of its cleared level
    ]
    commands: Annotated[list[Command], Field(max_length=50)] = Field([])
    channels: Annotated[list[Name], Field(max_length=50)] = Field([])
    reason: Name | None = None
    fix: Name | None = None
    seq: Seq | None = None  # of the last reply or call that it has flown; what was said after that stands


class PilotSettings(Strict):
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    language: Language = "en"  # of an aircraft's calls, until it has been spoken to
    languages: dict[Name, Language] = Field(default_factory=dict, max_length=MAX_AIRCRAFT)  # exceptions, by callsign
    conflicts: Literal["tell", "query", "off"] = "tell"
    look_ahead_s: Annotated[float, Field(ge=10, le=1200)] = 180
    separation_nm: Annotated[float, Field(gt=0, le=100)] = 5.0
    separation_ft: Annotated[float, Field(ge=300, le=5000)] = 1000.0
    check_in: bool = False
    reports: bool = False
    requests_per_hour: Annotated[float, Field(ge=0, le=120)] = 0  # by each aircraft
    requests: Annotated[tuple[RequestKind, ...], Field(max_length=10)] = ("climb", "descend", "direct")
    human_delay: bool = False
    speech_pace: SpeechPace = 1.0  # of the pilots' voices
    error_rate: Annotated[float, Field(ge=0, le=1)] = 0
    errors: Annotated[tuple[ErrorKind, ...], Field(max_length=10)] = get_args(ErrorKind)
    emergencies: Annotated[tuple[Emergency, ...], Field(max_length=1000)] = ()

    def chance(self, *occasion: object) -> random.Random:
        """Dice that depend only on the seed and the occasion, so one behaviour never shifts another."""
        return random.Random(repr((self.seed, *occasion)))


class Pace(Strict):
    paused: bool = False
    pace: Annotated[float, Field(ge=0.1, le=1000)] = 1.0  # times real time
    until_s: float | None = None  # wait on reaching this time

    def holds(self, time_s: float) -> bool:
        return self.paused or (self.until_s is not None and time_s >= self.until_s)


class Control(Message):
    """Unlike other messages, it is refused for a field that is not declared, so a misspelt order is never lost."""

    model_config = ConfigDict(extra="forbid")

    id: Label | None = None
    settings: PilotSettings | None = None  # only the fields that are given change
    simulator: Pace | None = None  # likewise
    emergency: Emergency | None = None
    end_emergency: Name | None = None  # a callsign
    request: RequestOrder | None = None
    say: SpeechOrder | None = None
    next_error: ErrorKind | None = None
    cancel_error: bool = False
    cockpit: Annotated[list[CockpitReport], Field(max_length=5 * MAX_AIRCRAFT, fail_fast=True)] = Field([])
    chart: Chart | None = None
    status: bool = False
    notice: Text | None = None
    notice_zh: Text | None = None  # the same in Chinese
    crashed: bool = False  # the simulator has died, and the run is cut short
    trainee: Name | None = None  # the name for the debrief
    note: Annotation | None = None
