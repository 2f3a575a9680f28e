"""What a cockpit has to tell: each kind of event."""

from dataclasses import dataclass
from typing import Literal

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
