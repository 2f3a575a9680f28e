"""One instruction on its own, answered by a pilot who remembers nothing."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from agent.pilot import Pilot
from agent.readback.listener import Listener
from bridge.aviation.replies import Reply
from bridge.errors import PilotseatError, explain
from bridge.messages import MAX_TEXT
from bridge.traffic import MAX_AIRCRAFT, Aircraft


class Request(BaseModel):
    text: Annotated[str, Field(max_length=MAX_TEXT)]
    traffic: Annotated[list[Aircraft], Field(max_length=MAX_AIRCRAFT, fail_fast=True)] | None = None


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


def reply_to(request: Request, listener: Listener) -> Reply:
    pilot = Pilot(airlines=listener.airlines)
    if request.traffic is not None:
        pilot.see(0, request.traffic)
    (heard,) = listener.hear([pilot.transmission(request.text)])
    return pilot.answer(heard).reply
