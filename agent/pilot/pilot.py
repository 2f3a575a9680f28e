"""The pilots of one exercise, as one plain object with no sockets, clock or network."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from agent.phraseology.callsigns import Airlines
from agent.phraseology.words import Language
from agent.pilot import calls, emergencies, feedback, frequency, mistakes, requests, snapshots
from agent.pilot.crew import Crew
from agent.pilot.memory import Clearance, Flight, Memory
from agent.pilot.outcome import Answer, Outcome, UnpromptedCall
from agent.pilot.readback import reply_to
from agent.pilot.setup import Setup
from agent.pilot.speech import Speech
from agent.readback.heard import Heard, Transmission
from bridge.aviation.clearances import tuned
from bridge.aviation.replies import Reply
from bridge.errors import PilotseatError
from bridge.messages import TextSource
from bridge.messages.controls import Control, PilotSettings
from bridge.messages.notes import AmbiguousCallsign, Notice, OwnNote, SettingsNote, TraineeNote
from bridge.messages.status import Minima, StatusFields
from bridge.traffic import Aircraft

IDENT_S = 18
OVERDUE_S = 10  # a simulator may take this long to show its first aircraft
_SILENCE = Reply(kind="silence")
_DEFAULTS = Setup()
_BROADCAST = frozenset({"qnh", "information", "transition_level"})


class Pilot:
    """Deterministic: the same settings and the same sequence of calls give the same results."""

    def __init__(self, settings: PilotSettings | None = None, airlines: Airlines | None = None) -> None:
        self._setup = Setup(settings=settings) if settings else _DEFAULTS
        self._given_airlines = airlines
        self._memory = Memory()

    @property
    def settings(self) -> PilotSettings:
        return self._setup.settings

    def see(self, time: float, aircraft: Sequence[Aircraft]) -> Outcome:
        """Take the whole traffic picture, and make the calls that are due."""
        memory, settings, outcome = self._memory, self.settings, Outcome()
        earlier, memory.time, memory.traffic = memory.traffic or (), time, tuple(aircraft)
        gone, retuned = memory.follow({each.callsign: each for each in aircraft}) if memory.flights else ([], [])
        for flight in gone:
            mistakes.overtaken(flight, None, memory, outcome)
            if flight.told:
                outcome.status.setdefault("cleared", {})[flight.aircraft.callsign] = {}
        for flight, handoff in retuned:
            frequency.retuned(self._crew(flight), handoff, outcome)
        if settings.check_in or settings.requests_per_hour:
            known = {each.callsign for each in earlier}
            for each in aircraft:
                flight = memory.flight(each)
                if each.callsign not in known and flight.exchange is None and flight.check_in_s is None:
                    frequency.plan_check_in(self._crew(flight))
        self._follow_script(time, outcome)
        for flight in list(memory.flights.values()):
            if flight.has_plans or (settings.requests_per_hour and time >= (flight.request_s or time)):
                self._speak_up(flight, outcome)
        return outcome

    def transmission(self, text: str, frequency: str | None = None, source: TextSource | None = None) -> Transmission:
        """The controller's words, with what the listener needs to know of the traffic and the dialogue."""
        traffic, chart = self._memory.traffic, self._setup.chart
        flight = self._memory.last_speaker(tuned(frequency))
        if flight is None:
            return Transmission(text, traffic, source=source, chart=chart)
        asked_for = flight.exchange.asked_for if flight.exchange else None
        return Transmission(text, traffic, flight.aircraft, asked_for, self._language(flight), source, chart)

    def answer(self, heard: Heard, frequency: str | None = None, time: float | None = None) -> Answer:
        memory, on = self._memory, tuned(frequency)
        if memory.traffic is None and time is not None:
            memory.time = time
        memory.answers += 1
        answer = Answer(reply=_SILENCE)
        answer.reply, answer.frequency = self._reply(heard, on, answer)
        for more in heard.others:
            reply, said_on = self._reply(more, on, answer)
            answer.calls += [UnpromptedCall(reply, said_on, "readback")] if reply.callsign else []
        if self.settings.human_delay and answer.reply.callsign:
            thinking_s = 0.15 * len(heard.commands) + (0 if answer.reply.kind == "readback" else 0.6)
            answer.delay_s = round(self.settings.chance("delay", memory.answers).uniform(0.4, 0.8) + thinking_s, 2)
        return answer

    def control(self, control: Control) -> Outcome:
        """Carry out a message from the instructor or the simulator. A bad one raises and changes nothing."""
        setup, outcome, memory = self._setup.changed(control), Outcome(), self._memory
        request = self._check(control, setup)
        self._setup = setup
        memory.next_error = None if control.cancel_error else control.next_error or memory.next_error
        if control.request and request and (crew := self._find(control.request.callsign)):
            requests.begin(control.request.kind, crew)
            self._transmit(request, crew, outcome)
        if control.end_emergency and (crew := self._find(control.end_emergency)):
            self._transmit(emergencies.end(list(crew.flight.emergencies), crew, outcome), crew, outcome)
        if control.emergency and (crew := self._find(control.emergency.callsign)):
            self._transmit(emergencies.declare(control.emergency, crew, outcome), crew, outcome)
        if control.say and (crew := self._find(control.say.callsign)):
            self._transmit(requests.dictated(control.say.text, crew), crew, outcome)
        shown = {each.callsign: each for each in memory.traffic or ()} if control.cockpit else {}
        for report in control.cockpit:
            crew = self._crew(memory.flight(shown.get(report.callsign) or Aircraft(callsign=report.callsign)))
            before, speech = crew.flight.clearances, feedback.hear(report, crew)
            mistakes.overtaken(crew.flight, before, memory, outcome)
            if speech:
                self._transmit(speech, crew, outcome)
            outcome.label(crew.flight)
        self._report(control, outcome)
        return outcome

    def numbered(self, seq: int, reply: Reply) -> None:
        """Take the `seq` that a reply or call was published with, by which a simulator says what it has seen."""
        if reply.commands and (flight := self._memory.flights.get(reply.callsign or "")):
            feedback.note_said(flight, seq, reply.commands)

    def reset(self) -> Outcome:
        """Forget the traffic, the clearances and the dialogue. The settings and the chart stay."""
        self._memory = Memory(errors=self._memory.errors)
        return Outcome(status=self._status())

    def snapshot(self) -> dict[str, Any]:
        return snapshots.dump(self._setup, self._memory)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._setup, self._memory = snapshots.load(snapshot)

    @property
    def _airlines(self) -> Airlines:
        self._given_airlines = self._given_airlines or Airlines()
        return self._given_airlines

    def _language(self, flight: Flight) -> Language:
        return flight.language or self.settings.languages.get(flight.aircraft.callsign, self.settings.language)

    def _crew(self, flight: Flight, language: Language | None = None) -> Crew:
        return Crew(flight, self._memory, self._setup, language or self._language(flight))

    def _find(self, callsign: str) -> Crew | None:
        memory = self._memory
        flight = memory.flights.get(callsign)
        if memory.traffic is not None:
            flight = next((memory.flight(each) for each in memory.traffic if each.callsign == callsign), None)
        return self._crew(flight) if flight else None

    def _reply(self, heard: Heard, on: str | None, outcome: Outcome) -> tuple[Reply, str | None]:
        """The reply of whoever is addressed, and its frequency."""
        memory = self._memory
        if heard.broadcast:
            news = [command for command in heard.commands if command.action in _BROADCAST and not command.when]
            memory.broadcast |= {command.channel: Clearance(command, memory.time) for command in news}
        flights = frequency.addressed(heard, on, memory)
        if len(flights) != 1:
            memory.spoke(on, None)
            if callsigns := [flight.aircraft.callsign for flight in flights]:
                message = f"{' and '.join(callsigns)} fit the callsign equally, so neither answered"
                outcome.notes.append(
                    AmbiguousCallsign(
                        event="ambiguous_callsign", time=memory.time, message=message, callsigns=callsigns
                    )
                )
            return _SILENCE, on
        crew, said_on = self._crew(flights[0], heard.language), on or flights[0].frequency
        reply = reply_to(heard, crew, on, self._airlines, outcome)
        if crew.flight.radio_fault:
            outcome.calls += [frequency.unheard(crew, reply.commands)] if reply.commands else []
            reply = _SILENCE
        memory.spoke(said_on, reply.callsign)
        return reply, said_on

    def _transmit(self, speech: Speech, crew: Crew, outcome: Outcome) -> None:
        frequency.transmit(speech, crew, self._airlines, outcome)

    def _follow_script(self, time: float, outcome: Outcome) -> None:
        """An emergency that cannot happen at its time waits until it can, and the instructor is told."""
        memory, due = self._memory, [each for each in self.settings.emergencies if time >= each.time_s]
        declared = set(memory.declared)
        due = [each for each in due if each.key not in declared]
        shown = {each.callsign: each for each in memory.traffic or ()} if due else {}
        for scripted in due:
            crew = self._crew(memory.flight(shown[scripted.callsign])) if scripted.callsign in shown else None
            cause = emergencies.objection(scripted.kind, crew) if crew else emergencies.ABSENT
            if crew and not cause:
                memory.declared.append(scripted.key)
                self._transmit(emergencies.declare(scripted, crew, outcome), crew, outcome)
            elif time >= scripted.time_s + OVERDUE_S and scripted.key not in memory.overdue:
                memory.overdue.append(scripted.key)
                outcome.notes.append(emergencies.delayed(scripted, str(cause), time))

    def _speak_up(self, flight: Flight, outcome: Outcome) -> None:
        memory, now = self._memory, self._memory.now_s
        if flight.missing_s is not None:
            return
        if (ident := flight.cleared.get("ident")) and memory.since(ident.time) >= IDENT_S:
            flight.withdraw(["ident"])
            outcome.label(flight)
        if over := [kind for kind, until_s in flight.emergencies.items() if until_s is not None and now >= until_s]:
            crew = self._crew(flight)
            self._transmit(emergencies.end(over, crew, outcome), crew, outcome)
        between = flight.handoff and (flight.handoff.conditional or flight.handoff.to is None)
        free = not between and not flight.radio_fault and frequency.quiet(flight.frequency, memory)
        if free and (speech := calls.due(crew := self._crew(flight))):
            self._transmit(speech, crew, outcome)

    def _check(self, control: Control, setup: Setup) -> Speech | None:
        """Raise for an order that cannot be carried out. Returns the words of the request in it."""
        orders = [order.callsign for order in (control.emergency, control.request, control.say) if order]
        crews = {callsign: self._find(callsign) for callsign in filter(None, (*orders, control.end_emergency))}
        request = None
        for callsign, crew in crews.items():
            if crew is None:
                raise PilotseatError(f"control: {callsign} is not in the traffic")
            flight, cause = crew.flight, None
            if control.emergency and control.emergency.callsign == callsign != control.end_emergency:
                cause = emergencies.objection(control.emergency.kind, crew)
            if control.end_emergency == callsign and not flight.emergencies:
                cause = "has no emergency"
            if flight.radio_fault and any(
                order and order.callsign == callsign for order in (control.request, control.say)
            ):
                cause = "cannot transmit: end its radio failure first"
            elif control.request and control.request.callsign == callsign:
                request = requests.request(control.request.kind, replace(crew, setup=setup))
                cause = cause if request else f"cannot request {control.request.kind} here"
            if cause:
                raise PilotseatError(f"control: {callsign} {cause}")
        return request

    def _report(self, control: Control, outcome: Outcome) -> None:
        """Publish what the control changed or asked for."""
        memory = self._memory
        if control.notice:
            notice = Notice(event="notice", time=memory.time, message=control.notice)
            outcome.notes.append(notice | {"message_zh": control.notice_zh} if control.notice_zh else notice)
        if control.crashed:
            notice = Notice(event="notice", time=memory.time, message="The simulator crashed", crashed=True)
            outcome.notes.append(notice | {"message_zh": "模拟机崩溃"})
        if (name := control.trainee) is not None:
            outcome.notes.append(TraineeNote(event="trainee", time=memory.time, message=name, name=name))
        if note := control.note:
            outcome.notes.append(OwnNote(event="note", time=memory.time, message=note.text, note=note.model_dump()))
        if control.settings is not None or control.status or control.next_error or control.cancel_error:
            outcome.notes.append(
                SettingsNote(
                    event="settings",
                    time=memory.time,
                    message="Settings",
                    settings=self.settings.model_dump(mode="json"),
                    next_error=memory.next_error,
                    emergencies={
                        name: kinds for name, each in memory.flights.items() if (kinds := list(each.emergencies))
                    },
                )
            )
        if control.status:
            outcome.status |= self._status()
        if control.chart:
            outcome.status["chart"] = control.chart.model_dump(mode="json")
        if control.simulator:
            outcome.status["simulator"] = self._setup.simulator.model_dump(mode="json")
        if control.settings:
            outcome.status["minima"] = self._minima()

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
