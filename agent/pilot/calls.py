"""The routine calls that crews make unasked: check-ins, reports and requests."""

from agent.phraseology.phrases import say, say_value
from agent.phraseology.words import Words
from agent.pilot import handoffs, instruments, requests
from agent.pilot.crew import Crew
from agent.pilot.memory import Clearance
from agent.pilot.speech import Speech
from bridge.aviation.commands import Command
from bridge.aviation.geometry import distance_nm
from bridge.aviation.separation import AIRBORNE_KT

CHECK_IN_S = (4, 12)  # after appearing or being handed off
UNSEEN_EVENT_S = 30  # being ready, vacating and seeing the field do not show in the traffic
FINAL_NM = 6


def check_in(crew: Crew) -> Speech:
    if crew.on_ground:
        state = [crew.says("ready_to_depart")]
    else:
        state = [*filter(None, (instruments.level(crew), instruments.assigned_heading(crew)))]
    if crew.flight.emergency:
        return Speech("distress", [crew.says("call"), *state])
    atis = [say(Command(action="information", value=crew.chart.atis), crew.language)] if crew.chart.atis else []
    return Speech("check_in", [crew.says("greeting"), *state, *(atis if not crew.flight.left else [])])


def report(asked: Clearance, crew: Crew) -> Words | None:
    """The report, once what it is about has happened."""
    command, now_ft, level = asked.command, crew.aircraft.altitude_ft, crew.cleared_level
    match command.value:
        case "reaching" if level and level.feet and now_ft is not None:
            reached = abs(level.feet - now_ft) <= instruments.AT_LEVEL_FT
            return crew.says("report.reaching", say_value(level, crew.language)) if reached else None
        case "passing" if command.level and now_ft is not None:
            passed = (now_ft - command.level.feet) * crew.rate_fpm > 0 or abs(now_ft - command.level.feet) <= 100
            return instruments.level(crew) if passed else None
        case "passing" if command.fix and crew.position and (place := crew.chart.fixes.get(command.fix)):
            near = distance_nm(crew.position, place) < 3
            return crew.says("report.fix", instruments.fix_words(command.fix, crew)) if near else None
        case "established" | "final":
            happened = instruments.on_centreline(crew, FINAL_NM if command.value == "final" else 30)
        case "airborne":
            happened = crew.rate_fpm > 0
        case "ready" | "vacated" | "in_sight":
            rolling = command.value == "vacated" and (crew.aircraft.groundspeed_kt or 0) > AIRBORNE_KT
            happened = crew.memory.since(asked.time) >= UNSEEN_EVENT_S and not rolling
        case _:
            return None
    return crew.says(f"report.{command.value}") if happened else None


def due(crew: Crew) -> Speech | None:
    """The routine call that the flight makes now, given a quiet frequency."""
    flight, now = crew.flight, crew.memory.now_s
    if flight.back_s is not None:
        if now < flight.back_s:
            return None
        flight.back_s = flight.check_in_s = None
        return handoffs.back_again(crew)
    if flight.check_in_s is not None and now >= flight.check_in_s:
        flight.check_in_s = None
        return check_in(crew)
    for asked in flight.reports if crew.setup.settings.reports else ():
        if words := report(asked, crew):
            flight.reports.remove(asked)
            return Speech("report", [words])
    return _wish(crew)


def _wish(crew: Crew) -> Speech | None:
    flight, settings, now = crew.flight, crew.setup.settings, crew.memory.now_s
    if not settings.requests_per_hour or (flight.request_s is not None and now < flight.request_s):
        return None
    dice, waited = settings.chance("request", crew.callsign, flight.request_s), flight.request_s is not None
    flight.request_s = now + dice.expovariate(settings.requests_per_hour / 3600)
    busy = flight.emergency or flight.taken_over or flight.in_force("approach") or crew.rate_fpm or crew.on_ground
    for kind in dice.sample(settings.requests, len(settings.requests)) if waited and not busy else ():
        if speech := requests.request(kind, crew):
            requests.begin(kind, crew)
            return speech
    return None
