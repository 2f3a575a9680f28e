"""The messages, and the one table that declares their topics."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field, ValidationError

from bridge.aviation.replies import Reply
from bridge.errors import explain
from bridge.messages.base import MAX_TEXT, Fields, Label, Message, RefusedError, Seconds, Seq, Speaker, TextSource
from bridge.messages.controls import Control, Pace
from bridge.messages.recognition import Recognition
from bridge.traffic import MAX_AIRCRAFT, Aircraft, Name

HEARTBEAT_S = 0.5


class Instruction(Message, Recognition):
    """What the controller says."""

    id: Label
    text: Annotated[str, Field(max_length=MAX_TEXT, strict=True)]
    time: Seconds | None = None
    frequency: Name | None = None
    source: TextSource | None = None
    speaker: Speaker | None = None


class Traffic(Message):
    """The whole picture, at a time on the simulator's clock."""

    time: Seconds
    aircraft: Annotated[list[Aircraft], Field(max_length=MAX_AIRCRAFT, fail_fast=True)]


class Reset(Message):
    """Begins a new run of the exercise."""


class Resend(Message):
    """Asks for replies and calls to be published again."""

    from_seq: Seq
    to_seq: Seq | None = None


class Call(Message, Reply):
    """Anything the pilot says. It is flown once, in the order of `seq`."""

    seq: Seq
    time: float | None = None
    frequency: str | None = None
    stored: bool = True
    type: str | None = None  # a `CallType`, or one that a later release adds; a reply has none


class Response(Call):
    """The pilot's reply to an instruction."""

    id: str
    instruction: str = ""
    delay_s: float = 0.0


class Ack(Message):
    """The `control` with this id has been carried out."""

    id: str


class Note(Message):
    """For the instructor alone."""

    event: str
    message: str = ""
    time: float | None = None


class Status(Message):
    """What has changed in the chart, the clearances as read back, and the simulator's pause and pace."""

    whole: bool = False
    time: float | None = None
    cleared: dict[str, Fields] | None = None
    chart: Fields | None = None
    simulator: Pace | None = None


class Scene(Message):
    """The class of the present traffic, and the past scenes most like it."""

    time: float
    label: str
    similar: list[Fields] = Field([])


class Error(Message):
    """Why a message was refused, or taken only in part."""

    message: str
    code: str = "bad_message"
    id: str | None = None
    next_seq: int | None = None  # with the code `gone`: the first reply or call that can still be had


class Heartbeat(Message):
    """The daemon's state, and each exercise's latest `seq`."""

    ready: bool
    recording: bool
    seq: dict[str, int] = Field({})
    run: str = ""  # new each time the daemon starts
    recording_id: str = ""
    started_seq: dict[str, int] = Field({})  # `seq` as this run found it
    recording_path: str = ""
    model: dict[str, str] = Field({})
    exercises: list[str] = Field([])
    uptime_s: float = 0.0
    warnings: list[str] = Field([])


class Topic(NamedTuple):
    way: Literal["in", "out"]
    message: type[Message]


TOPICS: dict[str, Topic] = {
    "instruction": Topic("in", Instruction),
    "traffic": Topic("in", Traffic),
    "reset": Topic("in", Reset),
    "resend": Topic("in", Resend),
    "control": Topic("in", Control),
    "reply": Topic("out", Response),
    "call": Topic("out", Call),
    "ack": Topic("out", Ack),
    "instructor": Topic("out", Note),
    "status": Topic("out", Status),
    "scene": Topic("out", Scene),
    "error": Topic("out", Error),
    "heartbeat": Topic("out", Heartbeat),
    "echo.traffic": Topic("out", Traffic),
    "echo.reset": Topic("out", Reset),
}


def validate(topic: str, fields: Fields) -> Message:
    """The topic's message, checked."""
    if topic not in TOPICS:
        raise RefusedError("unknown_topic", f"unknown topic {topic[:40]!r}")
    try:
        return TOPICS[topic].message.model_validate(fields)
    except ValidationError as error:
        raise RefusedError("bad_field", f"{topic}: {explain(error)[:500]}") from None
