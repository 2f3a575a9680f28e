"""Who answers for each loss of separation."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from agent.debrief.checks.base import Check
from agent.debrief.exchanges import Exchange
from agent.debrief.findings import Excuse, Finding
from agent.debrief.rubric import Limits
from agent.debrief.separation import Loss
from agent.debrief.sky import Sky

NO_TIME_TO_ACT_S = 30  # after an aircraft appears
_LEAVING_ITS_LEVEL = frozenset({"depressurisation", "tcas"})


class _Spell(NamedTuple):
    from_s: float
    first_s: float  # of the flight
    controllers: set[str | None]
    unbidden: bool  # it left its level of its own accord


class Losses(Check):
    """The search finds losses in batches, so this keeps what it will need to know of each flight."""

    def __init__(self, sky: Sky, limits: Limits) -> None:
        super().__init__(sky, limits)
        self._spells: defaultdict[str, list[_Spell]] = defaultdict(list)
        # When, and with whom a conflict was predicted if the words were the instructor's.
        self._instructed: defaultdict[str, list[tuple[float, set[str]]]] = defaultdict(list)

    def hear(self, exchange: Exchange) -> None:
        if exchange.heard and exchange.said["commands"]:
            callsign = exchange.said["callsign"]
            foreseen = {note["other"] for note in exchange.conflicts} if exchange.by_instructor else set()
            if foreseen or not exchange.by_instructor:
                self._instructed[callsign].append((exchange.elapsed_s, foreseen))

    def see(self) -> None:
        for callsign, flight in self.sky.flights.items():
            unbidden = not flight.emergencies.isdisjoint(_LEAVING_ITS_LEVEL)
            now = _Spell(self.sky.now_s, flight.first_s, self.sky.controllers(flight), unbidden)
            if not (spells := self._spells[callsign]) or spells[-1][1:] != now[1:]:
                spells.append(now)

    def judge(self, loss: Loss) -> Finding:
        then = [
            spells[max(bisect_right(spells, loss.start_s, key=lambda spell: spell.from_s) - 1, 0)]
            for callsign in loss.callsigns
            if (spells := self._spells[callsign])
        ]
        excuse: Excuse | None = None
        if any(spell.unbidden for spell in then):
            excuse = "emergency"
        elif any(loss.start_s - spell.first_s < NO_TIME_TO_ACT_S for spell in then):
            excuse = "handed_over_so"
        elif self._set_up_by_instructor(loss):
            excuse = "instructors_own"
        facts = {"apart_nm": loss.distance_nm, "apart_ft": loss.vertical_ft, "lasted_s": loss.end_s - loss.start_s}
        controllers = {frequency for spell in then for frequency in spell.controllers} or {None}
        return Finding(
            "loss_of_separation", loss.start_s, loss.callsigns, "", facts, controllers, loss.position, excuse
        )

    def _set_up_by_instructor(self, loss: Loss) -> bool:
        """The last clearance to either aircraft was the instructor's, and led to it."""
        before = [each for name in loss.callsigns for each in self._instructed[name] if each[0] <= loss.start_s]
        return bool(before) and not max(reversed(before), key=lambda each: each[0])[1].isdisjoint(loss.callsigns)
