"""What is done about a clearance that leads to a loss of separation."""

from agent.pilot import conflicts
from agent.pilot.crew import Crew
from agent.pilot.decision import Decision
from bridge.aviation.commands import Command
from bridge.messages.notes import ConflictNote


def look_ahead(fresh: list[Command], crew: Crew, decision: Decision) -> None:
    """Tell the instructor, and query the clearance if so set. `fresh` has not been queried before."""
    memory, setup = crew.memory, crew.setup
    moving = [each for each in decision.accepted if each.channel in conflicts.MOVING_CHANNELS and not each.when]
    if setup.settings.conflicts == "off" or not moving:
        return
    conflict = conflicts.predict(crew.aircraft, crew.flight.with_commands(moving, memory.time), memory, setup)
    if conflict is None:
        return
    queried = setup.settings.conflicts == "query" and any(command in fresh for command in moving)
    if queried:
        held = [command for command in decision.accepted if command in moving or command.follows]
        decision.accepted = [command for command in decision.accepted if command not in held]
        decision.queried += [(command, crew.says("conflict")) for command in held]
    message = (
        f"{crew.callsign} would lose separation with {conflict.other} in {conflict.in_s} s: "
        f"{conflict.distance_nm} NM, {conflict.vertical_ft} ft"
    )
    decision.notes.append(
        ConflictNote(
            event="conflict",
            time=memory.time,
            message=message,
            other=conflict.other,
            in_s=conflict.in_s,
            distance_nm=conflict.distance_nm,
            vertical_ft=conflict.vertical_ft,
            callsign=crew.callsign,
            queried=queried,
        )
    )
