"""One aircraft's commands, carried out as they fall due."""

import math
import re
from collections.abc import Callable
from enum import Enum, auto
from itertools import chain

from bridge.aviation.chart import Chart, Runway
from bridge.aviation.clearances import tuned
from bridge.aviation.commands import Command
from bridge.aviation.performance import bounded, ordered_fpm
from bridge.flying.agenda import Agenda
from bridge.flying.autopilot import UNSTABLE_FT, Autopilot
from bridge.flying.exercise import FlightPlan
from bridge.flying.orders import Create, FollowOwnRoute, Order, Remove, SelectRate, SelectSpeed, SetLimits
from bridge.flying.simulator import AircraftState

CIRCUIT_FT = 3000  # above the runway, after a take-off or a go-around with no level given
ROLLING_KT = 30  # a drag model divides by the speed, so a take-off starts at this one
CLIMB_OUT_KT = 290
CLIMB_OUT_FT = 400  # above the runway, from where a departure turns


class Phase(Enum):
    WAITING = auto()  # at the threshold, and not yet in the simulator
    TAKING_OFF = auto()  # up to CLIMB_OUT_FT
    AIRBORNE = auto()
    LANDED = auto()


class Cockpit:
    def __init__(self, time: float, state: AircraftState, chart: Chart, plan: FlightPlan | None = None) -> None:
        """A scenario's aircraft has no `plan`."""
        self.autopilot = autopilot = Autopilot(time, state, chart)
        self.agenda = Agenda(autopilot, self._airborne, self._notice)
        self.plan = plan
        self.frequency = tuned((plan and plan.frequency) or chart.frequency)
        self.squawk = plan.squawk if plan else None
        self.notices: list[str] = []
        self.phase = Phase.WAITING if plan and plan.runway else Phase.AIRBORNE
        self._orders: list[Order] = []
        self._landing_cancelled = False
        self._departure = chart.runways[plan.runway] if plan and plan.runway else None
        self._expected: str | None = None  # runway
        self._steering = "heading" if plan and plan.heading_deg is not None else "resume_navigation"
        self._parked = state
        if plan and self._airborne():
            autopilot.cruise_kt = plan.speed_kt
        if plan:
            autopilot.nav.route = [fix for fix in plan.route if fix != plan.position]
            if self._airborne() and plan.heading_deg is None:
                autopilot.steer(autopilot.nav.follow_route())

    @property
    def state(self) -> AircraftState:
        return self.autopilot.state

    @property
    def on_ground(self) -> bool:
        return self.phase is Phase.WAITING or (self.phase is Phase.TAKING_OFF and not self.autopilot.level_ft)

    @property
    def _vectored(self) -> bool:
        return self._steering in ("heading", "turn", "present_heading")

    @property
    def _routed(self) -> bool:
        return self._steering in ("direct", "resume_navigation")

    def create(self, speed_kt: float) -> list[Order]:
        state = self.state
        return [
            Create(state.callsign, state.type, state.position, state.track_deg, state.altitude_ft, speed_kt),
            self.limits(),
        ]

    def limits(self) -> SetLimits:
        return SetLimits(self.state.callsign, self.autopilot.performance)

    def fly(self, time: float, state: AircraftState | None) -> list[Order]:
        """The orders for this update. `state` is None while the simulator does not show the aircraft."""
        self.autopilot.see(time, state if state and self.phase is not Phase.WAITING else self.state)
        self._climb_out()
        for command in self.agenda.due():
            self._begin(command)
        self._land()
        if self.autopilot.stuck():
            self._notice(f"stopped at {self.state.altitude_ft:.0f} ft: the simulator will not fly the cleared level")
        orders, self._orders = self._orders, []
        return orders if self.phase in (Phase.WAITING, Phase.LANDED) else orders + self.autopilot.orders()

    def _airborne(self) -> bool:
        return self.phase is Phase.AIRBORNE

    def _notice(self, text: str) -> None:
        self.notices.append(f"{self.state.callsign} {text}")

    def _begin(self, command: Command) -> None:
        if command.traits.flown == "yes" and command.channel in HANDLERS:
            HANDLERS[command.channel](self, command)
        elif command.traits.flown != "nothing to fly":
            self._notice(f"does not fly: {command.value if command.traits.value == 'echo' else command.action}")

    def _vertical(self, command: Command) -> None:
        autopilot, state, can = self.autopilot, self.state, self.autopilot.performance
        if command.action == "level_off":
            autopilot.climb_to(round(state.altitude_ft + state.vertical_rate_fpm / 15, -2))
        elif command.feet is not None:
            levels_ft = (state.altitude_ft, autopilot.level_ft or state.altitude_ft)
            if command.bound and all(bounded(command, command.feet, feet) == feet for feet in levels_ft):
                return
            if autopilot.on_localizer and command.feet > state.altitude_ft + 200:
                autopilot.may_descend = False
            rate_fpm = None
            if command.fix in autopilot.nav.chart.fixes:
                minutes = (
                    60 * max(autopilot.nav.distance_to(command.fix or "") - 2, 0.5) / max(state.groundspeed_kt, 60)
                )
                usual = can.usual_rate_fpm(state.altitude_ft, command.feet)
                rate_fpm = min(max(1.1 * abs(command.feet - state.altitude_ft) / minutes, usual), can.max_rate_fpm)
            autopilot.climb_to(command.feet, rate_fpm)
        elif autopilot.level_ft is not None:
            autopilot.rate_fpm = ordered_fpm(command, can.usual_rate_fpm(state.altitude_ft, autopilot.level_ft))
        elif command.action == "vertical_rate":
            self._orders.append(SelectRate(state.callsign, command.number))

    def _lateral(self, command: Command) -> None:
        autopilot, nav, fix = self.autopilot, self.autopilot.nav, str(command.value)
        sign = -1 if command.direction == "left" else 1
        match command.action:
            case "heading":
                autopilot.steer(nav.heading(command.number + nav.chart.variation_deg, command.direction))
            case "turn":
                autopilot.steer(nav.turn(sign * command.number))
            case "present_heading":
                autopilot.steer(nav.turn(0))
            case "orbit":
                autopilot.steer(nav.turn(sign * math.inf))
            case "direct" if fix in self.state.route or (fix not in nav.chart.fixes and re.fullmatch(r"\w+", fix)):
                autopilot.steer(None)
                self._orders.append(FollowOwnRoute(self.state.callsign, fix))
                self._steering = "resume_navigation"
                return
            case "direct" | "hold" if fix not in nav.chart.fixes:
                self._notice(f"does not fly {command.action} {fix}: the fix is not on the chart")
                return
            case "direct":
                autopilot.steer(nav.direct(fix, command.direction))
            case "hold":
                autopilot.steer(nav.hold(fix, command.direction))
            case "offset":
                if not nav.offset_nm and not (autopilot.manoeuvre and self._routed):
                    autopilot.steer(nav.parallel())
                nav.offset_nm = sign * command.number
                return
            case "cancel_offset" if self.plan or not nav.offset_nm or self._steering != "resume_navigation":
                nav.offset_nm = 0
                return
            case _ if self.plan:
                autopilot.steer(nav.rejoin_route())
            case _:
                autopilot.steer(None)
                self._orders.append(FollowOwnRoute(self.state.callsign))
        self._steering = command.action

    def _speed(self, command: Command) -> None:
        autopilot, can = self.autopilot, self.autopilot.performance
        autopilot.cruise_kt = autopilot.cruise_kt or self.state.airspeed_kt
        knots = {"present_speed": self.state.airspeed_kt, "minimum_speed": 1.3 * can.final_kt}.get(command.action)
        if knots:
            command = Command(action="speed", value=round(knots), unit="kt")
        autopilot.speed = None if command.action == "resume_speed" else command

    def _contact(self, command: Command) -> None:
        self.frequency = tuned(command.value)

    def _squawk(self, command: Command) -> None:
        self.squawk = str(command.value)

    def _expect(self, command: Command) -> None:
        self._expected = str(command.value) if command.value else self._expected

    def _arrive(self, command: Command) -> None:
        match command.action:
            case "cancel_landing":
                self._landing_cancelled = True
            case "cancel_approach":
                self.autopilot.break_off()
            case "go_around":
                self._go_around()
            case _:
                self._approach(command)

    def _depart(self, command: Command) -> None:
        if command.action == "takeoff":
            if self.phase is Phase.WAITING:
                self._take_off(command)
        elif self.phase is Phase.TAKING_OFF and not self.autopilot.level_ft:  # it has not rotated, so it can stop
            self._orders.append(Remove(self.state.callsign))
            self.phase, self.autopilot.nav.state = Phase.WAITING, self._parked

    def _runway(self, command: Command) -> Runway | None:
        runways, name = self.autopilot.nav.chart.runways, command.value or self._expected
        if not command.value and self.autopilot.runway:
            return self.autopilot.runway
        if name:
            return runways.get(str(name))

        def misfit(runway: Runway) -> tuple[bool, float]:
            to_go, right = runway.final(self.state.position)
            return to_go < 0, abs(right)

        return min(runways.values(), key=misfit, default=None)

    def _approach(self, command: Command) -> None:
        autopilot, runway = self.autopilot, self._runway(command)
        if runway is None:
            self._notice(f"does not fly {command.action}: the runway is not on the chart")
            return
        if runway != autopilot.runway:
            changing = autopilot.on_localizer
            autopilot.break_off()
            if changing or command.type == "visual" or not (self._vectored or command.action == "intercept"):
                # With no vector, it finishes its routing if that leads to the final, and then finds its own way.
                routed = autopilot.manoeuvre if self._leads_to(runway) and command.type != "visual" else None
                autopilot.steer(chain(routed or (), autopilot.nav.onto_final(runway), autopilot.nav.localizer(runway)))
        autopilot.runway = runway
        autopilot.may_descend |= command.action != "intercept"
        autopilot.cruise_kt = autopilot.cruise_kt or self.state.airspeed_kt
        self._landing_cancelled &= command.action != "land"

    def _leads_to(self, runway: Runway) -> bool:
        nav = self.autopilot.nav
        ends = runway.final(nav.chart.fixes[nav.route[-1]]) if nav.route else (math.inf, 0)
        return self._routed and not nav.offset_nm and (not nav.route or math.hypot(*ends) < 40)

    def _go_around(self) -> None:
        autopilot = self.autopilot
        runway, final = autopilot.runway, autopilot.on_localizer
        autopilot.break_off()
        if runway and final:
            autopilot.steer(autopilot.nav.heading(runway.course_deg - autopilot.nav.drift_deg, None))
        floor_ft = math.ceil(((runway.elevation_ft if runway else 0) + CIRCUIT_FT - 200) / 500) * 500
        autopilot.climb_to(max(floor_ft, round(self.state.altitude_ft, -2)))
        autopilot.speed, autopilot.cruise_kt, self._steering = None, 1.4 * autopilot.performance.final_kt, "heading"
        self._landing_cancelled = False
        self.agenda.go_around()

    def _land(self) -> None:
        autopilot, to_go_nm = self.autopilot, self.autopilot.to_go_nm
        if to_go_nm is None or to_go_nm > 1 or not self._airborne():
            return
        reasons = {
            "not cleared for the approach": not autopilot.may_descend,
            "its landing clearance was cancelled": self._landing_cancelled,
            "too high": autopilot.above_glide_ft > UNSTABLE_FT,
        }
        if reason := next(filter(reasons.get, reasons), None):
            self._notice(f"goes around: {reason}")
            self._go_around()
        elif to_go_nm <= 0:
            self._notice("has landed")
            self._orders.append(Remove(self.state.callsign))
            self.phase = Phase.LANDED

    def _take_off(self, command: Command) -> None:
        runway = self.autopilot.nav.chart.runways.get(str(command.value)) or self._departure
        if runway is None:
            return
        self.autopilot.nav.state = self.state._replace(
            position=(runway.lat, runway.lon), track_deg=runway.course_deg, altitude_ft=runway.elevation_ft
        )
        self._departure, self.phase = runway, Phase.TAKING_OFF
        self._orders += [
            *self.create(ROLLING_KT),
            SelectSpeed(self.state.callsign, self.autopilot.performance.final_kt + 30),
        ]

    def _climb_out(self) -> None:
        """Rotate at speed, and at 400 ft take up the route and whatever was cleared on the ground."""
        autopilot, runway = self.autopilot, self._departure
        if runway is None or self.phase is not Phase.TAKING_OFF:
            return
        if autopilot.level_ft is None and self.state.airspeed_kt >= autopilot.performance.final_kt:
            autopilot.climb_to(round(runway.elevation_ft + CIRCUIT_FT, -2))
        if self.state.altitude_ft >= runway.elevation_ft + CLIMB_OUT_FT:
            self.phase, autopilot.cruise_kt = Phase.AIRBORNE, min(CLIMB_OUT_KT, 0.85 * autopilot.performance.max_kt)
            autopilot.steer(autopilot.nav.follow_route())


# For each channel that has an action which is flown.
HANDLERS: dict[str, Callable[[Cockpit, Command], None]] = {
    "level": Cockpit._vertical,
    "rate": Cockpit._vertical,
    "lateral": Cockpit._lateral,
    "offset": Cockpit._lateral,
    "speed": Cockpit._speed,
    "contact": Cockpit._contact,
    "squawk": Cockpit._squawk,
    "expect_approach": Cockpit._expect,
    "runway": Cockpit._expect,
    "approach": Cockpit._arrive,
    "landing": Cockpit._arrive,
    "takeoff": Cockpit._depart,
    "ground": Cockpit._depart,
}
