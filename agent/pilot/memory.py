"""What the pilots of one exercise remember."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from agent.phraseology.words import Language, Words
from bridge.aviation.clearances import after, standing, tuned
from bridge.aviation.commands import Command, Direction
from bridge.aviation.replies import Reply
from bridge.messages.controls import RADIO_FAILURES, EmergencyKind, ErrorKind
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
    corrected: str | None = None  # where it had just been sent, which the simulator may yet report


@dataclass(frozen=True)
class Clearance:
    command: Command
    time: float | None = None
    track_deg: float | None = None  # when it was given, which a turn counts from
    meanwhile: Command | None = None  # what is flown until its condition is met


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
    side: Direction | None = None  # of the turn, when it has asked for the heading again

    @property
    def open(self) -> bool:
        return bool(self.awaiting or self.asked_for)

    def answered_by(self, commands: list[Command]) -> bool:
        return self.asked_for in {"all", *(command.action for command in commands)}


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
    emergencies: dict[EmergencyKind, float | None] = field(default_factory=dict)  # when each ends; the latest last
    usual_squawk: str | None = None  # from before them
    resumed: list[Command] = field(default_factory=list)  # flown after a resolution advisory
    dry_s: float | None = None  # when its fuel runs out, once that is the story
    situation: str | None = None  # short of an emergency: what its intentions and reasons are about
    situation_s: float | None = None  # when that began
    cause: str | None = None
    made_up: dict[str, bool | int] = field(default_factory=dict)  # choices that must not change as it flies
    said: list[tuple[int, list[Command]]] = field(default_factory=list)  # its latest commands, by `seq`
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
    def emergency(self) -> EmergencyKind | None:
        """The latest, but for one of the radio."""
        return next((kind for kind in reversed(self.emergencies) if kind not in RADIO_FAILURES), None)

    @property
    def radio_fault(self) -> EmergencyKind | None:
        """The worst, if it has several."""
        return min(RADIO_FAILURES & self.emergencies.keys(), default=None) if self.emergencies else None

    @property
    def has_plans(self) -> bool:
        """Whether there is something that it may have to do unasked."""
        waiting = self.reports or self.emergencies or "ident" in self.cleared
        return bool(waiting) or self.check_in_s is not None or self.back_s is not None

    def mistaken_on(self, kind: ErrorKind) -> list[str]:
        """The channels of its open errors of this kind."""
        return [channel for mistake in self.mistakes if mistake.kind == kind for channel in mistake.channels]

    def befall(self, situation: str | None, time: float | None, cause: str | None = None) -> None:
        if self.situation != "fuel":  # which nothing mends
            self.situation, self.cause, self.situation_s = situation, cause, time

    def hears(self, frequency: str | None) -> bool:
        if self.radio_fault == "radio_failure":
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
        self.aircraft, self.missing_s, handoff = aircraft, None, self.handoff
        if handoff and tuned(aircraft.frequency) not in (None, handoff.reported, handoff.corrected):
            self.handoff = None

    def stay(self) -> None:
        """The hand-off is not to be."""
        if handoff := self.handoff:
            self.handoff = replace(handoff, to=handoff.left, conditional=False) if handoff.left else None
            self.check_in_s = self.back_s = None

    @property
    def clearances(self) -> dict[str, Command]:
        return {name: clearance.command for name, clearance in self.cleared.items()}

    def with_commands(self, commands: list[Command], time: float | None) -> dict[str, Clearance]:
        """The clearances that these commands would leave."""
        cleared = {}
        for name, command in after(self.clearances, commands).items():
            old = self.cleared.get(name)
            if old and old.command is command and command not in commands:
                cleared[name] = old
            else:
                meanwhile = self.flying(name) if command.when else None
                cleared[name] = Clearance(command, time, self.aircraft.track_deg, meanwhile)
        return cleared

    def flying(self, name: str) -> Command | None:
        """What it flies on a channel now, whatever is waiting for its condition."""
        held = self.cleared.get(name)
        return held.meanwhile if held and held.command.when else self.in_force(name)

    def accept(self, commands: list[Command], time: float | None, frequency: str | None) -> None:
        self.cleared = self.with_commands(commands, time)
        for command in standing(commands):
            if command.action == "contact":
                left, reported = frequency or self.frequency, tuned(self.aircraft.frequency)
                last = self.handoff.to if self.handoff and not self.handoff.conditional else None
                corrected = last if last != tuned(command.value) else None
                self.handoff = Handoff(tuned(command.value), left, reported, command.when is not None, corrected)
                self.left, self.called_since_handoff = left, False
            elif command.action == "remain" and self.handoff and self.handoff.conditional:
                self.stay()

    def take_up(self, cleared: Mapping[str, Clearance]) -> None:
        """Hold these in the place of all others, as the simulator does. An open error stays off the scope."""
        wrong = {name for name in self.told.keys() | self.cleared if self.told.get(name) != self.in_force(name)}
        self.cleared = dict(cleared)
        right = {name: command for name, command in self.clearances.items() if name not in wrong}
        self.told = right | {name: command for name, command in self.told.items() if name in wrong}

    def withdraw(self, channels: Collection[str]) -> None:
        self.cleared = {name: held for name, held in self.cleared.items() if name not in channels}
        self.told = {name: held for name, held in self.told.items() if name not in channels}
        self.settle(channels)

    def settle(self, channels: Collection[str]) -> None:
        """What it flies there is no longer the controller's last word, for "disregard" to take back."""
        self.undo = [undo for undo in self.undo if undo.channel not in channels]

    def record(self, commands: list[Command]) -> None:
        """Keep what the controller said, for the labels on a scope."""
        self.told = after(self.told, commands)

    def label(self) -> dict[str, Any]:
        contact = self.told.get("contact")
        sent = contact and contact.action == "contact" and not contact.when
        frequency = tuned(contact.value) if contact and sent else self.frequency
        return {command.action: command.as_dict() for command in self.told.values()} | {"frequency": frequency}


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
    overdue: list[str] = field(default_factory=list)  # and those that the instructor has been told are waiting

    @property
    def now_s(self) -> float:
        """0 with no clock."""
        return self.time or 0

    def since(self, time: float | None) -> float:
        """Seconds since then; 0 with no clock."""
        return 0.0 if time is None or self.time is None else abs(self.time - time)

    def flight(self, aircraft: Aircraft) -> Flight:
        if aircraft.callsign not in self.flights:
            if len(self.flights) >= 2 * MAX_AIRCRAFT:
                del self.flights[next(iter(self.flights))]
            self.flights[aircraft.callsign] = Flight(aircraft, self.time)
        return self.flights[aircraft.callsign]

    def follow(self, picture: dict[str, Aircraft]) -> tuple[list[Flight], list[tuple[Flight, Handoff | None]]]:
        """Bring each flight up to date. Gives those now forgotten, and those retuned, with the hand-off they had."""
        gone, retuned = [], []
        for callsign, flight in list(self.flights.items()):
            if aircraft := picture.get(callsign):
                if aircraft.frequency != flight.aircraft.frequency:
                    retuned.append((flight, flight.handoff))
                flight.update(aircraft)
            elif flight.missing_s is None:
                flight.missing_s = self.time
            elif self.since(flight.missing_s) > FORGET_S:
                gone.append(self.flights.pop(callsign))
        return gone, retuned

    def last_turn(self, frequency: str | None) -> Turn | None:
        for turn in reversed(self.turns):
            if frequency is None or turn.frequency in (None, frequency):
                return turn
        return None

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
