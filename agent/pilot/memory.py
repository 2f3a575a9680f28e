"""What the pilots of one exercise remember."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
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
    addressed: str | None = None  # whose clearance it took


@dataclass(frozen=True)
class LastTransmission:
    """An aircraft's latest transmission, and what it left open."""

    reply: Reply
    time: float | None
    awaiting: list[Command] = field(default_factory=list)  # queried: flown when confirmed
    asked_for: str | None = None  # the action to be said again
    given: list[str] = field(default_factory=list)  # the channels that a bare "disregard" is about
    unknown_fixes: list[str] = field(default_factory=list)
    unprompted: bool = False  # a call
    about_request: bool = False  # nothing but its request has been talked of since it made it

    @property
    def open(self) -> bool:
        return bool(self.awaiting or self.asked_for)


@dataclass(frozen=True)
class Undo:
    """How to take back the latest clearance on a channel."""

    channel: str
    commands: list[Command]  # what "disregard" flies
    time: float | None
    replaced: list[Command] = field(default_factory=list)  # what is still flown if the simulator refuses it


@dataclass(frozen=True)
class Request:
    commands: list[Command]  # flown when approved
    words: Words
    time: float | None


@dataclass
class Flight:
    aircraft: Aircraft
    known_s: float | None = None  # since when
    language: Language | None = None
    name: Words | None = None  # the callsign as last used
    cleared: dict[str, Clearance] = field(default_factory=dict)  # by channel, as read back and flown
    told: dict[str, Command] = field(default_factory=dict)  # as the controller said it
    handoff: Handoff | None = None
    exchange: LastTransmission | None = None
    left: str | None = None  # the frequency that it was last handed off from
    called_since_handoff: bool = False
    undo: list[Undo] = field(default_factory=list)
    request: Request | None = None
    mistakes: list[Mistake] = field(default_factory=list)
    emergency: EmergencyKind | None = None
    radio: EmergencyKind | None = None  # how it has failed
    emergency_until_s: float | None = None
    resumed: list[Command] = field(default_factory=list)  # flown when the emergency is over
    situation: str | None = None  # short of an emergency: what its intentions and reasons are about
    situation_s: float | None = None  # when that, or the emergency, began
    cause: str | None = None
    made_up: dict[str, bool | int] = field(default_factory=dict)  # choices that must not change as it flies
    taken_over: bool = False  # by a person at the simulator
    reports: list[Clearance] = field(default_factory=list)
    check_in_s: float | None = None  # when it is due
    back_s: float | None = None  # when it gives up on a frequency where nobody answers
    request_s: float | None = None
    missing_s: float | None = None  # since when it has not been in the picture

    @property
    def frequency(self) -> str | None:
        if self.handoff:
            return self.handoff.left if self.handoff.conditional else self.handoff.to
        return tuned(self.aircraft.frequency)

    @property
    def emergencies(self) -> list[EmergencyKind]:
        return [kind for kind in (self.emergency, self.radio) if kind]

    @property
    def has_plans(self) -> bool:
        """Whether there is a call that it may have to make."""
        return bool(self.reports) or (self.check_in_s, self.back_s, self.emergency_until_s) != (None, None, None)

    def befall(self, situation: str | None, time: float | None, cause: str | None = None) -> None:
        if self.situation != "fuel":  # which nothing mends
            self.situation, self.cause = situation, cause
            self.situation_s = self.situation_s if self.emergency else time

    def hears(self, frequency: str | None) -> bool:
        if self.radio == "radio_failure":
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
        if frequency and frequency == self.frequency != self.left:
            self.called_since_handoff, self.back_s = True, None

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
                self.left, self.called_since_handoff = left, False

    def resume(self, commands: list[Command], time: float | None) -> None:
        """Take up clearances that the simulator says it is flying. An uncaught error stays off the scope."""
        wrong = {channel for mistake in self.mistakes for channel in mistake.channels}
        self.cleared = self.with_commands(commands, time)
        self.record([command for command in commands if command.channel not in wrong])

    def withdraw(self, channels: Collection[str]) -> None:
        self.cleared = {name: held for name, held in self.cleared.items() if name not in channels}
        self.told = {name: held for name, held in self.told.items() if name not in channels}
        self.undo = [undo for undo in self.undo if undo.channel not in channels]

    def record(self, commands: list[Command]) -> None:
        """Keep what the controller said, for the labels on a scope."""
        self.told = after(self.told, commands)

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
    broadcast: dict[str, Clearance] = field(default_factory=dict)  # by channel: what all stations were told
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
            self.flights[aircraft.callsign] = Flight(aircraft, self.time)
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
