"""Wake turbulence: miles on final, and minutes between departures, by ICAO's categories."""

import itertools
from collections import defaultdict

from agent.debrief.checks.base import Check
from agent.debrief.findings import Finding
from agent.debrief.rubric import Limits
from agent.debrief.sky import Flight, Sky
from bridge.aviation.performance import size_of
from bridge.flying.runways import is_on

# By the leader and the follower: miles on final, and seconds after take-off.
MINIMA = {
    ("super", "heavy"): (5, 120),
    ("super", "medium"): (7, 180),
    ("super", "light"): (8, 180),
    ("heavy", "heavy"): (4, 0),
    ("heavy", "medium"): (5, 120),
    ("heavy", "light"): (6, 120),
    ("medium", "light"): (5, 120),
}
TOLERANCE_NM, TOLERANCE_S = 0.2, 10
FINAL_NM = 15
BELOW_FT = 1000  # a follower further below than this is out of the wake


def _minima(leader: Flight, follower: Flight) -> tuple[int, int]:
    return MINIMA.get((size_of(leader.fields.get("type")).wake, size_of(follower.fields.get("type")).wake), (0, 0))


class Wake(Check):
    def __init__(self, sky: Sky, limits: Limits) -> None:
        super().__init__(sky, limits)
        self._pairs: dict[tuple[Flight, Flight], Finding] = {}
        self._rolling: dict[Flight, str] = {}  # with its runway
        self._departed: dict[str, tuple[Flight, float]] = {}  # the last from each runway

    def see(self) -> None:
        finals: defaultdict[str, list[tuple[float, Flight]]] = defaultdict(list)
        for flight in self.sky.flights.values() if self.sky.chart.runways else ():
            self._follow_departure(flight)
            if final := self.sky.final_of(flight):
                to_go = final[1].final(flight.position)[0]
                if to_go < FINAL_NM and flight.altitude_ft < final[1].elevation_ft + 2000 + 400 * to_go:
                    finals[final[0]].append((to_go, flight))
        for queue in finals.values():
            for (ahead_nm, leader), (behind_nm, follower) in itertools.pairwise(sorted(queue, key=lambda one: one[0])):
                self._on_final(leader, follower, behind_nm - ahead_nm)

    def _on_final(self, leader: Flight, follower: Flight, miles: float) -> None:
        """A crew that follows by sight keeps its own distance."""
        needed = _minima(leader, follower)[0]
        by_sight = follower.visual or follower.cleared.get("approach", {}).get("type") == "visual"
        if by_sight or miles >= needed - TOLERANCE_NM or leader.altitude_ft - follower.altitude_ft >= BELOW_FT:
            return
        if found := self._pairs.get((leader, follower)):
            found.facts["apart_nm"] = min(miles, found.facts["apart_nm"])
        else:
            self._pairs[leader, follower] = self.sky.find(
                "wake_spacing", follower, leader, form="final", apart_nm=miles, needed_nm=needed
            )

    def _follow_departure(self, flight: Flight) -> None:
        if flight.on_ground:
            for name, runway in self.sky.chart.runways.items() if flight.holds("takeoff") else ():
                if is_on(runway, flight.as_traffic):
                    self._rolling.setdefault(flight, name)
        elif used := self._rolling.pop(flight, None):
            leader, left_s = self._departed.get(used, (None, 0.0))
            self._departed[used], apart_s = (flight, self.sky.now_s), self.sky.now_s - left_s
            if leader and apart_s < (needed_s := _minima(leader, flight)[1]) - TOLERANCE_S:
                self.sky.find("wake_spacing", flight, leader, form="departure", apart_s=apart_s, needed_s=needed_s)
