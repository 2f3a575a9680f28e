"""Deliberate readback errors, for the trainee to catch."""

import math
import random
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz.distance import OSA

from agent.pilot.judgement import contradicts_altitude, refusal
from agent.pilot.memory import Flight, Memory
from bridge.aviation.clearances import standing
from bridge.aviation.commands import Command, Value
from bridge.aviation.levels import METRIC_FEET, feet_of
from bridge.messages.controls import ErrorKind, PilotSettings
from bridge.messages.notes import ErrorCorrected, ErrorInjected


class Slip(NamedTuple):
    kind: ErrorKind
    flight: Flight  # who answers
    commands: list[Command]  # what is read back
    channels: list[str]  # that are now wrong


def slip(commands: list[Command], flight: Flight, memory: Memory, settings: PilotSettings) -> Slip | None:
    """The error to make in this readback, if one is due and the readback allows it."""
    if not (memory.next_error or settings.error_rate) or flight.mistake or commands != standing(commands):
        return None
    dice = settings.chance("error", memory.answers)
    if memory.next_error:
        kinds = [memory.next_error]
    else:
        kinds = dice.sample(settings.errors, len(settings.errors)) if dice.random() < settings.error_rate else []
    for kind in kinds:
        if kind == "similar_callsign":
            made = _similar_callsign(commands, flight, memory)
        else:
            made = (_wrong_digit if kind == "wrong_digit" else _missing_item)(commands, flight, dice)
        if made:
            return made
    return None


def _near_values(command: Command) -> Iterable[Value]:
    """Values that a pilot might take for this one, and that could really be given."""
    value, said = command.value if isinstance(command.value, int | float) else math.nan, str(command.value)
    match command.action, command.unit:
        case "level", "m":
            return [metres for metres in METRIC_FEET if 0 < abs(metres - value) <= 600]
        case "level", _:
            return [round(value + step) for step in (-1000, 1000) if value + step >= 2000]
        case "heading", _:
            return [round(value + step) for step in (-100, -20, -10, 10, 20, 100) if 1 <= value + step <= 360]
        case "speed", "mach":
            return [round(value + step, 2) for step in (-0.02, -0.01, 0.01)]
        case "speed", _:
            return [round(value + step) for step in (-20, -10, 10, 20)]
        case "qnh", _:
            return [round(value + step, 2) if value < 100 else round(value + 100 * step) for step in (-0.1, 0.1)]
        case "squawk", _:
            return [said[:at] + digit + said[at + 1 :] for at in (2, 3) for digit in "123456" if digit != said[at]]
        case "contact", _ if "." in said:
            at = said.index(".") + 1
            return [said[:at] + digit + said[at + 1 :] for digit in "12346789" if digit != said[at]]
    return []


def _wrong_digit(commands: list[Command], flight: Flight, dice: random.Random) -> Slip | None:
    for at, command in dice.sample(list(enumerate(commands)), len(commands)):
        near = [command.changed(value=value) for value in _near_values(command)]
        if command.action == "level":
            near = [level.changed(feet=feet_of(level.number, level.unit)) for level in near]
        if credible := [wrong for wrong in near if _credible([wrong], flight)]:
            flown = [*commands[:at], dice.choice(credible), *commands[at + 1 :]]
            return Slip("wrong_digit", flight, flown, [command.channel])
    return None


def _missing_item(commands: list[Command], flight: Flight, dice: random.Random) -> Slip | None:
    chained = any(command.follows for command in commands)
    essential = [at for at, command in enumerate(commands) if command.traits.misread]
    if len(commands) < 2 or chained or not essential:
        return None
    at = dice.choice(essential)
    return Slip("missing_item", flight, commands[:at] + commands[at + 1 :], [commands[at].channel])


def _similar_callsign(commands: list[Command], flight: Flight, memory: Memory) -> Slip | None:
    if not commands or any(not command.traits.misread for command in commands):
        return None
    callsign = flight.aircraft.callsign
    for aircraft in memory.traffic or ():
        one_slip = OSA.distance(aircraft.callsign, callsign, score_cutoff=1) == 1
        if one_slip or (aircraft.callsign != callsign and aircraft.callsign[3:] == callsign[3:] != ""):
            other = memory.flight(aircraft)
            if other.hears(flight.frequency) and not other.mistake and _credible(commands, other):
                return Slip("similar_callsign", other, commands, sorted({command.channel for command in commands}))
    return None


def _credible(commands: list[Command], flight: Flight) -> bool:
    return not any(refusal(item, flight, commands, "en") or contradicts_altitude(item, flight) for item in commands)


def injected(made: Slip, addressed: Flight, cleared: list[Command], memory: Memory) -> ErrorInjected:
    callsign, kind = made.flight.aircraft.callsign, made.kind
    return ErrorInjected(
        event="error_injected",
        time=memory.time,
        message=f"{callsign} made a deliberate error: {kind.replace('_', ' ')} ({', '.join(made.channels)})",
        error_id=memory.errors,
        error=kind,
        callsign=callsign,
        addressed=addressed.aircraft.callsign,
        cleared=[command.model_dump() for command in cleared],
        flown=[command.model_dump() for command in made.commands],
    )


def settle(flight: Flight, commands: list[Command], corrected: bool, memory: Memory) -> list[ErrorCorrected]:
    """Close the flight's error if `commands` replace it. It was caught if they restate or correct the clearance."""
    mistake = flight.mistake
    touching = [command for command in standing(commands) if mistake and command.channel in mistake.channels]
    if mistake is None or not touching:
        return []
    flight.mistake = None
    told = [flight.told.get(command.channel) for command in touching]
    restated = any(was and was.value == command.value for was, command in zip(told, touching, strict=True))
    # The aircraft that took another's clearance was never told anything, so whatever it is told now is the catch.
    if not (corrected or restated or (mistake.kind == "similar_callsign" and memory.since(mistake.time) < 60)):
        return []
    callsign = flight.aircraft.callsign
    after_s = None if mistake.time is None else round(memory.since(mistake.time), 1)
    message = f"{callsign}'s error was corrected"
    return [
        ErrorCorrected(
            event="error_corrected",
            time=memory.time,
            message=message,
            error_id=mistake.error_id,
            error=mistake.kind,
            callsign=callsign,
            after_s=after_s,
        )
    ]
