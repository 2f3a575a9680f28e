"""Which commands replace one another."""

from collections.abc import Iterable

from bridge.commands import CONTINGENCIES, Command, Condition

_CHANNELS = {
    "level": "level level_off",
    "rate": "vertical_rate expedite",
    "lateral": "heading turn present_heading direct hold orbit resume_navigation",
    "offset": "offset cancel_offset",
    "speed": "speed resume_speed present_speed minimum_speed",
    "approach": "approach intercept cancel_approach go_around",
    "takeoff": "takeoff cancel_takeoff",
    "ground": "taxi pushback line_up hold_position",
}
_CHANNEL_OF = {action: name for name, actions in _CHANNELS.items() for action in actions.split()}


def channel(command: Command) -> str:
    """An aircraft holds one clearance on each channel: a heading ends a direct routing, but not a descent."""
    if command.action == "cross" and command.unit:
        return "speed" if command.feet is None else "level"
    return _CHANNEL_OF.get(command.action, command.action)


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
    """Without those for a case that may never arise, which replace no clearance."""
    return in_case_of(None, commands)


def number(said: Command | Condition) -> float:
    """The value of something that is a quantity; 0 where none was said."""
    return float(said.value) if isinstance(said.value, int | float) else 0.0


def tuned(frequency: object) -> str | None:
    """One spelling for each frequency, so that 120.35 is 120.350. A name such as "tower" stays as it is."""
    if frequency is None or frequency == "":
        return None
    try:
        return f"{float(str(frequency)):g}"
    except ValueError:
        return str(frequency)
