"""Two aircraft given, or found on, one runway."""

import math
from typing import NamedTuple

from agent.debrief.checks.base import Check
from agent.debrief.exchanges import Exchange
from agent.debrief.findings import Excuse
from agent.debrief.rubric import Limits
from agent.debrief.sky import LANDINGS, Flight, Sky
from bridge.aviation.chart import Runway
from bridge.aviation.geometry import meeting_nm, moved
from bridge.aviation.separation import AIRBORNE_KT
from bridge.flying.runways import HALF_WIDTH_NM, is_landing, is_on, length_nm

ENTRIES = ("takeoff", "line_up", "cross_runway")
SHORT_FINAL_NM = 2.0
LANDS_NM = 0.5  # nearer than this, the runway must be clear
SAME_CONFLICT_S = 120


class Use(NamedTuple):
    action: str
    name: str  # of the runway


def _share_ground(one: Runway, other: Runway) -> bool:
    """They are one strip, or they cross."""
    ends = one.threshold, moved(one.threshold, one.course_deg, length_nm(one))
    edges = [
        moved(moved(other.threshold, other.course_deg, along), other.course_deg + 90, aside * HALF_WIDTH_NM)
        for along, aside in ((0.1, -1), (length_nm(other), -1), (length_nm(other), 1), (0.1, 1))
    ]
    return one == other or meeting_nm(*ends, edges) < math.inf


class Runways(Check):
    def __init__(self, sky: Sky, limits: Limits) -> None:
        super().__init__(sky, limits)
        self._given: dict[Flight, Use] = {}  # until it has been used or taken back
        self._found_s: dict[frozenset[Flight], float] = {}

    def hear(self, exchange: Exchange) -> None:
        flight = self.sky.flights.get(exchange.said["callsign"] or "")
        if flight is None or exchange.heard is None or exchange.error:
            return
        for command in exchange.said["commands"]:
            action = command["action"]
            if action not in (*ENTRIES, *LANDINGS) or command.get("when"):
                continue
            if name := self._runway_of(flight, command["value"]):
                self._given[flight] = use = Use(action, name)
                for other in self.sky.flights.values():
                    if other is not flight and (form := self._obstacle(use, flight, other)):
                        self._find(flight, other, form, name, action, exchange.excuse)

    def see(self) -> None:
        flights = self.sky.flights
        self._given = {flight: use for flight, use in self._given.items() if self._stands(use, flight)}
        grounded = [flight for flight in flights.values() if flight.on_ground]
        for flight in flights.values() if grounded else ():
            if (final := self.sky.final_of(flight)) and is_landing(final[1], flight.as_traffic, LANDS_NM):
                for other in grounded:
                    if is_on(final[1], other.as_traffic) and not self._is_rolling(other):
                        excuse = flight.excuse_on("landing") or other.excuse_on("ground")
                        self._find(flight, other, "over_the_threshold", final[0], "land", excuse)

    def _runway_of(self, flight: Flight, said: str | None) -> str | None:
        runways = self.sky.chart.runways
        if said:
            return said if said in runways else None
        return min(runways, key=lambda name: math.hypot(*runways[name].final(flight.position)), default=None)

    def _stands(self, use: Use, flight: Flight) -> bool:
        runway = self.sky.chart.runways.get(use.name)
        if runway is None or self.sky.flights.get(flight.callsign) is not flight or not flight.holds(use.action):
            return False
        if use.action in ENTRIES:
            return flight.on_ground and use.action != "cross_runway"  # one that crosses is seen on the runway
        to_go, right = runway.final(flight.position)
        return not flight.on_ground and not (to_go < 0 and abs(right) < 0.2)

    def _is_rolling(self, flight: Flight) -> bool:
        use = self._given.get(flight)
        departs = use.action == "takeoff" if use else flight.holds("touch_and_go")
        return departs and flight.number("groundspeed_kt") >= AIRBORNE_KT

    def _obstacle(self, use: Use, flight: Flight, other: Flight) -> str | None:
        """What the other aircraft is doing, if that forbids this use of the runway."""
        runways, theirs = self.sky.chart.runways, self._given.get(other)
        runway = runways[use.name]
        shares = theirs and self._stands(theirs, other) and _share_ground(runway, runways[theirs.name])
        doing = theirs.action if theirs and shares else None
        on_it = is_on(runway, other.as_traffic)
        if doing in LANDINGS:
            return "cleared_to_land"
        if use.action in LANDINGS:
            # One that has landed, or is rolling, will be gone in time.
            return "waiting" if doing in ENTRIES and not self._is_rolling(other) else None
        if not other.holds("go_around") and is_landing(runway, other.as_traffic, SHORT_FINAL_NM):
            return "on_short_final"
        if use.action == "line_up":
            return None
        return "cleared_for_takeoff" if doing == "takeoff" else "on_the_runway" if on_it else None

    def _find(self, flight: Flight, other: Flight, form: str, runway: str, action: str, excuse: Excuse | None) -> None:
        pair, now_s = frozenset((flight, other)), self.sky.now_s
        if now_s - self._found_s.get(pair, -math.inf) > SAME_CONFLICT_S:
            self._found_s[pair] = now_s
            use = "land" if action in LANDINGS else action
            self.sky.find(
                "runway_conflict", flight, other, form=form, excuse=excuse, runway=runway, use_word=f"use_{use}"
            )
