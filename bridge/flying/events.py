"""What a cockpit has to tell: each kind of event, and its notice to the instructor."""

from dataclasses import dataclass
from typing import Literal, assert_never

from bridge.aviation.commands import Command

GoAroundReason = Literal[
    "not_cleared_for_approach", "landing_cancelled", "no_landing_clearance", "too_high", "too_fast", "runway_occupied"
]
Refusal = Literal[
    "not_flown",
    "not_in_simulator",
    "unknown_condition",
    "follows_unflown",
    "unknown_fix",
    "unknown_runway",
    "unknown_procedure",
    "unknown_airway",
    "bad_route",
    "other_runway",
    "no_restrictions",
    "no_missed_approach",
    "not_on_route",
    "not_holding",
    "not_in_circuit",
    "not_on_approach",
    "not_on_ground",
    "too_late",
]
Axis = Literal["heading", "level", "speed", "time"]

_GO_AROUND: dict[GoAroundReason, str] = {
    "not_cleared_for_approach": "not cleared for the approach",
    "landing_cancelled": "its landing clearance was cancelled",
    "no_landing_clearance": "it has no landing clearance",
    "too_high": "too high",
    "too_fast": "too fast",
    "runway_occupied": "the runway is occupied",
}
_REFUSALS: dict[Refusal, str] = {
    "not_flown": "it is read back, but not simulated",
    "not_in_simulator": "it is not in the simulator",
    "unknown_condition": "the simulator cannot tell when ({})",
    "follows_unflown": "it follows something that is not flown",
    "unknown_fix": "the fix {} is not on the chart",
    "unknown_runway": "the runway is not on the chart",
    "unknown_procedure": "the chart has no such procedure for it",
    "unknown_airway": "the airway is not on the chart",
    "bad_route": "{}",
    "other_runway": "it is not for runway {}",
    "no_restrictions": "no published level lies ahead",
    "no_missed_approach": "none is published",
    "not_on_route": "{} is not on its route",
    "not_holding": "it is not holding",
    "not_in_circuit": "it is not in the circuit",
    "not_on_approach": "it is not on an approach",
    "not_on_ground": "it is not waiting at the runway",
    "too_late": "it is too late",
}


class CannotFlyError(Exception):
    """Raised where a command is begun, before anything has changed. It becomes a `Refused`."""

    def __init__(self, reason: Refusal, name: object = None) -> None:
        super().__init__(reason)
        self.reason, self.name = reason, None if name is None else str(name)


@dataclass(frozen=True)
class _Event:
    callsign: str


@dataclass(frozen=True)
class Refused(_Event):
    command: Command
    reason: Refusal
    name: str | None = None  # of what the reason is about


@dataclass(frozen=True)
class Completed(_Event):
    """The level, heading, speed or fix is reached, the approach is established, or the weather is cleared."""

    command: Command


@dataclass(frozen=True)
class Cleared(_Event):
    """All that it flies or waits to fly on these channels, where no reply has just said so."""

    commands: tuple[Command, ...]
    channels: tuple[str, ...]


@dataclass(frozen=True)
class WentAround(_Event):
    """Of its own accord."""

    reason: GoAroundReason


@dataclass(frozen=True)
class Landed(_Event):
    runway: str


@dataclass(frozen=True)
class Vacated(_Event):
    runway: str


@dataclass(frozen=True)
class TooFastOnFinal(_Event):
    speed_kt: int


@dataclass(frozen=True)
class WillNotIntercept(_Event):
    runway: str


@dataclass(frozen=True)
class WillNotMeet(_Event):
    """A restriction, which it still does its best by."""

    axis: Axis
    fix: str | None


@dataclass(frozen=True)
class WillNotPass(_Event):
    """A command waits for a fix that it is not going to, as it is now."""

    fix: str
    command: Command


@dataclass(frozen=True)
class EnteredHold(_Event):
    """One that its procedure has, for want of a clearance beyond it."""

    fix: str


@dataclass(frozen=True)
class SlowedForLimit(_Event):
    """From an assigned speed to 250 kt, on its way below 10,000 ft."""


@dataclass(frozen=True)
class WaitsForRunway(_Event):
    occupant: str


@dataclass(frozen=True)
class StoppedShort(_Event):
    altitude_ft: int


@dataclass(frozen=True)
class Strayed(_Event):
    """Something else in the simulator, such as a scenario's own command, has taken it off its clearance."""

    axis: Axis


Event = (
    Refused
    | Completed
    | Cleared
    | WentAround
    | Landed
    | Vacated
    | TooFastOnFinal
    | WillNotIntercept
    | WillNotMeet
    | WillNotPass
    | EnteredHold
    | SlowedForLimit
    | WaitsForRunway
    | StoppedShort
    | Strayed
)


def notice(event: Event) -> str | None:
    """None for what is routine, and would only bury the rest."""
    words = _words(event)
    return words and f"{event.callsign} {words}"


def _instruction(command: Command) -> str:
    action = command.action.replace("_", " ")
    if command.traits.value == "echo":
        return str(command.value or action)
    return f"{action} {command.value}" if command.traits.value in ("words", "fix") and command.value else action


def _words(event: Event) -> str | None:
    match event:
        case Refused(_, command, reason, name):
            return f'does not fly "{_instruction(command)}": {_REFUSALS[reason].format(name)}'
        case Completed() | Cleared() | Vacated():
            return None
        case WentAround(_, reason):
            return f"goes around: {_GO_AROUND[reason]}"
        case Landed():
            return "has landed"
        case TooFastOnFinal(_, speed_kt):
            return f"is too fast on final, at {speed_kt} kt"
        case WillNotIntercept(_, runway):
            return f"will not intercept the final approach to runway {runway} on this heading"
        case WillNotMeet(_, axis, fix):
            return f"will not meet the {axis} restriction" + (f" at {fix}" if fix else "")
        case WillNotPass(_, fix, command):
            return f"is not on its way to {fix}, so its {command.traits.english} has to wait"
        case EnteredHold(_, fix):
            return f"holds at {fix}, as its procedure says"
        case SlowedForLimit():
            return "slows from its assigned speed to 250 kt, to descend below 10,000 ft"
        case WaitsForRunway(_, occupant):
            return f"waits, as {occupant} is on the runway"
        case StoppedShort(_, altitude_ft):
            return f"stopped at {altitude_ft} ft: the simulator will not fly the cleared level"
        case Strayed(_, axis):
            return f"has been taken off its cleared {axis} by something else in the simulator"
        case _:
            assert_never(event)
