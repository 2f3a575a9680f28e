"""What a pilot refuses, and what a pilot wants confirmed."""

import math
from collections.abc import Sequence

from agent.phraseology.words import Words
from agent.pilot.crew import Crew
from agent.pilot.instruments import counted, mach_words
from bridge.aviation.commands import Command
from bridge.aviation.levels import METRIC_FEET, Terms
from bridge.aviation.performance import UNLISTED, cleared_kt, mach_of, performance_of
from bridge.aviation.units import METRES_PER_FOOT, NM_PER_KM
from bridge.messages.controls import EmergencyKind

# The reported altitude may be stale or on another datum, so a smaller contradiction is let pass.
CONTRADICTION_FT = 600
# Lower down, approach charts publish altitudes that are not on the table.
TABLE_FROM_M = 2000
LOWEST_HEIGHT_FT = 900
BREATHABLE_FT = 10_000
_HIGHEST_FT: dict[EmergencyKind, int] = {"engine_failure": 15_000, "depressurisation": BREATHABLE_FT}
# The rest of what is done on the ground, such as taxiing, can be given before landing.
_NOT_IN_THE_AIR = frozenset({"takeoff", "line_up", "hold_position", "cancel_takeoff", "pushback", "start_up"})
_NOT_ON_THE_GROUND = frozenset({"approach", "intercept", "land", "touch_and_go", "low_approach", "go_around"})


def refusal(command: Command, crew: Crew, others: Sequence[Command] = ()) -> Words | None:
    """Why the aircraft cannot do it, if it cannot. `others` are the items of the same transmission."""
    performance = performance_of(crew.aircraft.type)
    emergencies = crew.flight.emergencies
    changes_level = command.channel in ("level", "rate") or (command.action == "procedure" and command.direction)
    if "tcas" in emergencies and (changes_level or command.action in ("level_limit", "go_around")):
        return crew.says("tcas.limit")
    if "engine_failure" in emergencies and command.action in ("takeoff", "line_up", "touch_and_go"):
        return crew.says("engine_failure.limit")
    if "low_fuel" in emergencies and command.action in ("hold", "hold_here", "orbit"):
        return crew.says("low_fuel.limit")
    if command.action == "procedure" and command.direction == "climb" and (limits := _HIGHEST_FT.keys() & emergencies):
        return crew.says(f"{min(limits)}.limit")
    if not command.when and command.action in _NOT_IN_THE_AIR and crew.airborne:
        return crew.says("in_the_air")
    if not command.when and command.action in _NOT_ON_THE_GROUND and crew.on_ground:
        return None if any(item.action == "takeoff" for item in others) else crew.says("on_the_ground")
    if command.bound == "at_most" and command.action != "speed":
        return None
    if command.channel == "level" and command.feet is not None:
        if command.feet > performance.ceiling_ft:
            return crew.says("ceiling", _ceiling(performance.ceiling_ft, command, crew))
        for kind, highest_ft in _HIGHEST_FT.items():
            if kind in emergencies and command.feet > _no_higher_ft(kind, highest_ft, crew):
                return crew.says(f"{kind}.limit")
    if command.action == "vertical_rate" and command.number > (fpm := performance.max_rate_fpm):
        unit, most = ("m_s", fpm * METRES_PER_FOOT // 60) if command.m_s else ("fpm", fpm)
        return crew.says("maximum", crew.says(unit, counted(most, crew)))
    if command.action == "speed":
        levels = [item.feet for item in (*others, crew.cleared_level) if item and item.action == "level"]
        return _speed_refusal(command, crew, [ft for ft in (crew.aircraft.altitude_ft, *levels) if ft is not None])
    return None


def _no_higher_ft(emergency: str, highest_ft: float, crew: Crew) -> float:
    """With an engine out it can stay where it is. With no cabin pressure it must go down, as terrain allows."""
    if emergency == "engine_failure":
        held = crew.cleared_level
        stops_at_ft = held.feet if held and held.feet and not held.when and crew.rate_fpm >= 0 else 0
        return max(highest_ft, (crew.aircraft.altitude_ft or 0) + CONTRADICTION_FT, stops_at_ft)
    return max(highest_ft, (crew.minimum_ft or 0) + 1000, (crew.aircraft.altitude_ft or 0) - CONTRADICTION_FT)


def _ceiling(ceiling_ft: int, asked: Command, crew: Crew) -> Words:
    """The highest level that could be given."""
    metric_ft = max(feet for feet in METRIC_FEET.values() if feet <= ceiling_ft)
    return crew.altitude(metric_ft if asked.unit == "m" else ceiling_ft // 1000 * 1000, Terms.of(asked))


def _speed_refusal(command: Command, crew: Crew, levels_ft: list[float]) -> Words | None:
    """A speed is refused only if it can be flown neither here nor at a level that the aircraft is going to."""
    performance = performance_of(crew.aircraft.type)
    if command.unit == "mach" and command.number > performance.max_mach and command.bound != "at_most":
        return crew.says("maximum", mach_words(performance.max_mach, crew))
    if command.unit == "mach" and not levels_ft:
        return None
    reasons = []
    for level_ft in levels_ft or [0]:
        slowest, fastest_kt = performance.speeds_kt(0 if performance is UNLISTED else level_ft)
        knots = cleared_kt(command, level_ft)
        if knots > fastest_kt + 1 and command.bound != "at_most":
            reasons.append(crew.says("maximum", _speed(fastest_kt // 5 * 5, level_ft, command, crew)))
        elif knots < slowest - 1 and command.bound != "at_least":
            reasons.append(crew.says("minimum", _speed(math.ceil(slowest / 5) * 5, level_ft, command, crew)))
        else:
            return None
    return reasons[0]


def _speed(knots: float, level_ft: float, asked: Command, crew: Crew) -> Words:
    """In the unit that the controller used."""
    if asked.unit == "mach":
        return mach_words(mach_of(knots, level_ft), crew)
    if asked.unit == "kmh":
        return crew.says("kmh", counted(round(knots / NM_PER_KM, -1), crew))
    return crew.says("knots", crew.figure(knots))


def contradicts_altitude(command: Command, crew: Crew) -> bool:
    """ "Descend" to a level above, or "climb" to one below."""
    now_ft = crew.aircraft.altitude_ft
    if command.action != "level" or command.feet is None or now_ft is None or command.when:
        return False
    sign = {"climb": -1, "descend": 1}.get(command.direction or "", 0)
    return sign * (command.feet - now_ft) > CONTRADICTION_FT


def fixes_named(command: Command) -> set[str]:
    events = [event.value for event in (command.when, command.until) if event and event.event == "fix"]
    own = [command.value] if command.traits.value == "fix" else [command.fix]
    listed = command.value if command.traits.value == "fixes" and isinstance(command.value, list) else []
    return {name for name in (*own, *listed, *events) if isinstance(name, str)}


def strange_fixes(command: Command, not_listed: set[str], crew: Crew) -> list[str]:
    """Those that it names which are neither among the aircraft's nor on the chart."""
    aircraft, charted = crew.aircraft, crew.chart.fixes
    if not (charted or not_listed):
        return []
    named = {name for name in fixes_named(command) if name not in crew.chart.airways and name not in crew.chart.stars}
    own = {*(aircraft.fixes or ()), *(aircraft.route or ()), *(aircraft.fix_names or {}).values()} if named else ()
    return sorted(fix for fix in named if fix not in charted and (fix in not_listed or (charted and fix not in own)))


def doubt(command: Command, crew: Crew, others: Sequence[Command] = ()) -> Words | None:
    """Why the clearance looks like a slip, if it does."""
    if contradicts_altitude(command, crew):
        return crew.says("we_are_at", crew.altitude(crew.aircraft.altitude_ft or 0, Terms.of(command)))
    if command.action != "level" or command.feet is None:
        return None
    if command.unit == "m" and command.number >= TABLE_FROM_M and command.number not in METRIC_FEET:
        return crew.says("off_table")
    if crew.ground_ft is not None and command.feet < crew.ground_ft + LOWEST_HEIGHT_FT:
        return crew.says("below_ground")
    approaching = any(item and item.action == "approach" for item in (*others, crew.flight.in_force("approach")))
    descends = command.feet < (crew.aircraft.altitude_ft or 0) and not approaching
    minimum_ft = crew.minimum_ft if descends else None
    if minimum_ft and command.feet < minimum_ft - 100:
        return crew.says("below_minimum", crew.altitude(minimum_ft, Terms.of(command)))
    return None
