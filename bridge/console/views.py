"""What a page is sent of each message: the fields named here and no others, live and in a replay alike."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic_core import to_json

from bridge.console.facts import MAY_GO_UNFLOWN
from bridge.messages import Fields

_RADAR = (
    "callsign",
    "telephony",
    "lat",
    "lon",
    "altitude_ft",
    "track_deg",
    "groundspeed_kt",
    "vertical_rate_fpm",
    "type",
    "frequency",
    "on_ground",
)
_RADIO = ("id", "seq", "time", "frequency", "instruction", "speaker", "kind", "callsign", "text", "spoken", "delay_s")
_WANT_AN_ANSWER = ("check_in", "request", "distress", "instructor")  # a trainee must not learn which


def _only(names: Iterable[str], fields: Mapping[str, Any]) -> Fields:
    return {name: value for name in names if (value := fields.get(name)) is not None}


def picture(time: float, aircraft: Iterable[Mapping[str, Any]]) -> Fields:
    return {"topic": "traffic", "time": time, "aircraft": [_only(_RADAR, one) for one in aircraft]}


def is_unflown(command: Fields) -> bool:
    """It was only repeated, though it asks something of the aircraft."""
    return command.get("flown") is False and command["action"] in MAY_GO_UNFLOWN


def transmission(fields: Mapping[str, Any]) -> Fields:
    """A reply or a call. What is flown with no word on the air is a note, and so for the instructor alone."""
    if fields.get("type") == "unheard":
        return {"topic": "instructor", "event": "unheard", **_only(("seq", "time", "callsign", "commands"), fields)}
    unflown = any(is_unflown(command) for command in fields.get("commands", ()))
    flags = {"unflown": unflown, "wants_answer": fields.get("type") in _WANT_AN_ANSWER}
    return {"topic": "radio", **_only(_RADIO, fields), **{name: True for name, is_so in flags.items() if is_so}}


def as_json(value: object) -> str:
    return to_json(value, inf_nan_mode="null").decode()
