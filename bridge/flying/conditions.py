"""Conditions on commands, as tests of an aircraft's state."""

import math
from collections.abc import Callable

from bridge.aviation.commands import Command, Condition
from bridge.aviation.geometry import distance_nm
from bridge.aviation.units import NM_PER_KM
from bridge.flying.autopilot import Autopilot

Test = Callable[[], bool]

READY_S = 20  # "when ready"
ABEAM_NM = 10


def watch(condition: Condition, autopilot: Autopilot, airborne: Test) -> Test | None:
    """A test that turns true at the event; None for an event that cannot be seen here."""
    nav, begun = autopilot.nav, autopilot.nav.time
    match condition.event:
        case "fix" if condition.value in nav.chart.fixes:
            return _passing(str(condition.value), autopilot)
        case "level" if (feet := condition.feet) is not None:
            side = 1 if autopilot.state.altitude_ft > feet else -1
            return lambda: side * (autopilot.state.altitude_ft - feet) < 50
        case "final" | "distance" if condition.event == "final" or autopilot.runway:
            miles = condition.number * (NM_PER_KM if condition.unit == "km" else 1) if condition.value else math.inf
            return lambda: autopilot.established and (autopilot.to_go_nm or 0) <= miles
        case "miles":
            start = autopilot.state.position
            return lambda: distance_nm(start, autopilot.state.position) >= condition.number
        case "minutes":
            return lambda: nav.time - begun >= 60 * condition.number
        case "time" if (clock := str(condition.value)).isdigit():
            return _clock(clock, autopilot)
        case "airborne":
            return airborne
        case "established":
            return lambda: autopilot.established
        case "ready":
            return lambda: nav.time - begun >= READY_S
    return None


def _passing(fix: str, autopilot: Autopilot) -> Test:
    """Over or abeam the fix: it was getting nearer, and no longer is."""
    last_nm, closing = autopilot.nav.distance_to(fix), False

    def passed() -> bool:
        nonlocal last_nm, closing
        miles = autopilot.nav.distance_to(fix)
        opening = closing and last_nm < miles and last_nm < ABEAM_NM
        closing, last_nm = miles < last_nm or (closing and miles == last_nm), miles
        return opening or miles < 0.5

    return passed


def _clock(clock: str, autopilot: Autopilot) -> Test:
    """The simulator's clock starts at midnight. Two digits are the minutes past the hour."""
    hours, minutes = divmod(int(clock), 100)
    period_s, now = 86_400 if len(clock) > 2 else 3600, autopilot.nav.time
    wait_s = (3600 * hours + 60 * minutes - now + 60) % period_s - 60
    return lambda: autopilot.nav.time >= now + wait_s


def level_reached(autopilot: Autopilot) -> Test:
    return lambda: abs((autopilot.level_ft or autopilot.state.altitude_ft) - autopilot.state.altitude_ft) < 100


def completion(command: Command, autopilot: Autopilot) -> Test:
    """A test that turns true when a command that has just begun is complete."""
    if command.traits.value == "fix" and command.value in autopilot.nav.chart.fixes:
        return _passing(str(command.value), autopilot)
    match command.channel:
        case "level" | "rate":
            return level_reached(autopilot)
        case "lateral":
            return lambda: autopilot.manoeuvre is None
        case "speed":
            return lambda: abs((autopilot.target_kt() or 0) - autopilot.state.airspeed_kt) < 3
        case "approach":
            return lambda: autopilot.established
    return lambda: True
