"""Calls, requests and queries that the controller left unanswered."""

from dataclasses import dataclass

from agent.debrief.checks.base import Check
from agent.debrief.exchanges import Exchange
from agent.debrief.findings import Finding, Kind
from agent.debrief.rubric import Limits
from agent.debrief.sky import Sky
from agent.debrief.subjects import asked_about, decides, settles

BARE_ANSWER_S = 20  # "roger" with no callsign answers the last call, if it comes this soon


def answers(exchange: Exchange, call: Exchange, last_call: Exchange | None) -> bool:
    """Whether an instruction is addressed to the crew that made a call, however well that crew then heard it."""
    heard = exchange.heard
    elsewhere = len({exchange.frequency, call.frequency} - {None}) > 1
    if heard is None or (elsewhere and exchange.kind == "silence"):
        return False
    called = {exchange.addressed, *(one.aircraft.callsign for more in heard.others for one in more.addressees)}
    if call.said["callsign"] in called:
        return True
    unaddressed = called == {None} and not heard.for_others and exchange.frequency in (None, call.frequency)
    return unaddressed and call is last_call and exchange.elapsed_s - call.elapsed_s <= BARE_ANSWER_S


@dataclass
class _Waiting:
    kind: Kind
    call: Exchange
    due_s: float


class Answers(Check):
    def __init__(self, sky: Sky, limits: Limits) -> None:
        super().__init__(sky, limits)
        self._waiting: list[_Waiting] = []
        self._last_call: Exchange | None = None
        self._last_reply: dict[str, Exchange] = {}

    def hear(self, exchange: Exchange) -> None:
        self._find_overdue()
        for waiting in [each for each in self._waiting if answers(exchange, each.call, self._last_call)]:
            if self._ends(waiting, exchange):
                self._waiting.remove(waiting)
            elif exchange.lost:  # it may have been the answer, and the crew's own fault
                waiting.due_s = max(waiting.due_s, exchange.elapsed_s + self.limits.answer_s)
            elif exchange.actions & {"stand_by", "expect", "expect_level", "roger"}:
                waiting.due_s = exchange.elapsed_s + self.limits.stand_by_s
        if exchange.said["text"]:
            self._last_call = self._last_reply[exchange.said["callsign"]] = exchange
        if exchange.kind in ("distress", "unheard"):  # an emergency overtakes whatever it had asked
            self._waiting = [each for each in self._waiting if each.call.said["callsign"] != exchange.said["callsign"]]
        elif kind := self._wants(exchange):
            self._waiting.append(_Waiting(kind, exchange, exchange.elapsed_s + self.limits.answer_s))

    def see(self) -> None:
        """Nobody owes an answer to an aircraft that has gone."""
        self._find_overdue()
        self._waiting = [each for each in self._waiting if each.call.said["callsign"] in self.sky.flights]

    def finish(self) -> None:
        self._find_overdue()

    def _ends(self, waiting: _Waiting, exchange: Exchange) -> bool:
        """A wait also ends where the crew's "say again" takes its place."""
        call, asks_again = waiting.call, exchange.kind == "say_again"
        if waiting.kind == "unanswered_request":
            return decides(exchange, call, self._last_reply.get(call.said["callsign"], call))
        if waiting.kind == "unanswered_query":
            old, new = asked_about(call), asked_about(exchange) if asks_again else None
            return settles(exchange, call) or (new is not None and (not old or not new or old <= new))
        return asks_again or not exchange.lost

    def _wants(self, exchange: Exchange) -> Kind | None:
        if exchange.heard:
            return "unanswered_query" if exchange.kind in ("query", "say_again") else None
        if exchange.said["kind"] == "query":
            return "unanswered_request"
        return "unanswered_call" if exchange.said.get("type") in ("check_in", "instructor") else None

    def _find_overdue(self) -> None:
        for waiting in [each for each in self._waiting if each.due_s < self.sky.now_s]:
            self._waiting.remove(waiting)
            call = waiting.call
            facts = {"words": call.said["text"], "waited_s": waiting.due_s - call.elapsed_s}
            found = Finding(waiting.kind, call.elapsed_s, (call.said["callsign"],), "", facts, (call.frequency,))
            found.excuse = call.excuse
            self.sky.findings.append(found)
