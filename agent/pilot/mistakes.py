"""Deliberate readback errors, for the trainee to catch."""

import math
import random
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz.distance import OSA

from agent.pilot.crew import Crew
from agent.pilot.decision import Decision
from agent.pilot.judgement import doubt, refusal
from agent.pilot.memory import DIALOGUE_S, Flight, Memory, Mistake
from agent.pilot.outcome import Outcome
from bridge.aviation.clearances import InForce, same_clearance, standing, supersedes
from bridge.aviation.commands import Command, Value
from bridge.aviation.levels import METRIC_FEET, feet_of
from bridge.messages.controls import ErrorKind
from bridge.messages.notes import ErrorClosed, ErrorInjected


class Slip(NamedTuple):
    kind: ErrorKind
    crew: Crew  # who answers
    commands: list[Command]  # what is read back
    channels: list[str]  # that are now wrong


class Settled(NamedTuple):
    """What a transmission does to the errors that are open."""

    notes: list[ErrorClosed]
    taken: list[tuple[Crew, list[str]]]  # who has now heard that it took another's clearance, and on which channels
    callsigns: list[str]  # whose labels may now be out of date

    @property
    def caught(self) -> bool:
        return any(note["event"] == "error_corrected" for note in self.notes)


def slip(commands: list[Command], crew: Crew) -> Slip | None:
    """The error to make in this readback, if one is due and the readback allows it."""
    memory, settings = crew.memory, crew.setup.settings
    if not (memory.next_error or settings.error_rate) or commands != standing(commands):
        return None
    dice = settings.chance("error", memory.answers)
    kinds = dice.sample(settings.errors, len(settings.errors)) if dice.random() < settings.error_rate else []
    for kind in filter(None, (memory.next_error, *kinds)):
        if kind == "similar_callsign":
            made = _similar_callsign(commands, crew)
        else:
            made = (_wrong_digit if kind == "wrong_digit" else _missing_item)(commands, crew, dice)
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


def _wrong_digit(commands: list[Command], crew: Crew, dice: random.Random) -> Slip | None:
    for at, command in dice.sample(list(enumerate(commands)), len(commands)):
        near = [command.changed(value=value) for value in _near_values(command)]
        if command.action == "level":
            near = [level.changed(feet=feet_of(level.number, level.unit)) for level in near]
        if credible := [wrong for wrong in near if _credible([wrong], crew)]:
            flown = [*commands[:at], dice.choice(credible), *commands[at + 1 :]]
            return Slip("wrong_digit", crew, flown, [command.channel])
    return None


def _missing_item(commands: list[Command], crew: Crew, dice: random.Random) -> Slip | None:
    chained = any(command.follows for command in commands)
    essential = [at for at, command in enumerate(commands) if command.traits.misread]
    if len(commands) < 2 or chained or not essential:
        return None
    at = dice.choice(essential)
    return Slip("missing_item", crew, commands[:at] + commands[at + 1 :], [commands[at].channel])


def _similar_callsign(commands: list[Command], crew: Crew) -> Slip | None:
    if not commands or any(not command.traits.misread for command in commands):
        return None
    callsign, memory = crew.callsign, crew.memory
    for aircraft in memory.traffic or ():
        one_slip = OSA.distance(aircraft.callsign, callsign, score_cutoff=1) == 1
        if one_slip or (aircraft.callsign != callsign and aircraft.callsign[3:] == callsign[3:] != ""):
            other = replace(crew, flight=memory.flight(aircraft))
            free = not other.flight.mistakes and not other.flight.emergencies
            if free and other.flight.hears(crew.flight.frequency) and _credible(commands, other):
                return Slip("similar_callsign", other, commands, sorted({command.channel for command in commands}))
    return None


def _credible(commands: list[Command], crew: Crew) -> bool:
    return not any(refusal(item, crew, commands) or doubt(item, crew, commands) for item in commands)


def commit(made: Slip, addressed: Crew, cleared: list[Command]) -> ErrorInjected:
    """Keep the error until it is caught or missed, and tell the instructor."""
    memory, callsign, kind = addressed.memory, made.crew.callsign, made.kind
    memory.errors += 1
    if memory.next_error == kind:
        memory.next_error = None
    made.crew.flight.mistakes.append(Mistake(memory.errors, kind, made.channels, memory.time, addressed.callsign))
    what = kind.replace("_", " ") + (f", taking {addressed.callsign}'s clearance" if made.crew is not addressed else "")
    return ErrorInjected(
        event="error_injected",
        time=memory.time,
        message=f"{callsign} made a deliberate error: {what} ({', '.join(made.channels)})",
        error_id=memory.errors,
        error=kind,
        callsign=callsign,
        addressed=addressed.callsign,
        cleared=[command.model_dump() for command in cleared],
        flown=[command.model_dump() for command in made.commands],
    )


def settle(decision: Decision, crew: Crew) -> Settled:
    """Close the errors that the accepted commands replace. To restate or correct the clearance is to catch one."""
    flight, memory, commands = crew.flight, crew.memory, standing(decision.accepted)
    settled = Settled([], [], [])

    def restates(channels: list[str]) -> bool:
        return any(same_clearance(flight.told.get(each.channel), each) for each in commands if each.channel in channels)

    def replaced(channel: str) -> bool:
        held = flight.in_force(channel) or flight.told.get(channel)
        return channel in decision.withdrawn + decision.forgotten or any(
            held and supersedes(command, held) for command in commands
        )

    for mistake in list(flight.mistakes):
        if gone := [channel for channel in mistake.channels if replaced(channel)]:
            taken = mistake.kind == "similar_callsign"
            caught = (decision.corrects and _is_latest(mistake, crew)) or (not taken and restates(gone))
            if caught or not _lives_on(flight, mistake, gone):
                settled.notes.append(_close(flight, mistake, memory, caught=caught))
                settled.callsigns.extend(_concerned(flight, mistake))
    for other in memory.flights.values() if memory.errors else ():
        for mistake in [each for each in other.mistakes if other is not flight and each.addressed == crew.callsign]:
            if restates(mistake.channels):
                settled.notes.append(_close(other, mistake, memory, caught=True))
                settled.callsigns.extend(_concerned(other, mistake))
                settled.taken.append((replace(crew, flight=other), mistake.channels))
            elif all(map(replaced, mistake.channels)):  # there is nothing left to restate
                other.mistakes[other.mistakes.index(mistake)] = replace(mistake, addressed=None)
                settled.callsigns.append(crew.callsign)
    return settled


def _is_latest(mistake: Mistake, crew: Crew) -> bool:
    """Whether a correction can be about it."""
    return mistake.kind == "similar_callsign" or crew.memory.since(mistake.time) <= DIALOGUE_S


def _lives_on(flight: Flight, mistake: Mistake, gone: list[str]) -> bool:
    """Whether any of it is still flown, to which it is then cut down."""
    if left := [channel for channel in mistake.channels if channel not in gone]:
        flight.mistakes[flight.mistakes.index(mistake)] = replace(mistake, channels=left)
    return bool(left)


def overtaken(flight: Flight, before: InForce | None, memory: Memory, outcome: Outcome) -> None:
    """Close the errors that the flight has itself replaced since `before`; with None, all that it leaves with."""

    def changed(channel: str) -> bool:
        return before is None or not same_clearance(before.get(channel), flight.in_force(channel))

    for mistake in list(flight.mistakes):
        if (gone := list(filter(changed, mistake.channels))) and not _lives_on(flight, mistake, gone):
            outcome.notes.append(_close(flight, mistake, memory, caught=False))
            reveal(_concerned(flight, mistake), memory, outcome)


def _concerned(flight: Flight, mistake: Mistake) -> list[str]:
    return [flight.aircraft.callsign, *filter(None, [mistake.addressed])]


def reveal(callsigns: Iterable[str], memory: Memory, outcome: Outcome) -> None:
    """The scope shows what the controller said only while an error is open. After that it shows what is flown."""
    for flight in filter(None, map(memory.flights.get, callsigns)):
        taken = (each for other in memory.flights.values() for each in other.mistakes)
        if not flight.mistakes and all(each.addressed != flight.aircraft.callsign for each in taken):
            flight.told = flight.clearances
            outcome.label(flight)


def _close(flight: Flight, mistake: Mistake, memory: Memory, *, caught: bool) -> ErrorClosed:
    flight.mistakes.remove(mistake)
    callsign = flight.aircraft.callsign
    return ErrorClosed(
        event="error_corrected" if caught else "error_missed",
        time=memory.time,
        message=f"{callsign}'s error was {'corrected' if caught else 'never caught'}",
        error_id=mistake.error_id,
        error=mistake.kind,
        callsign=callsign,
        after_s=None if mistake.time is None else round(memory.since(mistake.time), 1),
    )
