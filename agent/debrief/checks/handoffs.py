"""Aircraft that the sector's controller kept too long, or sent where nobody answers."""

from agent.debrief.checks.base import Check
from agent.debrief.exchanges import Exchange
from agent.debrief.findings import Excuse, Finding
from agent.debrief.rubric import Limits
from agent.debrief.sky import Flight, Sky
from bridge.aviation.clearances import tuned
from bridge.flying.runways import is_landing


class Handoffs(Check):
    def __init__(self, sky: Sky, limits: Limits) -> None:
        super().__init__(sky, limits)
        self._inside_s: dict[Flight, float] = {}  # when it was last in the airspace, on our frequency
        self._overdue: dict[Flight, Finding] = {}
        self._misread: dict[str, bool] = {}  # whether a flight's last hand-off was read back with an injected error

    def hear(self, exchange: Exchange) -> None:
        flight = self.sky.flights.get(exchange.said["callsign"] or "")
        if flight is None or not any(command["action"] == "contact" for command in exchange.said["commands"]):
            return
        if exchange.heard:
            self._misread[flight.callsign] = bool(exchange.error) or not exchange.confirmed
        elif exchange.said.get("type") == "check_in" and not self._misread.get(flight.callsign, True):
            self.sky.find("wrong_frequency", flight, excuse=flight.excuse_on("contact"), frequency=flight.frequency)

    def see(self) -> None:
        sky, own = self.sky, tuned(self.sky.chart.frequency)
        tower = sky.chart.station("tower")
        has_tower = tower is not None and own is not None and tuned(tower.frequency) != own
        for flight in sky.flights.values() if sky.chart.outlines or has_tower else ():
            kept = flight.frequency == own if own and flight.frequency else not flight.holds("contact")
            if not kept or flight.holds("leave_frequency"):
                self._inside_s.pop(flight, None)
                if (found := self._overdue.get(flight)) and found.kind == "missed_handoff":
                    found.kind, found.facts["late_s"] = "late_handoff", sky.now_s - found.at_s
            elif flight in self._overdue or flight.on_ground:
                continue
            elif has_tower and self._is_short_of_landing(flight):
                self._find(flight, "tower", sky.now_s)
            elif sky.in_airspace(flight):
                self._inside_s[flight] = sky.now_s
            elif sky.now_s - (left_s := self._inside_s.get(flight, sky.now_s)) > self.limits.handoff_s:
                self._find(flight, "boundary", left_s)

    def _is_short_of_landing(self, flight: Flight) -> bool:
        final = self.sky.final_of(flight)
        return final is not None and is_landing(final[1], flight.as_traffic, self.limits.tower_nm)

    def _find(self, flight: Flight, form: str, at_s: float) -> None:
        excuse: Excuse | None = "emergency" if flight.emergencies else None
        found = self.sky.find("missed_handoff", flight, form=form, excuse=excuse, final_nm=self.limits.tower_nm)
        found.at_s, self._overdue[flight] = at_s, found
