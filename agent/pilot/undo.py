"""What "disregard" flies: the clearances from before an instruction, for all that it replaced or cancelled."""

from typing import cast

from agent.phraseology.words import Language
from agent.pilot.memory import Flight
from bridge.aviation.actions import Action
from bridge.aviation.chart import Chart
from bridge.aviation.clearances import cancels, standing
from bridge.aviation.commands import Command
from bridge.aviation.levels import Terms, level_at
from bridge.aviation.separation import LEVEL_FPM


def undoing(commands: list[Command], before: Flight, chart: Chart | None, language: Language) -> list[Command]:
    """`before` is the flight as it was until it accepted `commands`."""
    given = {command.channel: command for command in standing(commands)}
    replaced = [_earlier(command, before, chart, language) for command in given.values()]
    cancelled = [
        _restated(held)
        for name, held in before.clearances.items()
        if name not in given and any(cancels(command, held) for command in given.values())
    ]
    return list({command.action: command for command in replaced + cancelled if command}.values())


def _restated(held: Command | None) -> Command | None:
    """Without its side or its way up or down, which were for where the aircraft was then."""
    if held is None or not held.traits.restated or held.when:
        return None
    return held if held.action == "offset" else held.changed(direction=None)


def _earlier(command: Command, before: Flight, chart: Chart | None, language: Language) -> Command | None:
    name, aircraft = command.channel, before.aircraft
    held = before.in_force("level" if name == "rate" else name)  # a rate lapses when the level is given again
    if restated := _restated(held):
        return restated
    if name == "level":
        if aircraft.altitude_ft is None or abs(aircraft.vertical_rate_fpm or 0) > LEVEL_FPM:
            return Command(action="level_off")
        return level_at(aircraft.altitude_ft, Terms.of(command) if command.unit else Terms(metric=language == "zh"))
    if name == "lateral":
        if held and held.action in ("turn", "present_heading") and aircraft.track_deg is not None:
            heading = aircraft.heading_deg or aircraft.track_deg - (chart.variation_deg if chart else 0)
            return Command(action="heading", value=round(heading) % 360 or 360)
        return Command(action="resume_navigation")
    if name == "contact":
        return Command(action="contact", value=before.frequency) if _is_number(before.frequency) else None
    return Command(action=cast(Action, command.traits.undone_by)) if command.traits.undone_by else None


def _is_number(frequency: str | None) -> bool:
    return bool(frequency and frequency.replace(".", "", 1).isdigit())
