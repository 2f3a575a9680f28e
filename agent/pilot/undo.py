"""Taking clearances back: what "disregard" and "do not descend" fly, and what still stands."""

from collections.abc import Collection
from typing import NamedTuple, cast

from agent.phraseology.phrases import say
from agent.phraseology.words import Words, join
from agent.pilot import instruments
from agent.pilot.crew import Crew
from agent.pilot.handoffs import is_channel
from agent.pilot.memory import DIALOGUE_S, Undo
from bridge.aviation.actions import Action
from bridge.aviation.clearances import cancels, clearances_in, supersedes
from bridge.aviation.commands import Command
from bridge.aviation.geometry import whole_heading
from bridge.aviation.levels import Terms, level_at

TOPICS = {"level": ("level", "rate"), "lateral": ("lateral", "offset"), "speed": ("speed",)}
_FIXED_EVENTS = ("fix", "level", "final", "distance", "time", "airborne", "established")
_SHOWN = ("level", "lateral", "speed", "approach", "landing", "takeoff", "ground")


class TakenBack(NamedTuple):
    flown: list[Command]
    withdrawn: list[str]  # channels that had nothing to fly, and are now empty
    stands: Words | None  # what could not be taken back


def remember(commands: list[Command], crew: Crew, *, corrects: bool) -> None:
    """Before the flight accepts these commands. A value that a correction rejects is never gone back to.

    Only a recent clearance can be the one that is corrected.
    """
    flight = crew.flight
    given = {command.channel: command for command in clearances_in(commands)}
    kept = {undo.channel: undo for undo in flight.undo}
    for channel, command in given.items():
        replaced = [held.command for held in flight.cleared.values() if supersedes(command, held.command)]
        if corrects and channel in kept and _is_recent(kept[channel], crew):
            flown = kept[channel].commands
        else:
            cancelled = [held for name, held in flight.told.items() if name not in given and cancels(command, held)]
            flown = [*filter(None, [_earlier(command, crew), _awaited(channel, crew), *map(_restated, cancelled)])]
        kept[channel] = Undo(channel, flown, crew.memory.time, replaced)
    flight.undo = list(kept.values())


def _is_recent(undo: Undo, crew: Crew) -> bool:
    return crew.memory.since(undo.time) <= DIALOGUE_S


def _restated(held: Command | None) -> Command | None:
    """Without its side or its way up or down, which were for where the aircraft was then."""
    if held is None or not held.traits.restated or held.when:
        return None
    return held if held.action == "offset" else held.changed(direction=None)


def _awaited(channel: str, crew: Crew) -> Command | None:
    """A clearance that was waiting for something which does not count from when it is said."""
    held = crew.flight.told.get(channel)
    return held if held and held.when and held.when.event in _FIXED_EVENTS else None


def _earlier(command: Command, crew: Crew) -> Command | None:
    """What returns to how it was flying."""
    channel, aircraft, held = command.channel, crew.aircraft, crew.flight.told.get(command.channel)
    held = crew.flight.flying(channel) if held and held.when else held
    if restated := _restated(held):
        return restated
    if channel == "level":
        if aircraft.altitude_ft is None or crew.rate_fpm:
            return Command(action="level_off")
        return level_at(aircraft.altitude_ft, Terms.of(command) if command.unit else crew.terms)
    if channel == "rate":
        return held if held and held.action == "expedite" else Command(action="resume_rate")
    if channel == "lateral":
        degrees = instruments.heading_deg(crew)
        if held and held.action in ("turn", "present_heading") and degrees is not None:
            return Command(action="heading", value=whole_heading(degrees))
        return Command(action="resume_navigation")
    if channel == "contact":
        return Command(action="contact", value=crew.flight.frequency) if is_channel(crew.flight.frequency) else None
    if channel == "squawk" and aircraft.squawk:
        return Command(action="squawk", value=aircraft.squawk)
    return Command(action=cast(Action, command.traits.undone_by)) if command.traits.undone_by else None


def take_back(
    channels: Collection[str], crew: Crew, *, any_age: bool = False, cleared_anew: Collection[str] = ()
) -> TakenBack:
    """The latest clearance on each of these channels, if it is recent.

    On those `cleared_anew` in the same transmission, a later "disregard" goes back to the same as this one.
    """
    flight = crew.flight
    undos = [each for name in channels for each in flight.undo if each.channel == name and name in flight.cleared]
    undos = [each for each in undos if any_age or _is_recent(each, crew)]
    flown = {(command.channel, command.when is None): command for undo in undos for command in undo.commands}
    if ("level", True) in flown and (rate := flown.get(("rate", True))) and rate.action == "resume_rate":
        del flown["rate", True]  # a rate lapses when the level is given again
    empty = [undo.channel for undo in undos if not undo.commands]
    withdrawn = [name for name in empty if flight.clearances[name].traits.flown != "yes" and name != "ground"]
    stays = [name for name in empty if name not in withdrawn] if undos else channels or _SHOWN
    flight.undo = [each for each in flight.undo if each not in undos or each.channel in cleared_anew]
    return TakenBack(list(flown.values()), withdrawn, still_cleared(stays, crew) if stays else None)


def still_cleared(channels: Collection[str], crew: Crew) -> Words:
    held = [say(command, crew.language) for name, command in crew.flight.clearances.items() if name in channels]
    return crew.says("still_cleared", join(held, crew.language)) if held else crew.says("nothing_changed")


def forbid(what: str, crew: Crew) -> tuple[list[Command], Command | None]:
    """ "Do not climb", descend, turn or change speed: what takes that back, or else what to have confirmed."""
    if what in ("climb", "descend"):
        sign, now_ft = 1 if what == "climb" else -1, crew.aircraft.altitude_ft

        def goes_that_way(level: Command | None) -> bool:
            if level is None or level.feet is None:
                return level is None and sign * crew.rate_fpm > 0
            return level.direction == what if now_ft is None else sign * (level.feet - now_ft) > 100

        if not any(map(goes_that_way, (crew.flight.in_force("level"), crew.flight.flying("level")))):
            return [], None
        flown = take_back(TOPICS["level"], crew).flown
        stops = flown and not any(goes_that_way(command) for command in flown if command.channel == "level")
        return (flown if stops else [Command(action="level_off")]), None
    back = take_back(TOPICS["lateral" if what == "turn" else "speed"], crew)
    flown = [command for command in back.flown if not command.when]  # one that was waiting is forbidden too
    return flown, None if flown else Command(action="present_heading" if what == "turn" else "present_speed")
