"""What the voice process is asked. docs/voice-protocol.md describes it, with the answers."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pydantic import Field, ValidationError

from bridge import messages
from bridge.aviation.chart import Language
from bridge.errors import explain
from bridge.messages import Fields, Message, RefusedError
from bridge.messages.base import Label
from bridge.messages.controls import SpeechPace
from bridge.traffic import Name
from bridge.voice.settings import MAX_SPOKEN


class Request(Message):
    id: Label


class About(Request):
    """Which languages it speaks."""


class Sounded(Request):
    language: Language | None = None
    rate: Annotated[int, Field(strict=True)] | None = None  # of bare samples; a sound file has its own


class Hear(Sounded):
    """The words in a sound."""

    frequency: Name | None = None


class Transmit(Hear):
    """A sound, through the pilot, to the sound of the reply."""


class Speak(Request):
    spoken: Annotated[str, Field(min_length=1, max_length=MAX_SPOKEN)]
    callsign: Name = ""
    pace: SpeechPace | None = None


class Prompts(Request):
    """The instructions to read aloud in a check."""

    language: Language = "en"


class Check(Sounded):
    """Whether one of them, as read aloud, is understood."""

    number: Annotated[int, Field(ge=0, strict=True)]


REQUESTS = {kind.__name__.lower(): kind for kind in (About, Hear, Transmit, Speak, Prompts, Check)}


class Answer(NamedTuple):
    topic: str
    fields: Fields  # with the request's `id`, and `last` in its last answer
    sound: bytes = b""


def frames_of(topic: str, fields: Fields, sound: bytes = b"") -> list[bytes]:
    return [*messages.encode(topic, **fields), *[sound] * bool(sound)]


def read_request(frames: Sequence[bytes]) -> tuple[Request, bytes]:
    if len(frames) not in (2, 3):
        raise RefusedError("bad_message", "a request is a topic, a body and, where it has one, a sound")
    topic, fields = messages.decode(frames[:2])
    if topic not in REQUESTS:
        raise RefusedError("unknown_topic", f"unknown topic {topic[:40]!r}; voice takes {', '.join(REQUESTS)}")
    try:
        return REQUESTS[topic].model_validate(fields), b"".join(frames[2:])
    except ValidationError as error:
        raise RefusedError("bad_field", f"{topic}: {explain(error)[:500]}") from None
