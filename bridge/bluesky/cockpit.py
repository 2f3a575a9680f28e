"""One aircraft's commands, carried out as they fall due."""

import math
import re
from itertools import chain

from bridge.bluesky.agenda import Agenda
from bridge.bluesky.autopilot import UNSTABLE_FT, Autopilot
from bridge.bluesky.conditions import AIRBORNE_FT
from bridge.bluesky.exercise import Flight
from bridge.bluesky.simulator import State
from bridge.chart import Chart, Runway
from bridge.clearances import channel, number, tuned
from bridge.commands import Command
from bridge.performance import EXPEDITE, bounded

CIRCUIT_FT = 3000  # above the runway, after a take-off or a go-around with no level given
ROLLING_KT = 30  # BlueSky's drag model divides by the speed, so a take-off starts at this one
CLIMB_OUT_KT = 290
_VISUAL_FLYING = frozenset({"touch_and_go", "low_approach", "option", "join", "extend_downwind", "short_approach"})


class Cockpit:
    def __init__(self, time: float, state: State, chart: Chart, flight: Flight | None = None) -> None:
        """`flight` is the exercise's plan for it; a scenario's aircraft has none."""
        self.autopilot = autopilot = Autopilot(time, state, chart)
        self.agenda = Agenda(autopilot, self._airborne, self._notice)
        self.flight = flight
        self.frequency = tuned((flight and flight.frequency) or chart.frequency)
        self.notices: list[str] = []
        self.gone = False  # it has landed
        self._lines: list[str] = []
        self._landing_cancelled = False
        self._departure = chart.runways[flight.runway] if flight and flight.runway else None  # until airborne
        self._expected: str | None = None  # runway
        self._steering = "heading" if flight and flight.heading_deg is not None else "resume_navigation"
        self._parked = state
        self.waiting = self._departure is not None  # on the ground, and not yet in BlueSky
        if flight and not self.waiting:
            autopilot.cruise_kt = flight.speed_kt
        if flight:
            autopilot.nav.route = [fix for fix in flight.route if fix != flight.position]
            if not self.waiting and flight.heading_deg is None:
                autopilot.steer(autopilot.nav.follow_route())

    @property
    def state(self) -> State:
        return self.autopilot.state

    @property
    def _vectored(self) -> bool:
        return self._steering in ("heading", "turn", "present_heading")

    @property
    def _routed(self) -> bool:
        return self._steering in ("direct", "resume_navigation")

    def create(self, speed_kt: float) -> list[str]:
        state = self.state
        place = f"{state.position[0]:.6f},{state.position[1]:.6f},{state.track_deg % 360 or 360:.1f}"
        return [f"CRE {state.callsign},{state.type},{place},{state.altitude_ft:.0f},{speed_kt:.0f}", self.envelope()]

    def envelope(self) -> str:
        can = self.autopilot.performance
        return f"ENVELOPE {self.state.callsign},{can.ceiling_ft},{can.max_mach + 0.01:.2f},{can.max_rate_fpm}"

    def fly(self, time: float, state: State | None) -> list[str]:
        """BlueSky's commands for this picture. `state` is None while BlueSky does not show the aircraft."""
        self.autopilot.see(time, state if state and not self.waiting else self.state)
        self._climb_out()
        for command in self.agenda.due():
            self._begin(command)
        self._land()
        if self.autopilot.stuck():
            self._notice(f"stopped at {self.state.altitude_ft:.0f} ft: BlueSky will not fly the cleared level")
        lines, self._lines = self._lines, []
        return lines if self.waiting or self.gone else lines + self.autopilot.commands()

    def _airborne(self) -> bool:
        return self._departure is None

    def _notice(self, text: str) -> None:
        self.notices.append(f"{self.state.callsign} {text}")

    def _begin(self, command: Command) -> None:
        name = channel(command)
        if name in ("level", "rate"):
            self._vertical(command)
        elif name in ("lateral", "offset"):
            self._lateral(command)
        elif name == "speed":
            self._speed(command)
        else:
            self._other(command)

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
            faster = EXPEDITE * can.usual_rate_fpm(state.altitude_ft, autopilot.level_ft)
            autopilot.rate_fpm = faster if command.action == "expedite" else number(command) or None
        elif number(command):
            self._lines.append(f"VS {state.callsign},{number(command):.0f}")

    def _lateral(self, command: Command) -> None:
        autopilot, nav, fix = self.autopilot, self.autopilot.nav, str(command.value)
        sign = -1 if command.direction == "left" else 1
        match command.action:
            case "heading":
                autopilot.steer(nav.heading(number(command) + nav.chart.variation_deg, command.direction))
            case "turn" | "present_heading":
                autopilot.steer(nav.turn(sign * number(command)))
            case "orbit":
                autopilot.steer(nav.turn(sign * math.inf))
            case "direct" if fix in self.state.route or (fix not in nav.chart.fixes and re.fullmatch(r"\w+", fix)):
                autopilot.steer(None)
                self._lines.append(f"DIRECT {self.state.callsign},{fix}")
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
                nav.offset_nm = sign * number(command)
                return
            case "cancel_offset" if self.flight or not nav.offset_nm or self._steering != "resume_navigation":
                nav.offset_nm = 0
                return
            case _ if self.flight:
                autopilot.steer(nav.rejoin_route())
            case _:
                autopilot.steer(None)
                self._lines.append(f"LNAV {self.state.callsign},ON")
        self._steering = command.action

    def _speed(self, command: Command) -> None:
        autopilot, can = self.autopilot, self.autopilot.performance
        autopilot.cruise_kt = autopilot.cruise_kt or self.state.airspeed_kt
        knots = {"present_speed": self.state.airspeed_kt, "minimum_speed": 1.3 * can.final_kt}.get(command.action)
        if knots:
            command = Command(action="speed", value=round(knots), unit="kt")
        autopilot.speed = command if number(command) else None

    def _other(self, command: Command) -> None:
        autopilot = self.autopilot
        match command.action:
            case "contact":
                self.frequency = tuned(command.value)
            case "expect_approach" | "runway" if command.value:
                self._expected = str(command.value)
            case "approach" | "intercept" | "land" if self._airborne():
                self._approach(command)
            case "cancel_landing":
                self._landing_cancelled = True
            case action if action in _VISUAL_FLYING:
                self._notice(f"does not fly {action}: it has no visual circuit")
            case "cancel_approach":
                autopilot.break_off()
            case "go_around" if self._airborne():
                self._go_around()
            case "takeoff" if self.waiting:
                self._take_off(command)
            case "cancel_takeoff" | "hold_position" if self._departure and not self.waiting and not autopilot.level_ft:
                self._lines.append(f"DEL {self.state.callsign}")
                self.waiting, autopilot.nav.state = True, self._parked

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
        if to_go_nm is None or to_go_nm > 1 or self.gone:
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
            self._lines.append(f"DEL {self.state.callsign}")
            self.gone = True

    def _take_off(self, command: Command) -> None:
        runway = self.autopilot.nav.chart.runways.get(str(command.value)) or self._departure
        if runway is None:
            return
        self.autopilot.nav.state = self.state._replace(
            position=(runway.lat, runway.lon), track_deg=runway.course_deg, altitude_ft=runway.elevation_ft
        )
        self._departure, self.waiting = runway, False
        self._lines += [
            *self.create(ROLLING_KT),
            f"SPD {self.state.callsign},{self.autopilot.performance.final_kt + 30}",
        ]

    def _climb_out(self) -> None:
        """Rotate at speed, and at 400 ft take up the route and whatever was cleared on the ground."""
        autopilot, runway = self.autopilot, self._departure
        if runway is None or self.waiting:
            return
        if autopilot.level_ft is None and self.state.airspeed_kt >= autopilot.performance.final_kt:
            autopilot.climb_to(round(runway.elevation_ft + CIRCUIT_FT, -2))
        if self.state.altitude_ft >= runway.elevation_ft + AIRBORNE_FT:
            self._departure, autopilot.cruise_kt = None, min(CLIMB_OUT_KT, 0.85 * autopilot.performance.max_kt)
            autopilot.steer(autopilot.nav.follow_route())
