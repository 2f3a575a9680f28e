"""What the pilot gives back to whoever drives it."""

from dataclasses import dataclass, field

from agent.pilot.memory import Flight
from bridge.aviation.replies import CallType, Reply
from bridge.messages.notes import InstructorNote
from bridge.messages.status import StatusFields


@dataclass(frozen=True)
class UnpromptedCall:
    """The pilot speaks first."""

    reply: Reply
    frequency: str | None
    type: CallType


@dataclass(kw_only=True)
class Outcome:
    calls: list[UnpromptedCall] = field(default_factory=list)
    notes: list[InstructorNote] = field(default_factory=list)
    status: StatusFields = field(default_factory=StatusFields)  # the keys that changed

    def label(self, flight: Flight) -> None:
        """Publish the flight's clearances as they now stand."""
        self.status.setdefault("cleared", {})[flight.aircraft.callsign] = flight.label()


@dataclass(kw_only=True)
class Answer(Outcome):
    reply: Reply
    delay_s: float = 0.0
    frequency: str | None = None
