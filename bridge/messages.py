"""Every message of the wire, and the one table that declares the topics. docs/protocol.md describes them."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

import msgpack
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bridge.errors import PilotseatError, explain
from bridge.replies import Reply
from bridge.traffic import MAX_AIRCRAFT, Aircraft, Name

VERSION = 1
DEFAULT_EXERCISE = "default"
MAX_MESSAGE_BYTES = 8 * 2**20
MAX_TEXT = 10_000  # a speech recogniser that gets into a loop writes thousands of characters
MAX_FIELDS = 100
MAX_CONTAINERS = 200_000  # lists and maps, each of which takes 60 times its size on the wire in memory
MAX_NAME = 200  # characters in an id or an exercise's name

Fields = dict[str, Any]
Label = Annotated[str, Field(min_length=1, max_length=MAX_NAME, strict=True)]
Seconds = Annotated[float, Field(ge=-1e11, le=1e11, strict=True)]
Seq = Annotated[int, Field(ge=0, lt=2**62, strict=True)]


class RefusedError(PilotseatError):
    """A message that is not taken. `code` names the cause for programs."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Message(BaseModel):
    """Fields that a topic does not declare are kept, and read as attributes or from `model_extra`."""

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False, coerce_numbers_to_str=True)

    exercise: Label = DEFAULT_EXERCISE


class Instruction(Message):
    id: Label
    text: Annotated[str, Field(max_length=MAX_TEXT, strict=True)]
    time: Seconds | None = None
    frequency: Name | None = None


class Traffic(Message):
    time: Seconds
    aircraft: Annotated[list[Aircraft], Field(max_length=MAX_AIRCRAFT, fail_fast=True)]


class Reset(Message):
    pass


class Resend(Message):
    from_seq: Seq
    to_seq: Seq | None = None


class Control(Message):
    """The instructor's settings and actions. The pilot defines and checks the fields."""

    id: Label | None = None


class Call(Message, Reply):
    """Anything the pilot says. It is flown once, in the order of `seq`."""

    seq: Seq
    time: float | None = None
    frequency: str | None = None
    stored: bool = True


class Response(Call):
    """The pilot's reply to an instruction."""

    id: str
    instruction: str = ""
    delay_s: float = 0.0


class Note(Message):
    """For the instructor alone."""

    event: str
    message: str = ""
    time: float | None = None


class Status(Message):
    """What has changed in the chart, the clearances as read back, and the simulator's pause and pace."""

    whole: bool = False


class Scene(Message):
    time: float
    label: str
    similar: list[Fields] = []


class Error(Message):
    message: str
    code: str = "bad_message"
    id: str | None = None
    next_seq: int | None = None  # with the code `gone`: the first reply or call that can still be had


class Heartbeat(Message):
    ready: bool
    recording: bool
    seq: dict[str, int] = {}
    run: str = ""  # new each time the daemon starts
    recording_id: str = ""
    started_seq: dict[str, int] = {}  # `seq` as this run found it
    recording_path: str = ""
    model: dict[str, str] = {}
    exercises: list[str] = []
    uptime_s: float = 0.0
    warnings: list[str] = []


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
    "instructor": Topic("out", Note),
    "status": Topic("out", Status),
    "scene": Topic("out", Scene),
    "error": Topic("out", Error),
    "heartbeat": Topic("out", Heartbeat),
    "echo.traffic": Topic("out", Traffic),
    "echo.reset": Topic("out", Reset),
}


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_none=isinstance(value, Aircraft))
    raise TypeError(f"a {type(value).__name__} cannot be sent")


def pack(fields: Mapping[str, Any]) -> bytes:
    """A message's second frame. Values may be pydantic models, such as `Aircraft`."""
    body: bytes = msgpack.packb({"v": VERSION, **fields}, default=_plain)
    return body


def unpack(body: bytes) -> Fields:
    """The fields of a message's second frame, without `v`."""
    containers = itertools.count(1)

    def counted(container: object) -> object:
        if next(containers) > MAX_CONTAINERS:
            raise RefusedError("too_large", f"a message has at most {MAX_CONTAINERS} lists and maps")
        return container

    hook = counted if len(body) > MAX_CONTAINERS else None
    try:
        fields = msgpack.unpackb(body, max_bin_len=0, max_ext_len=0, list_hook=hook, object_hook=hook)
    except ValueError as error:
        cause = str(error) or type(error).__name__
        raise RefusedError("bad_message", f"the body is not msgpack of plain values: {cause}") from None
    if not isinstance(fields, dict):
        raise RefusedError("bad_message", f"the body must be a map, not a {type(fields).__name__}")
    if len(fields) > MAX_FIELDS:
        raise RefusedError("too_large", f"a message has at most {MAX_FIELDS} fields, not {len(fields)}")
    version = fields.pop("v", None)
    if type(version) is not int or version != VERSION:
        said = f"is {version}" if isinstance(version, int) else "is missing or not a whole number"
        raise RefusedError("bad_version", f"v {said}; this is version {VERSION} of the protocol")
    if fields.get("exercise") is None:
        fields["exercise"] = DEFAULT_EXERCISE
    return fields


def peek(body: bytes) -> tuple[str, str | None]:
    """A body's exercise and id, as far as they can be made out, without the cost of building the rest."""
    found: dict[str, str] = {}
    reader = msgpack.Unpacker(max_buffer_size=len(body) + 1, max_array_len=0, max_map_len=0)
    reader.feed(body)
    try:
        for _ in range(min(reader.read_map_header(), MAX_FIELDS)):
            key = reader.unpack()
            if key not in ("exercise", "id"):
                reader.skip()
            elif isinstance(value := reader.unpack(), str) and 0 < len(value) <= MAX_NAME:
                found[key] = value
    except (ValueError, msgpack.OutOfData):
        pass
    return found.get("exercise", DEFAULT_EXERCISE), found.get("id")


def validate(topic: str, fields: Fields) -> Message:
    """The topic's message, checked."""
    if topic not in TOPICS:
        raise RefusedError("unknown_topic", f"unknown topic {topic[:40]!r}")
    try:
        return TOPICS[topic].message.model_validate(fields)
    except ValidationError as error:
        raise RefusedError("bad_field", f"{topic}: {explain(error)[:500]}") from None


def encode(topic: str, **fields: Any) -> list[bytes]:
    """The two frames of a message."""
    return [topic.encode(), pack(fields)]


def check_frames(frames: Sequence[bytes]) -> None:
    if len(frames) != 2:
        raise RefusedError("bad_message", f"a message is two frames, the topic and the body, not {len(frames)}")


def decode(frames: Sequence[bytes]) -> tuple[str, Fields]:
    """The topic and the unchecked fields of a message's frames."""
    check_frames(frames)
    return frames[0].decode(errors="replace"), unpack(frames[1])
