"""The commands that one aircraft has yet to begin, and when each falls due."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from bridge.aviation.clearances import in_case_of, standing, supersedes
from bridge.aviation.commands import Command
from bridge.aviation.geometry import along_and_right
from bridge.flying import conditions
from bridge.flying.autopilot import Autopilot
from bridge.flying.conditions import Senses, Test
from bridge.flying.events import CannotFlyError, Completed, Refusal, Refused, WillNotPass
from bridge.flying.in_force import InForce
from bridge.flying.marks import ABEAM_NM

Begin = Callable[[Command, list[Command]], None]  # a command, and all that were said with it

# Whichever was said first: a level overrides a go-around's own, and a restriction or a rate belongs to its level.
_RANKS = {"go_around": -2, "missed_approach": -1, "join": -1, "runway": -1, "expect_approach": -1, "cross": 1}
_RANKS |= dict.fromkeys(("level_limit", "cancel_restriction", "vertical_rate", "expedite", "circle"), 2)
_RANKS |= dict.fromkeys(("touch_and_go", "low_approach", "option"), -1)
_RANKS |= {"speed": 1, "maximum_speed": 1, "speed_change": 1}
_OVER_AT_ONCE = ("squawk", "contact", "runway", "expect_approach", "cancel_restriction", "level_limit")


@dataclass(eq=False)
class _Pending:
    command: Command
    said: list[Command]
    due: Test | None = None  # None: not until the command before it has begun
    deferred: bool = False  # it has been begun once, or is what a command lapses to
    followed: bool = False  # it waited for the command before it to end
    checked: bool = False  # that the fix which it waits for is ahead
    beside: list["_Pending"] = field(default_factory=list)  # a rate, which begins with its level
    after: list["_Pending"] = field(default_factory=list)  # "then ..."


def _changes_level(command: Command) -> bool:
    return command.channel == "level" or (command.action == "procedure" and command.direction is not None)


class Agenda:
    def __init__(self, autopilot: Autopilot, senses: Senses, begin: Begin) -> None:
        self._autopilot, self._nav, self._senses, self._begin = autopilot, autopilot.nav, senses, begin
        self.in_force = InForce(autopilot)
        self._pending: list[_Pending] = []
        self._under_way: list[tuple[Command, Test]] = []
        self._missed_approach: list[Command] = []

    def add(self, commands: list[Command]) -> None:
        """One reply's commands. They replace whatever was still to come and is no longer in force."""
        self._missed_approach = in_case_of("missed_approach", commands) or self._missed_approach
        commands = standing(commands)
        if "go_around" in {command.action for command in commands}:
            channels = {command.channel for command in commands}
            self._missed_approach = [each for each in self._missed_approach if each.channel not in channels]
        for item in list(self._pending):
            if any(supersedes(new, item.command) for new in commands):
                self._drop(item, commands)
                self._autopilot.speeds.withdrawn |= item.command.channel == "speed"
        for command in commands:
            if command.when:
                self.in_force.await_condition(command)
        self._queue(commands)

    def go_around(self) -> None:
        """What was given for a missed approach falls due."""
        self.in_force.go_around()
        self._queue(self._missed_approach)
        self._missed_approach = []

    def defer(self, command: Command, said: list[Command], due: Test) -> None:
        """Begin it again later."""
        self._pending.append(_Pending(command, said, due, deferred=True))

    def waiting(self) -> Iterator[tuple[Command, list[Command]]]:
        """Each command that has yet to begin, with its reply."""
        return ((item.command, item.said) for item in self._pending if not item.deferred)

    def waits_at(self) -> set[str]:
        """The fixes where a turn is to begin, which must be flown over."""
        turns = [item for item in self._pending if item.command.channel == "lateral"]
        fixes = {
            str(item.command.when.value) for item in turns if item.command.when and item.command.when.event == "fix"
        }
        return fixes | {str(each.value) for item in turns if item.command.follows for each in item.said}

    def work(self, *, airborne: bool) -> None:
        """Begin what is due. Each is begun before the next is looked at, as what follows it counts from there."""
        for command, done in list(self._under_way):
            if done():
                self._under_way.remove((command, done))
                self.in_force.complete(command)
                self._nav.events.append(Completed(self._nav.state.callsign, command))
        for item in list(self._pending):
            if item in self._pending and item.due and (airborne or item.command.traits.where != "air") and item.due():
                self._start(item)
        if airborne and (self._nav.on_route or self._autopilot.manoeuvre is None):
            self._check_fixes()

    def _check_fixes(self) -> None:
        """Tell, once, of each command that waits for a fix which is not ahead."""
        for item in self._pending:
            if item.checked:
                continue
            when, item.checked = item.command.when, True
            if when and when.event == "fix" and item.due and not self._is_ahead(str(when.value)):
                self._nav.events.append(WillNotPass(self._nav.state.callsign, str(when.value), item.command))

    def _is_ahead(self, fix: str) -> bool:
        nav = self._nav
        ahead, right = along_and_right(nav.state.position, nav.state.track_deg, nav.place(fix))
        steered = any(item.command.channel == "lateral" and item.command.value == fix for item in self._pending)
        on_route = nav.index(fix) is not None if nav.on_route else fix in nav.state.route
        return steered or on_route or (ahead > 0 and abs(right) < ABEAM_NM)

    def _drop(self, item: _Pending, commands: list[Command]) -> None:
        """What was to follow a replaced command is told of, unless it is replaced as well."""
        if item in self._pending:
            self._pending.remove(item)
        for other in (*item.beside, *item.after):
            if other in self._pending and not any(supersedes(new, other.command) for new in commands):
                self._refuse(other, "follows_unflown")

    def _refuse(self, item: _Pending, reason: Refusal, name: str | None = None) -> None:
        if item.command.traits.flown != "nothing to fly":
            self._nav.events.append(Refused(self._nav.state.callsign, item.command, reason, name))
        self._drop(item, [])

    def _queue(self, commands: list[Command]) -> None:
        items = [_Pending(command, commands) for command in commands]
        unseen = [item for at, item in enumerate(items) if not self._schedule(item, items[:at], items[at + 1 :])]
        self._pending += sorted(items, key=lambda item: _RANKS.get(item.command.action, 0))
        for item in unseen:
            self._refuse(item, "unknown_condition", item.command.when.event if item.command.when else None)

    def _schedule(self, item: _Pending, earlier: list[_Pending], later: list[_Pending]) -> bool:
        """False if its condition cannot be seen."""
        command = item.command
        lasting = [each for each in earlier if each.command.action not in _OVER_AT_ONCE]
        before = next((each for each in reversed(lasting) if each.command.traits.flown != "nothing to fly"), None)
        ending = [each for each in earlier if each.command.channel == command.channel and each.command.until]
        if command.channel == "rate" and not command.when and (level := self._level_for(earlier, later)):
            level.beside.append(item)
        elif ending and (not command.when or command.follows):  # "210 knots until KELDA, 180 knots until 5 miles"
            ending[-1].after.append(item)
        elif command.when is None:
            item.due = lambda: True
        elif command.follows and before:
            before.after.append(item)
        elif command.follows:  # "on reaching", of the level already cleared
            item.due = lambda: self._autopilot.vertical.reached
        else:
            deviation = [each for each in earlier if each.command.action == "deviation"]
            if deviation and command.when.event == "weather":
                deviation[-1].after.append(item)
                return True
            item.due = conditions.watch(command.when, self._autopilot, self._senses)
            return item.due is not None
        return True

    def _level_for(self, earlier: list[_Pending], later: list[_Pending]) -> _Pending | None:
        """The level that a rate is for, where that has to wait: the one said before it, after it, or earlier on."""
        waiting = self._pending if self._autopilot.vertical.reached else []
        items = (*reversed(earlier), *later, *waiting)
        level = next((each for each in items if _changes_level(each.command)), None)
        return level if level and level.command.when else None

    def _start(self, item: _Pending) -> None:
        command = item.command
        try:
            self._begin(command, item.said)
        except CannotFlyError as error:
            if error.reason == "not_flown" and command.traits.where == "ground":
                self.in_force.begin(command, item.said, unasked=False)
                self._follow_up(item, None)  # a taxi takes no time here
                item.after = []
            self._refuse(item, error.reason, error.name)
            return
        self._pending.remove(item)
        self.in_force.begin(command, item.said, unasked=item.deferred or item.followed or command.when is not None)
        self._under_way = [each for each in self._under_way if not supersedes(command, each[0])]
        if done := conditions.completion(command, self._autopilot, self._senses):
            self._under_way.append((command, done))
        for other in item.beside:
            if other in self._pending:
                self._start(other)
        self._follow_up(item, done)

    def _follow_up(self, item: _Pending, done: Test | None) -> None:
        command, lapses_to = item.command, item.command.traits.lapses_to
        ends = conditions.watch(command.until, self._autopilot, self._senses) if command.until else None
        followers = [other for other in item.after if other in self._pending]
        for other in followers:
            other.due, other.followed = ends or done or (lambda: True), True
            if command.until and not ends:
                self._refuse(other, "unknown_condition", command.until.event)
        replaced = any(other.command.channel == command.channel for other in followers)
        if ends and lapses_to and not replaced and not (command.channel == "lateral" and self._autopilot.runway):
            self.defer(Command.model_validate({"action": lapses_to}), [], ends)
