"""The commands that one aircraft has yet to begin, and when each falls due."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bridge.aviation.clearances import in_case_of, standing, supersedes
from bridge.aviation.commands import Command
from bridge.flying import conditions
from bridge.flying.autopilot import Autopilot
from bridge.flying.conditions import Test


@dataclass(eq=False)
class _Pending:
    command: Command
    due: Test | None = None  # None: not until the command before it has begun
    follower: "_Pending | None" = None  # "then ..."


def _rank(command: Command) -> int:
    """Whichever was said first, a level overrides a go-around's own, and a rate belongs to the level beside it."""
    return -1 if command.action == "go_around" else int(command.channel == "rate" and not command.when)


class Agenda:
    def __init__(self, autopilot: Autopilot, airborne: Test, notice: Callable[[str], None]) -> None:
        self._autopilot, self._airborne, self._notice = autopilot, airborne, notice
        self._pending: list[_Pending] = []
        self._missed_approach: list[Command] = []

    def add(self, commands: list[Command]) -> None:
        """One reply's commands. They replace whatever was still to come and is no longer in force."""
        self._missed_approach = in_case_of("missed_approach", commands) or self._missed_approach
        commands = standing(commands)
        if "go_around" in {command.action for command in commands}:
            channels = {command.channel for command in commands}
            self._missed_approach = [each for each in self._missed_approach if each.channel not in channels]
        self._pending = [each for each in self._pending if not any(supersedes(new, each.command) for new in commands)]
        self._queue(commands)

    def go_around(self) -> None:
        """What was given for a missed approach falls due."""
        self._queue(self._missed_approach)
        self._missed_approach = []

    def due(self) -> Iterator[Command]:
        """Each must be begun before the next is taken, as what follows or ends it counts from there."""
        for item in list(self._pending):
            grounded = not self._airborne() and item.command.traits.where == "air"
            if item.due and not grounded and item.due():
                self._pending.remove(item)
                yield item.command
                self._follow_up(item)

    def _queue(self, commands: list[Command]) -> None:
        before: _Pending | None = None
        for command in sorted(commands, key=_rank):
            item = _Pending(command)
            if command.when is None or command.when.event == "missed_approach":
                item.due = lambda: True
            elif command.when.event == "previous" and before:
                before.follower = item
            elif command.when.event == "previous":  # "on reaching", of the level already cleared
                item.due = conditions.level_reached(self._autopilot)
            else:
                item.due = conditions.watch(command.when, self._autopilot, self._airborne)
                if item.due is None and command.traits.flown != "nothing to fly":
                    self._notice(
                        f"does not fly {command.action}: the simulator cannot tell when ({command.when.event})"
                    )
            self._pending.append(item)
            before = item

    def _follow_up(self, begun: _Pending) -> None:
        command, lapses_to = begun.command, begun.command.traits.lapses_to
        if begun.follower:
            begun.follower.due = conditions.completion(command, self._autopilot)
        ends = conditions.watch(command.until, self._autopilot, self._airborne) if command.until else None
        if ends and lapses_to and not (command.channel == "lateral" and self._autopilot.runway):
            self._pending.append(_Pending(Command.model_validate({"action": lapses_to}), ends))
