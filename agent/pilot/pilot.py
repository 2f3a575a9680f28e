"""The pilots of one exercise, as one plain object with no sockets, clock or network."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from agent.phraseology.callsigns import Airlines
from agent.phraseology.numbers import speak
from agent.phraseology.words import Language, Words
from agent.pilot import calls, dialogue, mistakes, wording
from agent.pilot.memory import Clearance, Flight, LastTransmission, Memory, Mistake
from agent.pilot.outcome import Answer, Outcome, UnpromptedCall
from agent.pilot.setup import Setup
from agent.pilot.undo import undoing
from agent.readback.heard import Heard, Transmission
from bridge.aviation.clearances import standing, tuned
from bridge.aviation.commands import Command
from bridge.aviation.replies import Kind, Reply
from bridge.errors import PilotseatError, explain
from bridge.messages.controls import Control, Emergency, PilotSettings
from bridge.messages.notes import AmbiguousCallsign, EmergencyNote, InstructorNote, Notice, SettingsNote
from bridge.messages.status import Minima, StatusFields
from bridge.traffic import Aircraft

SNAPSHOT_VERSION = 2
QUIET_S = 8  # a pilot waits this long after the last transmission before a routine call
QUESTION_QUIET_S = 20  # and this long if a question is hanging
LINGER_S = 30  # after a hand-off, a correction on the old frequency is still heard
MAX_REPORTS = 4
_SILENCE = Reply(kind="silence")
_DEFAULTS = Setup()


@cache
def _snapshots() -> TypeAdapter[tuple[Setup, Memory]]:
    return TypeAdapter(tuple[Setup, Memory])


class Pilot:
    """Deterministic: the same settings and the same sequence of calls give the same results."""

    def __init__(self, settings: PilotSettings | None = None, airlines: Airlines | None = None) -> None:
        self._setup = Setup(settings=settings) if settings else _DEFAULTS
        self._airlines = airlines
        self._memory = Memory()

    @property
    def settings(self) -> PilotSettings:
        return self._setup.settings

    def see(self, time: float, aircraft: Sequence[Aircraft]) -> Outcome:
        """Take the whole traffic picture, and make the calls that are due."""
        memory, settings, outcome = self._memory, self.settings, Outcome()
        earlier, memory.time, memory.traffic = memory.traffic or (), time, tuple(aircraft)
        if memory.flights:
            gone = memory.follow({each.callsign: each for each in aircraft})
            if labels := [flight.aircraft.callsign for flight in gone if flight.told]:
                outcome.status["cleared"] = {callsign: {} for callsign in labels}
        if settings.check_in:
            known = {each.callsign for each in earlier} | memory.flights.keys()
            for each in aircraft:
                if each.callsign not in known:
                    self._plan_check_in(memory.flight(each))
        for scripted in settings.emergencies:
            if time >= scripted.time_s and repr(scripted) not in memory.declared and self._find(scripted.callsign):
                memory.declared.append(repr(scripted))
                self._declare(scripted, outcome)
        if settings.check_in or settings.reports or settings.requests_per_hour:
            self._routine_calls(aircraft, outcome)
        return outcome

    def transmission(self, text: str, frequency: str | None = None) -> Transmission:
        """The controller's words, with what the listener needs to know of the traffic and the dialogue."""
        flight = self._memory.last_speaker(tuned(frequency))
        if flight is None:
            return Transmission(text, self._memory.traffic)
        asked_for = flight.exchange.asked_for if flight.exchange else None
        return Transmission(text, self._memory.traffic, flight.aircraft, asked_for, self._language(flight))

    def answer(self, heard: Heard, frequency: str | None = None, time: float | None = None) -> Answer:
        memory, frequency = self._memory, tuned(frequency)
        if memory.traffic is None and time is not None:
            memory.time = time
        memory.answers += 1
        flights = self._addressed(heard, frequency)
        if len(flights) != 1:
            memory.spoke(frequency, None)
            callsigns = [flight.aircraft.callsign for flight in flights]
            message = f"{' and '.join(callsigns)} fit the callsign equally, so neither answered"
            note = AmbiguousCallsign(event="ambiguous_callsign", time=memory.time, message=message, callsigns=callsigns)
            return Answer(reply=_SILENCE, notes=[note] if flights else [], frequency=frequency)
        flight = flights[0]
        said_on = frequency or flight.frequency
        if dialogue.actions_of(heard) == {"say_again"} and not heard.doubts:
            answer = Answer(reply=self._repeat(flight, heard.language))
        else:
            answer = self._respond(heard, flight, frequency)
        answer.frequency = said_on
        memory.spoke(said_on, answer.reply.callsign)
        if self.settings.human_delay:
            thinking_s = 0.15 * len(heard.commands) + (0 if answer.reply.kind == "readback" else 0.6)
            answer.delay_s = round(self.settings.chance("delay", memory.answers).uniform(0.4, 0.8) + thinking_s, 2)
        return answer

    def control(self, control: Control) -> Outcome:
        """Carry out an instructor's message. A bad one raises and changes nothing."""
        setup = self._setup.changed(control)
        for order in (control.emergency, control.request, control.say):
            if order and not self._find(order.callsign):
                raise PilotseatError(f"control: {order.callsign} is not in the traffic")
        outcome, time = Outcome(), self._memory.time
        if control.request and (flight := self._find(control.request.callsign)):
            speech = calls.request(control.request.kind, flight, setup.chart, self._language(flight))
            if speech is None:
                raise PilotseatError(f"control: {control.request.callsign} cannot request {control.request.kind} here")
            self._call(flight, speech, outcome)
        self._setup = setup
        self._memory.next_error = control.next_error or self._memory.next_error
        if control.emergency:
            self._declare(control.emergency, outcome)
        if control.say and (flight := self._find(control.say.callsign)):
            self._call(flight, calls.Speech([speak(control.say.text, self._language(flight))]), outcome)
        if control.notice:
            outcome.notes.append(Notice(event="notice", time=time, message=control.notice))
        if control.settings is not None or control.status:
            outcome.notes.append(
                SettingsNote(
                    event="settings", time=time, message="Settings", settings=self.settings.model_dump(mode="json")
                )
            )
        if control.status:
            outcome.status |= self._status()
        if control.chart:
            outcome.status["chart"] = control.chart.model_dump(mode="json")
        if control.simulator:
            outcome.status["simulator"] = setup.simulator.model_dump(mode="json")
        if control.settings:
            outcome.status["minima"] = self._minima()
        return outcome

    def reset(self) -> Outcome:
        """Forget the traffic, the clearances and the dialogue. The settings and the chart stay."""
        self._memory = Memory(errors=self._memory.errors)
        return Outcome(status=self._status())

    def snapshot(self) -> dict[str, Any]:
        setup, memory = _snapshots().dump_python((self._setup, self._memory), mode="json")
        return {"version": SNAPSHOT_VERSION, "setup": setup, "memory": memory}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        if (version := snapshot.get("version")) not in range(1, SNAPSHOT_VERSION + 1):
            raise PilotseatError(
                f"a pilot snapshot of version {version}; this pilotseat reads up to {SNAPSHOT_VERSION}"
            )
        try:
            self._setup, self._memory = _snapshots().validate_python((snapshot.get("setup"), snapshot.get("memory")))
        except ValidationError as error:
            raise PilotseatError(f"pilot snapshot: {explain(error)}") from None
        for flight in self._memory.flights.values() if version == 1 else ():
            flight.upgrade()

    def _status(self) -> StatusFields:
        chart = self._setup.chart
        return StatusFields(
            simulator=self._setup.simulator.model_dump(mode="json"),
            chart=chart.model_dump(mode="json") if chart else None,
            cleared={callsign: flight.label() for callsign, flight in self._memory.flights.items() if flight.told},
            minima=self._minima(),
            time=self._memory.time,
            whole=True,
        )

    def _minima(self) -> Minima:
        return Minima(separation_nm=self.settings.separation_nm, separation_ft=self.settings.separation_ft)

    def _find(self, callsign: str) -> Flight | None:
        memory = self._memory
        if memory.traffic is None:
            return memory.flights.get(callsign)
        return next((memory.flight(each) for each in memory.traffic if each.callsign == callsign), None)

    def _language(self, flight: Flight) -> Language:
        return flight.language or self.settings.languages.get(flight.aircraft.callsign, self.settings.language)

    def _name(self, flight: Flight, language: Language) -> Words:
        if flight.name and flight.language == language:
            return flight.name
        self._airlines = self._airlines or Airlines()
        return self._airlines.words(flight.aircraft, language)

    def _addressed(self, heard: Heard, frequency: str | None) -> list[Flight]:
        """Who takes the transmission for their own."""
        memory = self._memory
        last = memory.last_speaker(frequency)

        def hears(flight: Flight) -> bool:
            lingers = flight is last and flight.exchange and memory.since(flight.exchange.time) <= LINGER_S
            corrected = lingers and flight.emergency != "radio_failure" and "negative" in dialogue.actions_of(heard)
            return flight.hears(frequency) or bool(corrected)

        if not heard.addressees:
            carries_on = last and not heard.for_others and dialogue.continues(heard, last.exchange)
            return [last] if last and carries_on and last.emergency != "radio_failure" else []
        named = [(memory.flight(each.aircraft), each.words) for each in heard.addressees]
        named = [(flight, name) for flight, name in named if hears(flight)]
        if len(named) == 1:
            addressed, name = named[0]
            addressed.name, addressed.language = name, heard.language
        return [flight for flight, _ in named]

    def _repeat(self, flight: Flight, language: Language) -> Reply:
        """The last transmission again. Its commands have been flown, and a turn must not be flown twice."""
        if flight.exchange is None:
            words, callsign = [wording.phrase("did not call", language)], flight.aircraft.callsign
            return wording.reply("answer", words, callsign, self._name(flight, language), language, [])
        flight.exchange = replace(flight.exchange, time=self._memory.time)
        last = flight.exchange.reply
        return last.model_copy(update={"commands": [], "kind": "answer" if last.kind == "readback" else last.kind})

    def _respond(self, heard: Heard, addressed: Flight, frequency: str | None) -> Answer:
        memory, language = self._memory, heard.language
        addressed.called_on(frequency)
        decision = dialogue.decide(heard, addressed, memory, self._setup)
        cleared = decision.accepted
        flight, decision.accepted, notes = self._with_injected_error(decision, addressed)
        name = self._name(flight, language)
        reply = wording.reply(
            decision.kind, decision.words(language), flight.aircraft.callsign, name, language, decision.accepted
        )
        before = copy(flight)
        self._accept(flight, reply.commands, frequency)
        undo = undoing(reply.commands, before, self._setup.chart, language)
        flight.exchange = decision.left_open(reply, dialogue.recent(addressed, memory), undo, memory.time)
        addressed.record(cleared)
        asked = [Clearance(command, memory.time) for command in heard.commands if command.action == "report"]
        flight.reports = (flight.reports + asked)[-MAX_REPORTS:]
        answer = Answer(reply=reply, notes=decision.notes + notes)
        if cleared:
            answer.status["cleared"] = {addressed.aircraft.callsign: addressed.label()}
        return answer

    def _with_injected_error(
        self, decision: dialogue.Decision, addressed: Flight
    ) -> tuple[Flight, list[Command], list[InstructorNote]]:
        """Who reads back, what they read back, and what the instructor is told of errors made or corrected."""
        memory, cleared, last = self._memory, decision.accepted, dialogue.recent(addressed, self._memory)
        mended = mistakes.settle(addressed, cleared, decision.corrects, memory)
        plain = decision.kind == "readback" and not (decision.corrects or mended or (last and last.open))
        slip = mistakes.slip(cleared, addressed, memory, self.settings) if plain else None
        if slip is None:
            return addressed, cleared, [*mended]
        memory.errors, memory.next_error = memory.errors + 1, None
        slip.flight.mistake = Mistake(memory.errors, slip.kind, slip.channels, memory.time)
        return slip.flight, slip.commands, [mistakes.injected(slip, addressed, cleared, memory)]

    def _accept(self, flight: Flight, commands: list[Command], frequency: str | None) -> None:
        flight.accept(commands, self._memory.time, frequency)
        if self.settings.check_in and any(command.action == "contact" for command in standing(commands)):
            self._plan_check_in(flight)

    def _plan_check_in(self, flight: Flight) -> None:
        now = self._memory.time or 0
        flight.check_in_s = now + self.settings.chance("check in", flight.aircraft.callsign).uniform(*calls.CHECK_IN_S)

    def _routine_calls(self, aircraft: Sequence[Aircraft], outcome: Outcome) -> None:
        memory = self._memory
        for each in aircraft:
            flight = memory.flight(each)
            waiting = flight.check_in_s is not None or flight.reports or self.settings.requests_per_hour
            between = flight.handoff and (flight.handoff.conditional or flight.handoff.to is None)
            if not waiting or between or flight.emergency == "radio_failure" or not self._quiet(flight.frequency):
                continue
            if speech := calls.due(flight, memory, self._setup, self._language(flight)):
                self._call(flight, speech, outcome)

    def _quiet(self, frequency: str | None) -> bool:
        turn, last = self._memory.last_turn(frequency), self._memory.last_speaker(frequency)
        hanging = last and last.exchange and last.exchange.open
        return turn is None or self._memory.since(turn.time) >= (QUESTION_QUIET_S if hanging else QUIET_S)

    def _declare(self, emergency: Emergency, outcome: Outcome) -> None:
        flight, kind = self._find(emergency.callsign), emergency.kind
        if flight is None:
            return
        flight.emergency = kind
        message = f"{emergency.callsign}: {kind.replace('_', ' ')}"
        outcome.notes.append(
            EmergencyNote(
                event="emergency", time=self._memory.time, message=message, callsign=emergency.callsign, kind=kind
            )
        )
        if kind == "radio_failure":
            flight.record([Command(action="squawk", value="7600")])
        else:
            self._call(flight, calls.emergency(kind, flight, self._setup.chart, self._language(flight)), outcome)
        outcome.status.setdefault("cleared", {})[emergency.callsign] = flight.label()

    def _call(self, flight: Flight, speech: calls.Speech, outcome: Outcome) -> None:
        language, callsign, flown = self._language(flight), flight.aircraft.callsign, list(speech.flown)
        kind: Kind = "query" if speech.requested else "answer"
        reply = wording.reply(kind, speech.parts, callsign, self._name(flight, language), language, flown)
        flight.exchange = LastTransmission(reply, self._memory.time, unprompted=True, awaiting=list(speech.requested))
        flight.accept(flown, self._memory.time, None)
        flight.record(flown)
        self._memory.spoke(flight.frequency, callsign)
        outcome.calls.append(UnpromptedCall(reply, flight.frequency))
