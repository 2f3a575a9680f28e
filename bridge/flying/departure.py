"""A take-off, from the moment it leaves the ground until it may turn, and the level and route that it takes up."""

from bridge.aviation.chart import Runway
from bridge.aviation.commands import Command
from bridge.flying.arrival import PLATFORM_FT, Arrival
from bridge.flying.autopilot import Autopilot
from bridge.flying.events import CannotFlyError, Refused
from bridge.flying.plans import FlightPlan
from bridge.flying.routing import Routing
from bridge.flying.steering import Steering

CLIMB_OUT_KT = 290
CLIMB_OUT_FT = 400  # above the runway, from where a departure turns


class Departure:
    def __init__(
        self, autopilot: Autopilot, steering: Steering, routing: Routing, arrival: Arrival, plan: FlightPlan | None
    ) -> None:
        self.runway_name = plan.runway if plan else None  # that it last took off from, or is to
        self.climbing_out = False
        self.airborne_at: float | None = None  # when it last passed CLIMB_OUT_FT
        self._autopilot, self._nav, self._steering, self._routing = autopilot, autopilot.nav, steering, routing
        self._arrival = arrival
        self._level_ft = plan.cleared_level_ft if plan and plan.runway else None
        self.to_circuit = plan is None or plan.circuit or not plan.runway  # as it does after a touch and go

    @property
    def runway(self) -> Runway | None:
        return self._nav.chart.runways.get(self.runway_name or "")

    def lift_off(self, name: str) -> None:
        nav, autopilot, chart = self._nav, self._autopilot, self._nav.chart
        runway, can, sid_name = chart.runways[name], nav.performance, self._routing.procedures["SID"]
        sid = chart.sids.get(sid_name or "")
        if sid and sid_name and name != self.runway_name:
            try:
                self._routing.load_sid(sid_name, sid, name, waiting=True)
            except CannotFlyError as error:
                filed = Command(action="procedure", value=sid_name, type="SID")
                nav.events.append(Refused(nav.state.callsign, filed, error.reason, error.name))
                nav.route = []
        self.runway_name, self.climbing_out = name, True
        level_ft = self._level_ft or (sid.level_ft if sid else None) or chart.initial_level_ft
        level_ft = level_ft or round(runway.elevation_ft + PLATFORM_FT, -2)
        self._steering.steer(nav.line(runway.threshold, runway.course_deg))
        autopilot.vertical.go_to(max(level_ft, runway.elevation_ft + 2 * CLIMB_OUT_FT), "SID")
        autopilot.speeds.reset(min(CLIMB_OUT_KT, 0.85 * can.max_kt))
        autopilot.speeds.phase_kt = can.final_kt + 20

    def see(self) -> None:
        runway = self.runway
        if not (runway and self.climbing_out and self._nav.state.altitude_ft >= runway.elevation_ft + CLIMB_OUT_FT):
            return
        self.climbing_out, self.airborne_at, self._autopilot.speeds.phase_kt = False, self._nav.time, None
        if self.to_circuit:
            self._arrival.fly_circuit(runway, "upwind")
        else:
            self._steering.steer(self._routing.follow(runway.threshold), on_route=True)
        self.to_circuit = True
