"""How an emergency begins and ends. Its answers to questions are in wording.txt."""

import math
from collections.abc import Collection
from typing import Literal

from agent.phraseology.phrases import say
from agent.pilot import facts, instruments
from agent.pilot.crew import Crew
from agent.pilot.judgement import BREATHABLE_FT
from agent.pilot.outcome import Outcome
from agent.pilot.speech import Speech
from bridge.aviation.commands import Command
from bridge.aviation.levels import METRIC_FEET, level_at
from bridge.messages.controls import RADIO_FAILURES, Emergency, EmergencyKind
from bridge.messages.notes import EmergencyNote, Notice

SAFE_HEIGHT_FT = 3000  # after take-off, an engine failure stops the climb no lower
BREATHABLE_M = 3000
ADVISORY_S = 30
ADVISORY_FT = 700
ADVISORY_FPM = 1500
_CODES = dict.fromkeys(("engine_failure", "depressurisation", "low_fuel"), "7700")
_CODES |= dict.fromkeys(RADIO_FAILURES, "7600")
ABSENT = "is not in the traffic"
_NOT_FLYING, _IN_ADVISORY = "is not known to be in flight", "is following a resolution advisory; end that first"
_CAUSES_ZH = {ABSENT: "不在当前航迹中", _NOT_FLYING: "不在空中", _IN_ADVISORY: "正在执行决断告警，请先结束该告警"}
_KINDS_ZH: dict[EmergencyKind, str] = {
    "engine_failure": "发动机失效",
    "depressurisation": "座舱失压",
    "medical": "机上病人特情",
    "low_fuel": "低油量",
    "radio_failure": "无线电失效",
    "transmitter_failure": "发射机失效",
    "tcas": "TCAS 决断告警",
}


def declare(emergency: Emergency, crew: Crew, outcome: Outcome) -> Speech:
    flight, kind, now = crew.flight, emergency.kind, crew.memory.now_s
    outcome.notes.append(_note("emergency", kind, crew))
    if facts.squawk(crew) not in _CODES.values():
        flight.usual_squawk = facts.squawk(crew)
    lasts_s = emergency.lasts_s or (ADVISORY_S if kind == "tcas" else None)
    flight.emergencies.pop(kind, None)
    flight.emergencies[kind], flight.check_in_s = lasts_s and now + lasts_s, None
    squawk = [Command(action="squawk", value=_code(crew))] if kind in _CODES else []
    if kind in RADIO_FAILURES:
        return Speech("unheard", [], squawk)
    flight.request = None
    facts.run_short(kind, crew)
    if kind == "tcas":
        return _advisory(crew)
    flown = {"engine_failure": _engine_out, "depressurisation": _descent}.get(kind, lambda _: [])(crew) + squawk
    needs = [] if crew.on_ground else [crew.says("priority")]
    return Speech("distress", [crew.says("call"), *(say(each, crew.language) for each in flown), *needs], flown)


def _note(event: Literal["emergency", "emergency_ended"], kind: EmergencyKind, crew: Crew) -> EmergencyNote:
    message = f"{crew.callsign}: {kind.replace('_', ' ')}{'' if event == 'emergency' else ' is over'}"
    return EmergencyNote(event=event, time=crew.memory.time, message=message, callsign=crew.callsign, kind=kind)


def _code(crew: Crew) -> str:
    """The squawk that its emergencies call for, distress first; with none, its own."""
    codes = [_CODES[kind] for kind in crew.flight.emergencies if kind in _CODES]
    return max(codes, default=crew.flight.usual_squawk or "2000")


def _level_from(feet: float, crew: Crew) -> Command:
    """The lowest level that is not below these feet."""
    table = [each for each in METRIC_FEET.values() if each >= feet - instruments.AT_LEVEL_FT]
    rounded = math.ceil((feet - instruments.AT_LEVEL_FT) / 1000) * 1000
    return level_at(min(table) if table and crew.terms.metric else rounded, crew.terms)


def _highest_goal_ft(crew: Crew) -> float | None:
    """The highest level that it is to go to. With none cleared, an aircraft that climbs might go on for ever."""
    now, coming = crew.flight.flying("level"), crew.cleared_level
    uncleared_ft = math.inf if crew.rate_fpm > 0 else crew.aircraft.altitude_ft
    levels = (now.feet if now and now.feet else uncleared_ft, coming.feet if coming else None)
    return max((feet for feet in levels if feet is not None), default=None)


def _engine_out(crew: Crew) -> list[Command]:
    now_ft, goal_ft = crew.aircraft.altitude_ft, _highest_goal_ft(crew)
    if crew.on_ground:
        rolling = crew.flight.in_force("takeoff")
        return [Command(action="cancel_takeoff", type="stop")] if rolling and rolling.action == "takeoff" else []
    if now_ft is None:
        return [Command(action="level_off")] if goal_ft else []
    level = _level_from(max(now_ft, (crew.ground_ft or 0) + SAFE_HEIGHT_FT), crew)
    return [level] if (goal_ft or 0) > (level.feet or 0) else []


def _descent(crew: Crew) -> list[Command]:
    if crew.on_ground:
        return []
    now_ft, goal_ft, minimum_ft = crew.aircraft.altitude_ft, _highest_goal_ft(crew), crew.minimum_ft
    if minimum_ft and minimum_ft > BREATHABLE_FT:
        level = _level_from(minimum_ft, crew)
    else:
        level = level_at(METRIC_FEET[BREATHABLE_M] if crew.terms.metric else BREATHABLE_FT, crew.terms)
    safe_ft, cleared = level.feet or 0, crew.cleared_level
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
    flying, coming = flight.flying("level"), crew.cleared_level
    restated = flying.changed(direction=None) if flying and flying.action in ("level", "block", "height") else None
    flight.resumed = [restated or level_at((flying.feet if flying else None) or now_ft, crew.terms)]
    flight.resumed += [coming] if coming and coming.when and not coming.follows else []
    level = level_at(now_ft + (ADVISORY_FT if climbs else -ADVISORY_FT), crew.terms)
    flown = [level.changed(direction="climb" if climbs else "descend")]
    flown += [Command(action="vertical_rate", value=ADVISORY_FPM)]
    return Speech("distress", [crew.says("call"), *(say(each, crew.language) for each in flown)], flown)


def objection(kind: EmergencyKind, crew: Crew) -> str | None:
    """Why it cannot have this emergency now."""
    if kind == "tcas" and (crew.on_ground or crew.aircraft.altitude_ft is None):
        return _NOT_FLYING
    if "tcas" in crew.flight.emergencies and kind in ("tcas", "engine_failure", "depressurisation"):
        return _IN_ADVISORY
    return None


def delayed(scripted: Emergency, cause: str, time: float) -> Notice:
    return Notice(
        event="notice",
        time=time,
        message=f"The scripted {scripted.kind.replace('_', ' ')} has to wait: {scripted.callsign} {cause}",
        message_zh=f"预设的{_KINDS_ZH[scripted.kind]}暂缓：{scripted.callsign} {_CAUSES_ZH[cause]}",
    )


def end(kinds: Collection[EmergencyKind], crew: Crew, outcome: Outcome) -> Speech:
    """It goes back to its squawk, and after an advisory to its level."""
    flight, flown = crew.flight, []
    outcome.notes += [_note("emergency_ended", kind, crew) for kind in kinds]
    flight.emergencies = {kind: until_s for kind, until_s in flight.emergencies.items() if kind not in kinds}
    if "tcas" in kinds:
        flown, flight.resumed = flight.resumed, []
    if facts.squawk(crew) in {_CODES.get(kind) for kind in kinds} - {_code(crew)}:
        flown.append(Command(action="squawk", value=_code(crew)))
    keys = [] if RADIO_FAILURES.isdisjoint(kinds) else ["radio_back"]
    if "tcas" in kinds:
        keys.append("tcas.over")
    if cancelled := set(kinds) - RADIO_FAILURES - {"tcas"}:
        goes_on = flight.emergencies.keys() - RADIO_FAILURES - {"tcas"}
        keys += ["partly_over" if goes_on else "cancel_urgency" if cancelled == {"medical"} else "cancel_distress"]
    return Speech("report", [*map(crew.says, keys), *(say(command, crew.language) for command in flown)], flown)
