"""What the pilots of one exercise remember."""

from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from agent.phraseology.words import Language, Words
from bridge.aviation.clearances import after, standing, tuned
from bridge.aviation.commands import Command
from bridge.aviation.replies import Reply
from bridge.messages.controls import EmergencyKind, ErrorKind
from bridge.traffic import MAX_AIRCRAFT, Aircraft

DIALOGUE_S = 120  # after this long, a transmission without a callsign continues nothing
FORGET_S = 60  # an aircraft may be missing from the picture this long
MAX_FREQUENCIES = 100


@dataclass(frozen=True)
class Handoff:
    to: str | None  # None: told to go, but not where
    left: str | None
    reported: str | None  # what the simulator said at the time; when it says otherwise, it knows better
    conditional: bool = False  # "at DOGAR contact ...": still on the old frequency, and soon on the new


@dataclass(frozen=True)
class Clearance:
    command: Command
    time: float | None = None
    track_deg: float | None = None  # when it was given, which a turn counts from


@dataclass(frozen=True)
class Mistake:
    """A deliberate readback error that has not been caught."""

    error_id: int
    kind: ErrorKind
    channels: list[str]
    time: float | None


@dataclass(frozen=True)
class LastTransmission:
    """An aircraft's latest transmission, and what it left open."""

    reply: Reply
    time: float | None
    unprompted: bool = False  # a call
    awaiting: list[Command] = field(default_factory=list)  # queried or requested: flown when confirmed
    asked_for: str | None = None  # the action to be said again
    undo: list[Command] = field(default_factory=list)  # what "disregard" flies

    @property
    def open(self) -> bool:
        return bool(self.awaiting or self.asked_for)


@dataclass
class Flight:
    aircraft: Aircraft
    language: Language | None = None
    name: Words | None = None  # the callsign as last used
    cleared: dict[str, Clearance] = field(default_factory=dict)  # by channel, as read back and flown
    told: dict[str, Command] = field(default_factory=dict)  # as the controller said it
    handoff: Handoff | None = None
    exchange: LastTransmission | None = None
    mistake: Mistake | None = None
    emergency: EmergencyKind | None = None
    reports: list[Clearance] = field(default_factory=list)
    check_in_s: float | None = None  # when it is due
    request_s: float | None = None
    missing_s: float | None = None  # since when it has not been in the picture

    @property
    def frequency(self) -> str | None:
        if self.handoff:
            return self.handoff.left if self.handoff.conditional else self.handoff.to
        return tuned(self.aircraft.frequency)

    def hears(self, frequency: str | None) -> bool:
        if self.emergency == "radio_failure":
            return False
        if frequency is None or frequency == self.frequency:
            return True
        if self.handoff is None:
            return self.frequency is None
        if self.handoff.to is None:
            return frequency != self.handoff.left
        return frequency == self.handoff.to or self.frequency is None

    def called_on(self, frequency: str | None) -> None:
        """Being called shows that a conditional hand-off has happened, and makes a check-in needless."""
        if self.handoff and self.handoff.conditional and frequency and frequency == self.handoff.to:
            self.handoff = replace(self.handoff, conditional=False)
        if self.hears(frequency):
            self.check_in_s = None

    def in_force(self, name: str) -> Command | None:
        """The clearance in force on a channel."""
        clearance = self.cleared.get(name)
        return clearance.command if clearance else None

    def update(self, aircraft: Aircraft) -> None:
        self.aircraft, self.missing_s = aircraft, None
        if self.handoff and tuned(aircraft.frequency) not in (None, self.handoff.reported):
            self.handoff = None

    @property
    def clearances(self) -> dict[str, Command]:
        return {name: clearance.command for name, clearance in self.cleared.items()}

    def with_commands(self, commands: list[Command], time: float | None) -> dict[str, Clearance]:
        """The clearances that these commands would leave."""
        return {
            name: old
            if (old := self.cleared.get(name)) and old.command is command and command not in commands
            else Clearance(command, time, self.aircraft.track_deg)
            for name, command in after(self.clearances, commands).items()
        }

    def accept(self, commands: list[Command], time: float | None, frequency: str | None) -> None:
        self.cleared = self.with_commands(commands, time)
        for command in standing(commands):
            if command.action == "contact":
                left, reported = frequency or self.frequency, tuned(self.aircraft.frequency)
                self.handoff = Handoff(tuned(command.value), left, reported, conditional=command.when is not None)

    def record(self, commands: list[Command]) -> None:
        """Keep what the controller said, for the labels on a scope."""
        self.told = after(self.told, commands)

    def upgrade(self) -> None:
        """A snapshot of version 1 has other channels, and keeps clearances that later ones ended."""
        latest = self.exchange.reply.commands if self.exchange else []

        def age(clearance: Clearance) -> tuple[float, bool]:
            return clearance.time or 0, clearance.command in latest

        stored, self.cleared = sorted(self.cleared.values(), key=age), {}
        for (time, _), together in groupby(stored, key=age):
            self.cleared = self.with_commands([clearance.command for clearance in together], time)
        ended = {clearance.command.channel for clearance in stored} - self.cleared.keys()
        self.told = {command.channel: command for command in self.told.values() if command.channel not in ended}

    def label(self) -> dict[str, Any]:
        contact = self.told.get("contact")
        frequency = tuned(contact.value) if contact and not contact.when else self.frequency
        return {command.action: command.model_dump() for command in self.told.values()} | {"frequency": frequency}


@dataclass(frozen=True)
class Turn:
    """Who spoke last on a frequency."""

    frequency: str | None
    callsign: str | None  # None: somebody who is not ours was addressed
    time: float | None


@dataclass
class Memory:
    time: float | None = None
    traffic: tuple[Aircraft, ...] | None = None
    flights: dict[str, Flight] = field(default_factory=dict)
    turns: list[Turn] = field(default_factory=list)  # one for each frequency, the latest last
    answers: int = 0
    errors: int = 0
    next_error: ErrorKind | None = None
    declared: list[str] = field(default_factory=list)  # scripted emergencies that have happened

    def since(self, time: float | None) -> float:
        """Seconds since then; 0 with no clock."""
        return 0.0 if time is None or self.time is None else abs(self.time - time)

    def flight(self, aircraft: Aircraft) -> Flight:
        if aircraft.callsign not in self.flights:
            if len(self.flights) >= 2 * MAX_AIRCRAFT:
                del self.flights[next(iter(self.flights))]
            self.flights[aircraft.callsign] = Flight(aircraft)
        return self.flights[aircraft.callsign]

    def follow(self, picture: dict[str, Aircraft]) -> list[Flight]:
        """Bring each flight up to date. Those that have gone are forgotten, and returned."""
        gone = []
        for callsign, flight in list(self.flights.items()):
            if callsign in picture:
                flight.update(picture[callsign])
            elif flight.missing_s is None:
                flight.missing_s = self.time
            elif self.since(flight.missing_s) > FORGET_S:
                gone.append(self.flights.pop(callsign))
        return gone

    def last_turn(self, frequency: str | None) -> Turn | None:
        heard = (turn for turn in reversed(self.turns) if frequency is None or turn.frequency in (None, frequency))
        return next(heard, None)

    def last_speaker(self, frequency: str | None) -> Flight | None:
        """The aircraft that a transmission without a callsign may be meant for."""
        turn = self.last_turn(frequency)
        if turn is None or turn.callsign is None or self.since(turn.time) > DIALOGUE_S:
            return None
        flight = self.flights.get(turn.callsign)
        return flight if flight and flight.missing_s is None else None

    def spoke(self, frequency: str | None, callsign: str | None) -> None:
        others = [turn for turn in self.turns[-MAX_FREQUENCIES:] if turn.frequency != frequency]
        self.turns = [*others, Turn(frequency, callsign, self.time)]
