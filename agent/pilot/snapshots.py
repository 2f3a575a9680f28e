"""A pilot's settings and memory as plain data, which a recording keeps."""

from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from itertools import groupby
from typing import Any

from pydantic import TypeAdapter, ValidationError

from agent.pilot.memory import Clearance, Flight, Memory
from agent.pilot.setup import Setup
from bridge.aviation.commands import Command
from bridge.errors import PilotseatError, explain

VERSION = 2


@cache
def _adapter() -> TypeAdapter[tuple[Setup, Memory]]:
    return TypeAdapter(tuple[Setup, Memory])


def dump(setup: Setup, memory: Memory) -> dict[str, Any]:
    plain_setup, plain_memory = _adapter().dump_python((setup, memory), mode="json")
    return {"version": VERSION, "setup": plain_setup, "memory": plain_memory}


def load(snapshot: Mapping[str, Any]) -> tuple[Setup, Memory]:
    if (version := snapshot.get("version")) not in range(1, VERSION + 1):
        raise PilotseatError(f"a pilot snapshot of version {version}; this pilotseat reads up to {VERSION}")
    try:
        if version == 1:
            return _from_version_1(snapshot)
        return _adapter().validate_python((snapshot.get("setup"), snapshot.get("memory")))
    except ValidationError as error:
        raise PilotseatError(f"pilot snapshot: {explain(error)}") from None


def _from_version_1(snapshot: Mapping[str, Any]) -> tuple[Setup, Memory]:
    stored = deepcopy(snapshot["memory"])
    for fields in stored["flights"].values():
        _rename(fields)
    setup, memory = _adapter().validate_python((snapshot.get("setup"), stored))
    for flight in memory.flights.values():
        _rechannel(flight)
    return setup, memory


def _rename(flight: dict[str, Any]) -> None:
    """Version 1 has one error, one emergency, and the rest in the last transmission."""
    if mistake := flight.pop("mistake"):
        flight["mistakes"] = [mistake]
    if emergency := flight.pop("emergency"):
        flight["emergencies"] = {emergency: None}
    if flight["handoff"]:
        flight["left"] = flight["handoff"]["left"]
    if exchange := flight["exchange"]:
        undone = {Command.model_validate(each).channel: each for each in exchange["undo"]}
        exchange["given"] = [Command.model_validate(each).channel for each in exchange["reply"]["commands"]]
        flight["undo"] = [
            {"channel": name, "commands": [undone[name]] if name in undone else [], "time": exchange["time"]}
            for name in exchange["given"]
        ]
        if exchange["unprompted"] and exchange["awaiting"]:
            words = [exchange["reply"][form].replace("，", ",").rpartition(",")[0] for form in ("text", "spoken")]
            flight["request"] = {"commands": exchange["awaiting"], "words": words, "time": exchange["time"]}
            exchange.update(awaiting=[], about_request=True)


def _rechannel(flight: Flight) -> None:
    """Version 1 has other channels, and keeps clearances that later ones ended."""
    latest = flight.exchange.reply.commands if flight.exchange else []

    def age(clearance: Clearance) -> tuple[float, bool]:
        return clearance.time or 0, clearance.command in latest

    stored, flight.cleared = sorted(flight.cleared.values(), key=age), {}
    for (time, _), together in groupby(stored, key=age):
        flight.cleared = flight.with_commands([clearance.command for clearance in together], time)
    ended = {clearance.command.channel for clearance in stored} - flight.cleared.keys()
    flight.told = {command.channel: command for command in flight.told.values() if command.channel not in ended}
