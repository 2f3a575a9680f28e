"""How each emergency was handled."""

from dataclasses import dataclass, field

from agent.debrief.checks.answers import answers
from agent.debrief.checks.base import Check
from agent.debrief.exchanges import Exchange
from agent.debrief.findings import Finding
from agent.debrief.rubric import Limits
from agent.debrief.sky import Sky
from agent.debrief.subjects import YES_OR_NO
from bridge.aviation.commands import Command
from bridge.messages import Fields

CHECKLIST = ("intentions", "persons", "endurance", "assistance")  # what a controller is taught to ask


@dataclass
class Handling:
    at_s: float
    callsign: str
    kind: str
    frequency: str | None = None
    call: Exchange | None = None  # a radio failure has none
    answered_after_s: float | None = None  # or, with no call, first spoken to
    tried_s: float | None = None  # the last answer that came in time, and was not understood
    asked: list[Command] = field(default_factory=list)
    given: list[Command] = field(default_factory=list)
    ended_s: float | None = None

    @property
    def not_asked(self) -> list[Command]:
        topics = {command.value for command in self.asked}
        wanted = CHECKLIST if self.call and self.kind != "tcas" else ()
        return [Command(action="ask", value=topic) for topic in wanted if topic not in topics]


class Emergencies(Check):
    def __init__(self, sky: Sky, limits: Limits) -> None:
        super().__init__(sky, limits)
        self.handled: list[Handling] = []
        self._last_call: Exchange | None = None
        self._last_reply: dict[str, Exchange] = {}

    def going_on(self, callsign: str | None) -> list[Handling]:
        return [each for each in self.handled if each.callsign == callsign and each.ended_s is None]

    def note(self, note: Fields) -> None:
        if note["event"] not in ("emergency", "emergency_ended"):
            return
        callsign, kind = note["callsign"], note["kind"]
        for each in self.going_on(callsign):
            if each.kind == kind:
                each.ended_s = self.sky.now_s
        flight = self.sky.flights.get(callsign)
        if note["event"] == "emergency":
            self.handled.append(Handling(self.sky.now_s, callsign, kind, flight.frequency if flight else None))
        if flight:
            flight.emergencies = {each.kind for each in self.going_on(callsign)}

    def hear(self, exchange: Exchange) -> None:
        for each in (each for each in self.handled if each.ended_s is None):
            if exchange.heard is None:
                if each.at_s == exchange.elapsed_s and each.callsign == exchange.said["callsign"]:
                    each.call = each.call or (exchange if exchange.said["text"] else None)
            elif answers(exchange, each.call, self._last_call) if each.call else exchange.addressed == each.callsign:
                if each.answered_after_s is None and not self._is_first_answer(exchange, each):
                    continue
                each.asked += [command for command in exchange.heard.commands if command.action == "ask"]
                each.given += [command for command in exchange.heard.commands if command.traits.role != "dialogue"]
        if exchange.said["text"]:
            self._last_call = self._last_reply[exchange.said["callsign"]] = exchange

    def _is_first_answer(self, exchange: Exchange, handling: Handling) -> bool:
        """One that the crew did not understand only starts the wait afresh, since the crew may have misheard."""
        now_s, last = exchange.elapsed_s, self._last_reply.get(handling.callsign)
        evades = last is not None and last.kind == "say_again" and exchange.actions <= YES_OR_NO
        if not exchange.lost and not evades:
            handling.answered_after_s = now_s - handling.at_s
        elif exchange.lost and now_s - (handling.tried_s or handling.at_s) <= self.limits.emergency_answer_s:
            handling.tried_s = now_s
        return handling.answered_after_s is not None

    def finish(self) -> None:
        for each in self.handled:
            until_s = self.sky.now_s if each.ended_s is None else each.ended_s
            waited_s = until_s - each.at_s if each.answered_after_s is None else each.answered_after_s
            if each.call and each.at_s + waited_s - (each.tried_s or each.at_s) > self.limits.emergency_answer_s:
                form = "never" if each.answered_after_s is None else ""
                facts = {"kind_word": each.kind, "waited_s": waited_s}
                found = Finding("slow_to_emergency", each.at_s, (each.callsign,), form, facts, (each.frequency,))
                self.sky.findings.append(found)
