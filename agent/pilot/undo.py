"""What "disregard" flies: for each channel that an instruction touched, the clearance from before it."""

from agent.phraseology.words import Language
from agent.pilot.memory import Flight
from agent.pilot.questions import LEVEL_FPM
from agent.pilot.wording import level_at
from bridge.chart import Chart
from bridge.clearances import channel, standing
from bridge.commands import Command

_CANCELLED_BY = {
    "approach": "cancel_approach",
    "intercept": "cancel_approach",
    "takeoff": "cancel_takeoff",
    "offset": "cancel_offset",
    "speed": "resume_speed",
    **dict.fromkeys(("land", "touch_and_go", "low_approach", "option"), "continue_approach"),
    **dict.fromkeys(("taxi", "pushback", "line_up", "cross_runway", "backtrack"), "hold_position"),
}
_RESTATED = frozenset({"level", "heading", "direct", "hold", "speed", "offset", "squawk", "qnh", "approach"})


def undoing(commands: list[Command], flight: Flight, chart: Chart | None, language: Language) -> list[Command]:
    """Called before the flight accepts `commands`."""
    restoring = {channel(command): _before(command, flight, chart, language) for command in standing(commands)}
    return list({command.action: command for command in restoring.values() if command}.values())


def _before(command: Command, flight: Flight, chart: Chart | None, language: Language) -> Command | None:
    name, aircraft = channel(command), flight.aircraft
    # A rate lapses when the level is given again.
    held = flight.holding("level" if name == "rate" else name)
    if held and held.action in _RESTATED and not held.when:
        return held.model_copy(update={"direction": held.direction if held.action == "offset" else None})
    if name == "level":
        if aircraft.altitude_ft is None or abs(aircraft.vertical_rate_fpm or 0) > LEVEL_FPM:
            return Command(action="level_off")
        return level_at(aircraft.altitude_ft, language, command if command.unit else None)
    if name == "lateral":
        if held and held.action in ("turn", "present_heading") and aircraft.track_deg is not None:
            heading = aircraft.heading_deg or aircraft.track_deg - (chart.variation_deg if chart else 0)
            return Command(action="heading", value=round(heading) % 360 or 360)
        return Command(action="resume_navigation")
    if name == "contact":
        return Command(action="contact", value=flight.frequency) if _is_number(flight.frequency) else None
    return Command(action=_CANCELLED_BY[command.action]) if command.action in _CANCELLED_BY else None


def _is_number(frequency: str | None) -> bool:
    return bool(frequency and frequency.replace(".", "", 1).isdigit())
