"""What the controller said: its wording, clearances that a crew had to turn down, and readback errors let pass."""

from agent.debrief.checks.base import Check
from agent.debrief.exchanges import Exchange
from agent.debrief.findings import Finding, Kind
from agent.debrief.phraseology import departures, standard_wording
from agent.debrief.rubric import Limits
from agent.debrief.sky import Sky
from agent.phraseology.words import Words
from bridge.messages import Fields


class Transmissions(Check):
    def __init__(self, sky: Sky, limits: Limits) -> None:
        super().__init__(sky, limits)
        self._names: dict[str | None, Words] = {}
        self._instructions: list[Exchange] = []
        self._errors: dict[int, Exchange] = {}
        self._missed: set[int] = set()

    def hear(self, exchange: Exchange) -> None:
        if (heard := exchange.heard) is None:
            return
        self._names |= {addressee.aircraft.callsign: addressee.words for addressee in heard.addressees}
        last = self._instructions[-1] if self._instructions else None
        self._instructions.append(exchange)
        flight = self.sky.flights.get(exchange.addressed or "")
        if last and "negative" in exchange.actions and last.addressed == exchange.addressed:
            last.confirmed &= last.kind != "readback" or bool(last.error)  # or else the crew had it wrong
        if exchange.kind == "silence":
            if flight and exchange.confirmed and not exchange.to_mute and flight.frequency != exchange.frequency:
                self._find("off_frequency", exchange, frequency=flight.frequency)
        elif exchange.kind in ("unable", "query") and exchange.confirmed:
            # Nobody can know what a stricken aircraft is still able to do.
            stricken = flight is not None and bool(flight.emergencies - {"tcas"})
            found = self._find("bad_clearance", exchange, words=exchange.said["text"])
            found.excuse = "emergency" if stricken else found.excuse

    def note(self, note: Fields) -> None:
        if note["event"] == "error_injected":
            self._errors[note["error_id"]] = self._instructions[-1]
        elif note["event"] == "error_missed":
            self._missed.add(note["error_id"])
        elif note["event"] == "error_corrected" and (made := self._errors.get(note["error_id"])):
            made.caught, made.caught_after_s = True, note["after_s"]

    def finish(self) -> None:
        for number, made in self._errors.items():
            had_time = number in self._missed or self.sky.now_s - made.elapsed_s > self.limits.answer_s
            if had_time and not made.caught:
                self._find("missed_error", made, error_word=made.error, words=made.said["text"])
        before: dict[str | None, Exchange] = {}
        for exchange in self._instructions:
            asked = (last := before.get(exchange.addressed)) is not None and last.kind in ("say_again", "query")
            self._check_wording(exchange, asked=asked)
            before[exchange.addressed] = exchange

    def _check_wording(self, exchange: Exchange, *, asked: bool) -> None:
        """What the crew has `asked` for may be given bare."""
        assert exchange.heard is not None
        if exchange.kind in ("say_again", "silence") or exchange.by_instructor:
            return
        whole = exchange.confirmed and not asked
        exchange.departures = departures(
            exchange.instruction, exchange.heard, confirmed=whole, recognised=exchange.recognised
        )
        if exchange.departures:
            name = self._names.get(exchange.addressed, Words.plain(exchange.addressed or ""))
            exchange.standard = standard_wording(exchange.heard, name) if exchange.confirmed else ""
            self._find("non_standard", exchange, departures=exchange.departures)

    def _find(self, kind: Kind, exchange: Exchange, **facts: object) -> Finding:
        facts["said"] = exchange.instruction
        found = Finding(kind, exchange.elapsed_s, (exchange.addressed or "",), "", facts, (exchange.frequency,))
        found.excuse = exchange.excuse
        self.sky.findings.append(found)
        return found
