"""Conditions on commands, as tests of an aircraft's state."""

import math
from collections.abc import Callable, Mapping

from bridge.aviation.commands import Command, Condition
from bridge.aviation.units import NM_PER_KM
from bridge.flying.autopilot import Autopilot
from bridge.flying.marks import Mark, clock_s

Test = Callable[[], bool]
Senses = Mapping[str, Callable[[], Test | None]]  # for the events that only the cockpit can tell

READY_S = 20  # "when ready"


def watch(condition: Condition, autopilot: Autopilot, senses: Senses) -> Test | None:
    """A test that turns true at the event; None for an event that cannot be seen here."""
    nav, begun = autopilot.nav, autopilot.nav.time
    match condition.event:
        case "fix" if condition.value in nav.chart.fixes:
            return Mark(nav, str(condition.value)).passed
        case "level" if (feet := condition.feet) is not None:
            side = 1 if autopilot.state.altitude_ft > feet else -1
            return lambda: side * (autopilot.state.altitude_ft - feet) < 50
        case "final" | "distance" if condition.event == "final" or autopilot.runway:
            miles = condition.number * (NM_PER_KM if condition.unit == "km" else 1) if condition.value else math.inf
            return lambda: autopilot.established and (autopilot.to_go_nm or 0) <= miles
        case "miles":
            start_nm = nav.flown_nm
            return lambda: nav.flown_nm - start_nm >= condition.number
        case "minutes":
            return lambda: nav.time - begun >= 60 * condition.number
        case "time" if (clock := str(condition.value)).isdigit():
            at_s = clock_s(clock, begun)
            return lambda: nav.time >= at_s
        case "established":
            return lambda: autopilot.established or (autopilot.runway is None and nav.settled and nav.time > begun)
        case "ready":
            return lambda: nav.time - begun >= READY_S
        case "transition" | "missed_approach":  # the speeds keep the first, and the agenda the second
            return lambda: True
    return senses[condition.event]() if condition.event in senses else None


def completion(command: Command, autopilot: Autopilot, senses: Senses) -> Test | None:
    """A test that turns true when a command that has just begun is complete; None if it is so at once."""
    nav, vertical, begun = autopilot.nav, autopilot.vertical, autopilot.nav.time
    if command.traits.value == "fix" and command.value in nav.chart.fixes:
        return Mark(nav, str(command.value)).passed
    if command.action == "cross":
        return Mark.of(command, nav).passed
    if command.action == "route" and isinstance(command.value, list) and command.value[-1] in nav.chart.fixes:
        return Mark(nav, command.value[-1]).passed
    match command.channel:
        case "level" | "rate":
            return lambda: vertical.reached
        case "procedure" if command.direction:
            return lambda: vertical.reached
        case "lateral" if command.action != "resume_navigation":
            return lambda: nav.time > begun and (autopilot.manoeuvre is None or nav.settled)
        case "offset" if command.action == "deviation":
            return senses["weather"]()
        case "speed":
            return lambda: nav.time > begun and autopilot.at_speed
        case "approach" if command.action in ("approach", "intercept"):
            return lambda: autopilot.established
        case "takeoff" if command.action == "takeoff":
            return senses["airborne"]()
    return None
