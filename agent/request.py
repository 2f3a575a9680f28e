"""One instruction on its own, answered by a pilot who remembers nothing."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, SerializerFunctionWrapHandler, ValidationError, model_serializer, model_validator

from agent.alternatives import hear
from agent.pilot import Pilot
from agent.readback.listener import Listener
from bridge.aviation.chart import Language
from bridge.aviation.replies import Reply
from bridge.errors import PilotseatError, explain
from bridge.messages import MAX_TEXT, TextSource
from bridge.messages.recognition import Recognition
from bridge.traffic import MAX_AIRCRAFT, Aircraft


class Request(Recognition):
    audio: Annotated[str, Field(min_length=1, max_length=4096)] | None = None  # a sound file, where there is no text
    language: Language | None = None  # of the sound
    text: Annotated[str, Field(max_length=MAX_TEXT)]
    traffic: Annotated[list[Aircraft], Field(max_length=MAX_AIRCRAFT, fail_fast=True)] | None = None
    source: TextSource | None = None

    @model_validator(mode="before")
    @classmethod
    def _text_or_audio(cls, fields: object) -> object:
        if isinstance(fields, dict) and fields.get("audio") is not None:
            return {**fields, "text": ""} if fields.get("text") is None else {**fields, "audio": None}
        return fields


class RequestReply(Reply):
    """The first aircraft's. `calls` are those of the others that were instructed, and is written only if it has any."""

    calls: list[Reply] = Field(default_factory=list)

    @model_serializer(mode="wrap")
    def _without_empty_calls(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in dump(self).items() if name != "calls" or value}


def parse_request(request: bytes | Mapping[str, Any]) -> Request:
    """From JSON or from a map."""
    try:
        return (
            Request.model_validate_json(request.decode())
            if isinstance(request, bytes)
            else Request.model_validate(request)
        )
    except UnicodeError:
        raise PilotseatError("it is not UTF-8, which requests must be") from None
    except ValidationError as error:
        raise PilotseatError(explain(error)) from None


def reply_to(request: Request, listener: Listener) -> RequestReply:
    pilot = Pilot(airlines=listener.airlines)
    if request.traffic is not None:
        pilot.see(0, request.traffic)
    (heard,) = hear(listener, [(pilot.transmission(request.text, source=request.source), request)])
    answer = pilot.answer(heard)
    return RequestReply(**dict(answer.reply), calls=[call.reply for call in answer.calls])
