"""How an emergency begins and ends. Its answers to questions are in wording.txt."""

import math

from agent.phraseology.phrases import say
from agent.pilot import facts, instruments
from agent.pilot.crew import Crew
from agent.pilot.judgement import BREATHABLE_FT
from agent.pilot.speech import Speech
from bridge.aviation.commands import Command
from bridge.aviation.levels import METRIC_FEET, level_at
from bridge.messages.controls import RADIO_FAILURES, EmergencyKind

SAFE_HEIGHT_FT = 3000  # after take-off, an engine failure stops the climb no lower
ADVISORY_S = 30
ADVISORY_FT = 700
ADVISORY_FPM = 1500


def declare(kind: EmergencyKind, crew: Crew) -> Speech:
    flight = crew.flight
    if not (flight.emergency or flight.radio):
        flight.resumed = [Command(action="squawk", value=facts.squawk(crew))]
    flight.check_in_s = None
    if kind in RADIO_FAILURES:
        flight.radio = kind
        return Speech("unheard", [], [Command(action="squawk", value="7600")])
    flight.request = None
    if kind == "tcas":
        return _advisory(crew)
    flight.emergency, flight.situation_s = kind, crew.memory.time
    flown = {"engine_failure": _engine_out, "depressurisation": _descent}.get(kind, lambda _: [])(crew)
    flown += [] if kind == "medical" else [Command(action="squawk", value="7700")]
    needs = [] if crew.on_ground else [crew.says("priority")]
    return Speech("distress", [crew.says("call"), *(say(each, crew.language) for each in flown), *needs], flown)


def _level_from(feet: float, crew: Crew) -> Command:
    """The lowest level that is not below these feet."""
    table = [each for each in METRIC_FEET.values() if each >= feet - instruments.AT_LEVEL_FT]
    rounded = math.ceil((feet - instruments.AT_LEVEL_FT) / 1000) * 1000
    return level_at(min(table) if table and crew.terms.metric else rounded, crew.terms)


def _heading_for_ft(crew: Crew) -> float | None:
    """Where its climb or descent will end. With none cleared, an aircraft that climbs might go on for ever."""
    if level := crew.cleared_level:
        return level.feet
    return math.inf if crew.rate_fpm > 0 else crew.aircraft.altitude_ft


def _engine_out(crew: Crew) -> list[Command]:
    now_ft, goal_ft = crew.aircraft.altitude_ft, _heading_for_ft(crew)
    if crew.on_ground:
        rolling = crew.flight.in_force("takeoff")
        return [Command(action="cancel_takeoff", type="stop")] if rolling and rolling.action == "takeoff" else []
    if now_ft is None:
        return [Command(action="level_off")] if goal_ft else []
    level = _level_from(max(now_ft, (crew.ground_ft or 0) + SAFE_HEIGHT_FT), crew)
    return [level] if (goal_ft or 0) > (level.feet or 0) else []


def _descent(crew: Crew) -> list[Command]:
    now_ft, goal_ft = crew.aircraft.altitude_ft, _heading_for_ft(crew)
    minimum_ft = crew.chart.minimum_ft(crew.position) if crew.position else None
    safe = _level_from(minimum_ft, crew) if minimum_ft and minimum_ft > BREATHABLE_FT else None
    level = safe or level_at(BREATHABLE_FT - 200 * crew.terms.metric, crew.terms)
    safe_ft, cleared = level.feet or 0, crew.cleared_level
    if crew.on_ground:
        return []
    if now_ft is not None and now_ft <= safe_ft + instruments.AT_LEVEL_FT:
        return [_level_from(now_ft, crew)] if (goal_ft or 0) > safe_ft else []
    if cleared and cleared.action == "level" and (cleared.feet or 0) < safe_ft:
        level = cleared.changed(when=None)
    return [level.changed(direction="descend"), Command(action="expedite")]


def _advisory(crew: Crew) -> Speech:
    """It climbs or descends away from the nearest traffic, whatever it was cleared to."""
    flight, now_ft, nearest = crew.flight, crew.aircraft.altitude_ft or 0, instruments.nearest_traffic(crew)
    climbs = nearest[1] <= 0 if nearest else crew.dice("advisory").random() < 0.5
    climbs = climbs or now_ft - (crew.ground_ft or 0) < SAFE_HEIGHT_FT
    cleared = crew.cleared_level or _level_from(now_ft, crew)
    flight.resumed = [cleared.changed(direction=None) if cleared.action == "level" else cleared]
    flight.emergency, flight.emergency_until_s = "tcas", (crew.memory.time or 0) + ADVISORY_S
    level = level_at(now_ft + (ADVISORY_FT if climbs else -ADVISORY_FT), crew.terms)
    flown = [level.changed(direction="climb" if climbs else "descend")]
    flown += [Command(action="vertical_rate", value=ADVISORY_FPM)]
    return Speech("distress", [crew.says("call"), *(say(each, crew.language) for each in flown)], flown)


def objection(kind: EmergencyKind, crew: Crew) -> str | None:
    """Why it cannot have this emergency now."""
    if kind == "tcas" and (crew.on_ground or crew.aircraft.altitude_ft is None):
        return "is not known to be in flight"
    if crew.flight.emergency and "tcas" in (kind, crew.flight.emergency):
        return f"already has an emergency ({crew.flight.emergency}); end that first"
    return None


def end(crew: Crew) -> Speech:
    """Every emergency that the flight has. It goes back to its squawk, or after an advisory to its level."""
    flight = crew.flight
    over = {None: None, "tcas": "tcas.over", "medical": "cancel_urgency"}.get(flight.emergency, "cancel_distress")
    said = [crew.says(key) for key in (flight.radio and "radio_back", over) if key]
    emergency_code = facts.squawk(crew) in ("7600", "7700")
    flown = [command for command in flight.resumed if command.action != "squawk" or emergency_code]
    flight.emergency = flight.radio = flight.emergency_until_s = None
    flight.resumed = []
    return Speech("report", [*said, *(say(command, crew.language) for command in flown)], flown)
