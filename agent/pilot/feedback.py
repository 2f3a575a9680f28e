"""What a crew makes of the simulator's reports, so that it never claims a clearance that is not being flown."""

from collections.abc import Collection
from dataclasses import replace

from agent.phraseology.phrases import say
from agent.pilot import instruments
from agent.pilot.crew import Crew
from agent.pilot.memory import Clearance, Flight
from agent.pilot.speech import Speech
from agent.pilot.wording import WORDINGS
from bridge.aviation.clearances import OVER_WHEN_COMPLETE, same_clearance, standing, supersedes
from bridge.aviation.commands import Command
from bridge.messages.controls import CockpitReport

MAX_SAID = 8  # of one aircraft's transmissions, that a report may have crossed
_FLIGHT_PATH = ("level", "rate", "lateral", "offset", "speed", "approach", "landing")


def note_said(flight: Flight, seq: int, commands: list[Command]) -> None:
    flight.said = [*flight.said[1 - MAX_SAID :], (seq, standing(commands))]


def hear(report: CockpitReport, crew: Crew) -> Speech | None:
    """Bring the flight's clearances into line with the report. Returns what the crew says about it."""
    flight, time = crew.flight, crew.memory.time
    unseen = [each for seq, commands in flight.said if report.seq is not None and seq > report.seq for each in commands]
    held = [command for command in report.commands if same_clearance(flight.in_force(command.channel), command)]
    match report.event:
        case "cleared":
            _take(report.commands, report.channels, unseen, crew)
        case "refused":
            return _refused(report, held, unseen, crew)
        case "complete":
            _take([], [command.channel for command in held if command.action in OVER_WHEN_COMPLETE], unseen, crew)
            if any(command.action == "deviation" for command in held):
                flight.befall(None, time)
                return Speech("report", [crew.says("report.weather")])
        case "taken_over":
            flight.taken_over = True
            _take([], report.channels or _FLIGHT_PATH, unseen, crew)
        case "went_around":
            going = Command(action="go_around")
            _take([going], [], unseen, crew)
            flight.befall("went_around", time, report.reason)
            known = (cause := f"went_around.{report.reason}") in WORDINGS
            return Speech("report", [say(going, crew.language), *([crew.says(cause)] if known else [])])
        case "will_not_meet" if report.fix:
            return Speech("report", [crew.says("will_not_meet_at", instruments.fix_words(report.fix, crew))])
        case "too_fast":
            return Speech("request", [crew.says("too_fast")], requested=[Command(action="resume_speed")])
        case "will_not_meet" | "will_not_intercept" | "stopped_short":
            return Speech("report", [crew.says(report.event)])
    return None


def _take(commands: list[Command], channels: Collection[str], unseen: list[Command], crew: Crew) -> None:
    """The commands are all that is flown on `channels`. With none named, they replace what a clearance would.

    What the simulator had not yet seen when it reported comes after them.
    """
    flight, time, old = crew.flight, crew.memory.time, crew.flight.cleared
    commands = [command for command in commands if not any(supersedes(later, command) for later in unseen)]
    if channels:
        new = {name: held for name, held in old.items() if name not in channels}
        for command in commands:
            held, flown = old.get(command.channel), new.get(command.channel)
            since = held if held and held.command == command else Clearance(command, time, crew.aircraft.track_deg)
            new[command.channel] = replace(since, meanwhile=flown.command if flown and command.when else None)
    else:
        new = flight.with_commands(commands, time)
    new |= {command.channel: old[command.channel] for command in unseen if command.channel in old}
    changed = [
        name for name, held in old.items() if name not in new or not same_clearance(held.command, new[name].command)
    ]
    flight.take_up(new)
    flight.settle(changed)
    if "contact" in changed:
        flight.stay()


def _refused(report: CockpitReport, held: list[Command], unseen: list[Command], crew: Crew) -> Speech | None:
    """The aircraft goes on as it was cleared before. What was only repeated was never promised, and is let be."""
    channels = [command.channel for command in held if command.flown is None]
    earlier = [command for undo in crew.flight.undo if undo.channel in channels for command in undo.replaced]
    if channels:
        _take(earlier, channels, unseen, crew)
    unable = [crew.says("unable", say(command, crew.language)) for command in report.commands if command.flown is None]
    reason = key if (key := f"cannot.{report.reason}") in WORDINGS else "cannot"
    return Speech("report", [*unable, crew.says(reason)]) if unable else None
