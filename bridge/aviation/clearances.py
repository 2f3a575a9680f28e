"""Which clearances are in force: what each command replaces, cancels or completes."""

from collections.abc import Iterable, Mapping

from bridge.aviation.commands import CONTINGENCIES, Command
from bridge.aviation.traits import Channel

InForce = Mapping[Channel, Command]
# Once flown, these leave nothing in force. A level, a heading or a speed is still to be held.
OVER_WHEN_COMPLETE = frozenset({"direct", "route", "orbit", "deviation", "expedite", "vacate", "leave_hold"})


def _concerns(command: Command, earlier: Command) -> bool:
    return not command.traits.at_one_place or None in (command.value, earlier.value) or command.value == earlier.value


def cancels(command: Command, earlier: Command) -> bool:
    """Whether it takes the place of an earlier transmission's command, in a way that "disregard" can undo."""
    traits, own, other = command.traits, command.channel, earlier.channel
    on_its_usual_channel = own == (traits.channel or command.action)
    return other == own or (other in traits.cancels and on_its_usual_channel and _concerns(command, earlier))


def _completes(command: Command, earlier: Command) -> bool:
    return earlier.channel in command.traits.completes and _concerns(command, earlier)


def supersedes(command: Command, earlier: Command) -> bool:
    """Whether a command of an earlier transmission is no longer in force after this one."""
    return cancels(command, earlier) or _completes(command, earlier) or earlier.channel in command.traits.ends


def same_clearance(one: Command | None, other: Command | None) -> bool:
    """Whatever their conditions and details."""
    return (one and (one.action, one.value)) == (other and (other.action, other.value))


def after(held: InForce, commands: Iterable[Command]) -> dict[Channel, Command]:
    """What is in force after one transmission's commands."""
    given, kept = clearances_in(commands), dict(held)
    for command in given:
        traits = command.traits
        kept.pop(command.channel, None)
        for name in (*traits.cancels, *traits.completes, *traits.ends):
            if name in kept and supersedes(command, kept[name]):
                del kept[name]
    for command in _foremost_last(given) if len(given) > 1 else given:
        kept[command.channel] = command
    return kept


def _foremost_last(given: list[Command]) -> list[Command]:
    """Of two on a channel, the one that applies first counts, and a crossing is only a restriction on the way."""
    lasting = [
        command
        for at, command in enumerate(given)
        if not any(_completes(later, command) and not later.when for later in given[at + 1 :])
    ]
    at_once = sorted((command for command in lasting if not command.when), key=lambda each: each.action != "cross")
    return [command for command in reversed(lasting) if command.when] + at_once


def in_case_of(contingency: str | None, commands: Iterable[Command]) -> list[Command]:
    """Those of one reply's commands that are for this contingency. A "then" is for that of the command before it."""
    chosen, case = [], None
    for command in commands:
        event = command.when.event if command.when else None
        if event != "previous":
            case = event if event in CONTINGENCIES else None
        if case == contingency:
            chosen.append(command)
    return chosen


def standing(commands: Iterable[Command]) -> list[Command]:
    """Without those that replace no clearance: their case may never arise, or no simulator can tell when it has."""
    return [command for command in in_case_of(None, commands) if not (command.when and command.when.event == "other")]


def clearances_in(commands: Iterable[Command]) -> list[Command]:
    """Those of one transmission that take up a channel."""
    return [command for command in standing(commands) if command.action != "report"]


def tuned(frequency: object) -> str | None:
    """One spelling for each frequency, so that 120.35 is 120.350. A name such as "tower" stays as it is."""
    if frequency is None or frequency == "":
        return None
    try:
        return f"{float(str(frequency)):g}"
    except ValueError:
        return str(frequency)
