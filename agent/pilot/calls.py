"""What pilots say unasked: check-ins, reports, requests and emergencies."""

from typing import NamedTuple

from agent.phraseology.numbers import speak
from agent.phraseology.phrases import say, say_value
from agent.phraseology.words import Language, Words
from agent.pilot.judgement import refusal
from agent.pilot.memory import Clearance, Flight, Memory
from agent.pilot.questions import cleared_level, usual_terms, vertical_state
from agent.pilot.setup import Setup
from agent.pilot.wording import phrase
from bridge.aviation.chart import Chart
from bridge.aviation.commands import Command
from bridge.aviation.geometry import along_and_right, distance_nm, turn_to
from bridge.aviation.levels import METRIC_FEET, level_at, nearest_metric
from bridge.aviation.separation import AIRBORNE_KT, LEVEL_FPM
from bridge.messages.controls import EmergencyKind, RequestKind

CHECK_IN_S = (4, 12)  # after appearing or being handed off
UNSEEN_EVENT_S = 30  # being ready, vacating and seeing the field do not show in the traffic
FINAL_NM = 6
BREATHABLE_FT = 10_000


class Speech(NamedTuple):
    parts: list[Words]
    flown: tuple[Command, ...] = ()
    requested: tuple[Command, ...] = ()


def _on_ground(flight: Flight) -> bool:
    return flight.aircraft.groundspeed_kt is not None and flight.aircraft.groundspeed_kt < AIRBORNE_KT


def check_in(flight: Flight, chart: Chart | None, language: Language) -> Speech:
    state = phrase("on the ground", language) if _on_ground(flight) else vertical_state(flight, chart, language)
    return Speech([phrase("greeting", language), *([state] if state else [])])


def emergency(kind: EmergencyKind, flight: Flight, chart: Chart | None, language: Language) -> Speech:
    flown = [] if kind == "medical" else [Command(action="squawk", value="7700")]
    if kind == "depressurisation" and (flight.aircraft.altitude_ft or 99_000) > BREATHABLE_FT:
        level = level_at(BREATHABLE_FT, usual_terms(flight, chart, language))
        flown = [level.changed(direction="descend"), Command(action="expedite"), *flown]
    said = [say(command, language) for command in flown]
    return Speech([phrase(kind, language), *said, phrase("priority", language)], flown=tuple(flown))


def request(kind: RequestKind, flight: Flight, chart: Chart | None, language: Language) -> Speech | None:
    """None where the aircraft has nothing of the kind to ask for."""
    wanted = _shortcut(flight, chart) if kind == "direct" else _next_level(kind, flight, chart, language)
    if wanted is None or refusal(wanted, flight, (), language):
        return None
    return Speech([phrase("request", language, say(wanted, language))], requested=(wanted,))


def _next_level(direction: str, flight: Flight, chart: Chart | None, language: Language) -> Command | None:
    """The next level for the same direction of flight."""
    now_ft, sign = flight.aircraft.altitude_ft, 1 if direction == "climb" else -1
    if now_ft is None or not 3000 <= now_ft + sign * 2000 <= 45_000 or now_ft < 2000:
        return None
    terms = usual_terms(flight, chart, language)
    feet = round(now_ft, -3) + sign * 2000
    if terms.metric:
        feet = METRIC_FEET[nearest_metric(now_ft + sign * 2000)]
    return level_at(feet, terms).changed(direction=direction)


def _shortcut(flight: Flight, chart: Chart | None) -> Command | None:
    """The farthest fix that lies ahead; with no chart, the last of the aircraft's fixes."""
    aircraft, lateral = flight.aircraft, flight.in_force("lateral")
    fixes = [fix for fix in aircraft.fixes or () if not lateral or fix != lateral.value]
    if chart and aircraft.lat is not None and aircraft.lon is not None and aircraft.track_deg is not None:
        here = aircraft.lat, aircraft.lon
        placed = [(along_and_right(here, aircraft.track_deg, chart.fixes[f]), f) for f in fixes if f in chart.fixes]
        fixes = [fix for (ahead, right), fix in sorted(placed) if ahead > max(10, 2 * abs(right))]
    return Command(action="direct", value=fixes[-1]) if fixes else None


def report(asked: Clearance, flight: Flight, memory: Memory, chart: Chart | None, language: Language) -> Speech | None:
    """The report, once what it is about has happened."""
    aircraft, event, level = flight.aircraft, asked.command.value, cleared_level(flight)
    words = None
    if event == "reaching":
        if level and level.feet and aircraft.altitude_ft is not None and abs(level.feet - aircraft.altitude_ft) <= 100:
            words = phrase("reaching", language, say_value(level, language))
    elif event == "passing":
        fix = chart.fixes.get(asked.command.fix or "") if chart else None
        if fix and aircraft.lat is not None and distance_nm((aircraft.lat, aircraft.lon or 0), fix) < 3:
            words = phrase("passing fix", language, speak(asked.command.fix or "", language))
    elif event in ("established", "final"):
        if _on_centreline(flight, chart, FINAL_NM if event == "final" else 30):
            words = phrase(str(event), language)
    elif event == "airborne":
        if (aircraft.vertical_rate_fpm or 0) > LEVEL_FPM:
            words = phrase("airborne", language)
    elif event in ("ready", "vacated", "in_sight"):
        rolling = event == "vacated" and (aircraft.groundspeed_kt or 0) > AIRBORNE_KT
        if memory.since(asked.time) >= UNSEEN_EVENT_S and not rolling:
            words = phrase(str(event), language)
    return Speech([words]) if words else None


def _on_centreline(flight: Flight, chart: Chart | None, within_nm: float) -> bool:
    aircraft, approach = flight.aircraft, flight.in_force("approach") or flight.in_force("land")
    if aircraft.track_deg is None:
        return False
    name = str(approach.value) if approach and approach.value else None
    if chart and chart.runways and aircraft.lat is not None and aircraft.lon is not None:
        here = aircraft.lat, aircraft.lon
        runways = [runway for each, runway in chart.runways.items() if name in (None, each)]
        return any(r.established(here, aircraft.track_deg) and r.final(here)[0] <= within_nm for r in runways)
    # With no chart, the runway's number is all there is to go by.
    return bool(name and name[:2].isdigit() and abs(turn_to(aircraft.track_deg, 10 * int(name[:2]))) < 12)


def due(flight: Flight, memory: Memory, setup: Setup, language: Language) -> Speech | None:
    """The routine call that the flight makes now, given a quiet frequency."""
    settings, now, callsign = setup.settings, memory.time or 0, flight.aircraft.callsign
    if flight.check_in_s is not None and now >= flight.check_in_s:
        flight.check_in_s = None
        return check_in(flight, setup.chart, language)
    for asked in flight.reports if settings.reports else ():
        if speech := report(asked, flight, memory, setup.chart, language):
            flight.reports.remove(asked)
            return speech
    if not settings.requests_per_hour or (flight.request_s is not None and now < flight.request_s):
        return None
    dice, waited = settings.chance("request", callsign, flight.request_s), flight.request_s is not None
    flight.request_s = now + dice.expovariate(settings.requests_per_hour / 3600)
    busy = flight.emergency or flight.in_force("approach") or abs(flight.aircraft.vertical_rate_fpm or 0) > LEVEL_FPM
    kinds: list[RequestKind] = ["climb", "descend", "direct"]
    busy = busy or _on_ground(flight)
    wishes = (request(kind, flight, setup.chart, language) for kind in dice.sample(kinds, len(kinds)))
    return next(filter(None, wishes), None) if waited and not busy else None
