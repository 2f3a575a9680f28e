"""The commands that one aircraft has yet to begin, and when each falls due."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bridge.bluesky import conditions
from bridge.bluesky.autopilot import Autopilot
from bridge.bluesky.conditions import Test
from bridge.clearances import channel, in_case_of, standing
from bridge.commands import Command

_IN_FLIGHT = frozenset({"level", "rate", "lateral", "offset", "speed", "approach"})
_ENDED_BY = {"speed": "resume_speed", "offset": "cancel_offset", "lateral": "resume_navigation"}


@dataclass(eq=False)
class _Pending:
    command: Command
    due: Test | None = None  # None: not until the command before it has begun
    follower: "_Pending | None" = None  # "then ..."


def _turn(command: Command) -> int:
    """Whichever was said first, a level overrides a go-around's own, and a rate belongs to the level beside it."""
    return -1 if command.action == "go_around" else int(channel(command) == "rate" and not command.when)


class Agenda:
    def __init__(self, autopilot: Autopilot, airborne: Test, notice: Callable[[str], None]) -> None:
        self._autopilot, self._airborne, self._notice = autopilot, airborne, notice
        self._pending: list[_Pending] = []
        self._missed_approach: list[Command] = []

    def add(self, commands: list[Command]) -> None:
        """One reply's commands. They replace whatever was still to come on their channels."""
        self._missed_approach = in_case_of("missed_approach", commands) or self._missed_approach
        commands = standing(commands)
        channels = {channel(command) for command in commands}
        if "go_around" in {command.action for command in commands}:
            self._missed_approach = [each for each in self._missed_approach if channel(each) not in channels]
            channels |= _IN_FLIGHT
        self._pending = [each for each in self._pending if channel(each.command) not in channels]
        self._queue(commands)

    def go_around(self) -> None:
        """What was given for a missed approach falls due."""
        self._queue(self._missed_approach)
        self._missed_approach = []

    def due(self) -> Iterator[Command]:
        """Each must be begun before the next is taken, as what follows or ends it counts from there."""
        for item in list(self._pending):
            grounded = not self._airborne() and channel(item.command) in _IN_FLIGHT
            if item.due and not grounded and item.due():
                self._pending.remove(item)
                yield item.command
                self._follow_up(item)

    def _queue(self, commands: list[Command]) -> None:
        before: _Pending | None = None
        for command in sorted(commands, key=_turn):
            item = _Pending(command)
            if command.when is None or command.when.event == "missed_approach":
                item.due = lambda: True
            elif command.when.event == "previous" and before:
                before.follower = item
            elif command.when.event == "previous":  # "on reaching", of the level already cleared
                item.due = conditions.completion(Command(action="level"), self._autopilot)
            else:
                item.due = conditions.watch(command.when, self._autopilot, self._airborne)
                if item.due is None and channel(command) in {*_IN_FLIGHT, "takeoff", "contact"}:
                    self._notice(f"does not fly {command.action}: BlueSky cannot tell when ({command.when.event})")
            self._pending.append(item)
            before = item

    def _follow_up(self, begun: _Pending) -> None:
        command, name = begun.command, channel(begun.command)
        if begun.follower:
            begun.follower.due = conditions.completion(command, self._autopilot)
        ends = conditions.watch(command.until, self._autopilot, self._airborne) if command.until else None
        if ends and name == "rate":
            self._pending.append(_Pending(Command(action="vertical_rate"), ends))
        elif ends and name in _ENDED_BY and not (name == "lateral" and self._autopilot.runway):
            self._pending.append(_Pending(Command(action=_ENDED_BY[name]), ends))
