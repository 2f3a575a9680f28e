"""What crews ask for, and what the controller's answer grants."""

import re

from agent.phraseology.numbers import quantity, speak
from agent.phraseology.phrases import read, say
from agent.pilot import facts
from agent.pilot.crew import Crew
from agent.pilot.judgement import refusal
from agent.pilot.memory import Request
from agent.pilot.speech import Speech
from bridge.aviation.commands import Command
from bridge.aviation.geometry import along_and_right
from bridge.aviation.levels import METRIC_FEET, level_at, nearest_metric
from bridge.messages.controls import RequestKind

OPEN_S = 600  # a request that has had no answer is dropped after this long
REQUEST_WORD = re.compile(r"request(?:ing)?|申请|请求", re.IGNORECASE)
OWN_DECISIONS = {"go_around": "went_around", "cancel_takeoff": "stopped"}


def request(kind: RequestKind, crew: Crew) -> Speech | None:
    """None where the aircraft has nothing of the kind to ask for."""
    if kind == "delay":
        waiting = Command(action="hold_position" if crew.on_ground else "hold_here")
        return Speech("request", [crew.says("request.delay", say(waiting, crew.language))], requested=[waiting])
    if crew.on_ground:
        return None
    if kind == "deviation":
        side, miles = crew.dice("side").choice(("left", "right")), crew.dice("miles").choice((10, 15, 20))
        deviation = Command.model_validate({"action": "deviation", "value": miles, "unit": "nm", "direction": side})
        words = crew.says("request.deviation", quantity(miles, crew.language), crew.says(side))
        return Speech("request", [words], requested=[deviation])
    wanted = _shortcut(crew) if kind in ("direct", "fuel") else _next_level(kind, crew)
    granted = [wanted] if wanted and not refusal(wanted, crew) else []
    asked = [crew.says("request", say(command, crew.language)) for command in granted]
    if kind == "fuel":
        return Speech("request", [crew.says("request.fuel"), *(asked or [crew.says("no_delay")])], requested=granted)
    return Speech("request", asked, requested=granted) if granted else None


def begin(kind: RequestKind, crew: Crew) -> None:
    """It has made the request, and its answers now go with that."""
    crew.flight.befall(kind, crew.memory.time)
    facts.run_short(kind, crew)


def _next_level(direction: str, crew: Crew) -> Command | None:
    """The next level for the same direction of flight."""
    now_ft, sign = crew.aircraft.altitude_ft, 1 if direction == "climb" else -1
    if now_ft is None or not 3000 <= now_ft + sign * 2000 <= 45_000 or now_ft < 2000:
        return None
    feet = round(now_ft, -3) + sign * 2000
    if crew.terms.metric:
        feet = METRIC_FEET[nearest_metric(now_ft + sign * 2000)]
    return level_at(feet, crew.terms).changed(direction=direction)


def _shortcut(crew: Crew) -> Command | None:
    """The farthest fix that lies ahead; with no chart, the last of the aircraft's fixes."""
    aircraft, lateral, here, charted = crew.aircraft, crew.flight.in_force("lateral"), crew.position, crew.chart.fixes
    fixes = [fix for fix in aircraft.route or aircraft.fixes or () if not lateral or fix != lateral.value]
    if charted and here and aircraft.track_deg is not None:
        placed = [(along_and_right(here, aircraft.track_deg, charted[fix]), fix) for fix in fixes if fix in charted]
        fixes = [fix for (ahead, right), fix in sorted(placed) if ahead > max(10, 2 * abs(right))]
    return Command(action="direct", value=fixes[-1]) if fixes else None


def dictated(text: str, crew: Crew) -> Speech:
    """The instructor's words. A standard request in them can be approved, and a go-around or a stop is flown."""
    statement, *wishes = REQUEST_WORD.split(text, maxsplit=1)
    said = [command for command in read(statement) if command.action in OWN_DECISIONS and not command.when]
    flown = [command for command in said if not refusal(command, crew)]
    for command in flown:
        crew.flight.befall(OWN_DECISIONS[command.action], crew.memory.time)
    wanted = [command for wish in wishes for command in read(wish) if command.traits.flown == "yes"]
    requested = [command for command in wanted if not refusal(command, crew)]
    return Speech("instructor", [speak(text, crew.language)], flown, requested)


def is_request(speech: Speech) -> bool:
    return speech.type == "request" or (speech.type == "instructor" and bool(REQUEST_WORD.search(speech.parts[0].text)))


def still_open(crew: Crew) -> Request | None:
    asked = crew.flight.request
    return asked if asked and crew.memory.since(asked.time) <= OPEN_S else None


def approves(approval: Command, asked: Request, crew: Crew) -> bool:
    """Whether "approved", or "descent approved", is about this request."""
    if approval.value is None or not asked.commands:
        return True
    now_ft = crew.aircraft.altitude_ft or 0
    ways = {"climb" if (command.feet or 0) > now_ft else "descend" for command in asked.commands if command.feet}
    channels = {"lateral" if command.channel == "offset" else command.channel for command in asked.commands}
    return approval.value in ways | channels


def as_requested(item: Command, asked: Request | None) -> list[Command]:
    """ "Deviation approved" grants the heading, or the side and the miles, that were asked for."""
    if item.action != "deviation" or item.value is not None or asked is None:
        return [item]
    wanted = [command for command in asked.commands if command.action in ("deviation", "heading", "turn", "offset")]
    agrees = all(item.direction in (None, command.direction) for command in wanted)
    return wanted if wanted and agrees else [item]
