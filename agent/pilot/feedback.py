"""What a crew makes of the simulator's reports, so that it never claims a clearance that is not being flown."""

from agent.phraseology.phrases import say
from agent.pilot import instruments
from agent.pilot.crew import Crew
from agent.pilot.speech import Speech
from agent.pilot.wording import WORDINGS
from bridge.aviation.commands import Command
from bridge.messages.controls import CockpitReport

# Once flown, these leave nothing in force. A level, a heading or a speed is still to be held.
_OVER_WHEN_COMPLETE = frozenset({"direct", "route", "orbit", "deviation", "expedite", "vacate", "leave_hold"})
_FLIGHT_PATH = ("level", "rate", "lateral", "offset", "speed", "approach", "landing")


def hear(report: CockpitReport, crew: Crew) -> Speech | None:
    """Bring the flight's clearances into line with the report. Returns what the crew says about it."""
    flight, time = crew.flight, crew.memory.time
    held = [command for command in report.commands if _in_force(command, crew)]
    match report.event:
        case "cleared":
            flight.resume(report.commands, time)
        case "refused":
            return _refused(report, held, crew)
        case "complete":
            flight.withdraw([command.channel for command in held if command.action in _OVER_WHEN_COMPLETE])
            if any(command.action == "deviation" for command in held):
                flight.befall(None, time)
                return Speech("report", [crew.says("report.weather")])
        case "taken_over":
            flight.taken_over = True
            flight.withdraw(report.channels or _FLIGHT_PATH)
        case "went_around":
            going = Command(action="go_around")
            flight.resume([going], time)
            flight.befall("went_around", time, report.reason)
            known = (cause := f"went_around.{report.reason}") in WORDINGS
            return Speech("report", [say(going, crew.language), *([crew.says(cause)] if known else [])])
        case "will_not_meet" if report.fix:
            return Speech("report", [crew.says("will_not_meet_at", instruments.fix_words(report.fix, crew))])
        case "will_not_meet" | "will_not_intercept" | "too_fast":
            return Speech("report", [crew.says(report.event)])
    return None


def _in_force(command: Command, crew: Crew) -> bool:
    held = crew.flight.in_force(command.channel)
    return held is not None and (held.action, held.value) == (command.action, command.value)


def _refused(report: CockpitReport, held: list[Command], crew: Crew) -> Speech | None:
    """The aircraft goes on as it was cleared before. What was only repeated was never promised, and is let be."""
    flight = crew.flight
    channels = [command.channel for command in held if command.flown is None]
    earlier = [command for undo in flight.undo if undo.channel in channels for command in undo.replaced]
    flight.withdraw(channels)
    flight.resume(earlier, crew.memory.time)
    unable = [crew.says("unable", say(command, crew.language)) for command in report.commands if command.flown is None]
    reason = key if (key := f"cannot.{report.reason}") in WORDINGS else "cannot"
    return Speech("report", [*unable, crew.says(reason)]) if unable else None
