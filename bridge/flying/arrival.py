"""Approaches, circuits and go-arounds, down to the decision to land."""

import math
from collections.abc import Callable

from bridge.aviation.chart import Runway
from bridge.aviation.commands import Command
from bridge.aviation.geometry import turn_to
from bridge.aviation.procedures import Side
from bridge.flying.autopilot import Autopilot
from bridge.flying.circuit import Circuit
from bridge.flying.events import CannotFlyError, GoAroundReason, TooFastOnFinal, WentAround, WillNotIntercept
from bridge.flying.navigation import Manoeuvre
from bridge.flying.routing import Routing
from bridge.flying.runways import Traffic, occupant
from bridge.flying.speeds import SLOWING_KT_NM
from bridge.flying.steering import Steering

PLATFORM_FT = 3000  # above the runway: where an approach begins, and where a go-around with no level given ends
UNSTABLE_FT = 400  # above the glide path at one mile
UNSTABLE_KT = 30  # above the final speed there
DECISION_NM = 0.3  # for a landing clearance that has not come, and for a low approach
NOT_STOPPING = ("touch_and_go", "low_approach", "option")


def platform_ft(runway: Runway | None) -> float:
    return math.ceil(((runway.elevation_ft if runway else 0) + PLATFORM_FT - 200) / 500) * 500


class Arrival:
    def __init__(self, autopilot: Autopilot, steering: Steering, routing: Routing, traffic: Traffic) -> None:
        self.expected: str | None = None  # runway
        self.landing: str | None = None  # the action of its landing clearance, or of what took that back
        self.circuit: Circuit | None = None
        self.side: Side | None = None  # of its circuits, once it has been given one
        self.on_go_around: Callable[[], None] = lambda: None
        self._autopilot, self._nav, self._steering, self._routing = autopilot, autopilot.nav, steering, routing
        self._traffic = traffic
        self._last: Runway | None = None  # that it was last cleared to approach
        self._circling: Runway | None = None
        self._told: set[type] = set()  # about this approach

    @property
    def runway(self) -> Runway | None:
        """That it is going to, as far as it knows."""
        chart = self._nav.chart
        name = self.expected or self._routing.arrival_runway or chart.arrival_runway
        return self._autopilot.runway or (self.circuit and self.circuit.runway) or chart.runways.get(name or "")

    def name_of(self, runway: Runway) -> str:
        return next((name for name, each in self._nav.chart.runways.items() if each == runway), "")

    def _named(self, command: Command) -> Runway:
        runways, position = self._nav.chart.runways, self._nav.state.position

        def misfit(runway: Runway) -> tuple[bool, float]:
            to_go, right = runway.final(position)
            return to_go < 0, abs(right)

        nearest = min(runways.values(), key=misfit, default=None)
        runway = runways.get(str(command.value)) if command.value else self.runway or nearest
        if runway is None:
            raise CannotFlyError("unknown_runway")
        return runway

    def vectored(self) -> None:
        """It has been given another way to go."""
        self._told.discard(WillNotIntercept)
        self.circuit, self._autopilot.speeds.phase_kt = None, None

    def begin(self, command: Command) -> None:
        match command.action:
            case "cancel_landing":
                self.landing = command.action
            case "cancel_approach":
                self._cancel()
            case "go_around":
                self.go_around()
            case "missed_approach":
                self._published_missed_approach()
            case "circle":
                self._circle(command)
            case "join":
                self._join(command)
            case "extend_downwind" | "short_approach" | "turn_base":
                self._adjust(command)
            case "full_stop":
                self.landing = "land" if self.landing in NOT_STOPPING else self.landing
            case "approach" | "intercept":
                self._approach(command, self._named(command))
            case _:
                self._cleared_to_land(command)

    def _cancel(self) -> None:
        autopilot = self._autopilot
        own_way = autopilot.runway and not (autopilot.on_localizer or self._steering.vectored)
        autopilot.break_off()
        self.landing, self._circling, self._routing.passes_holds = None, None, False
        if own_way and self._nav.on_route:
            self._steering.follow_route()
        elif own_way and self._nav.holding_at is None:
            self._steering.steer(self._nav.turn(0), vectored=True)

    def _cleared_to_land(self, command: Command) -> None:
        runway = self._named(command) if command.value else self._circling or self._named(command)
        if self.circuit and runway == self.circuit.runway:
            self.circuit.extended = False
        elif runway != self._circling:
            self._approach(command, runway)
        self.landing = command.action

    def _approach(self, command: Command, runway: Runway) -> None:
        autopilot, nav, routing, steering = self._autopilot, self._nav, self._routing, self._steering
        to_start = routing.direct(command.fix, None) if command.fix else None
        if runway != autopilot.runway or to_start:
            changing, visual = autopilot.on_localizer, command.type == "visual"
            autopilot.break_off()
            self.vectored()
            self._told, self._circling, self.landing = set(), None, None
            routing.passes_holds = routing.leaving = True
            if to_start or changing or visual or not (steering.vectored or command.action == "intercept"):
                # With no vector, it finishes its routing if that leads to the final, and then finds its own way.
                keeps = not (to_start or visual or changing) and self._leads_to(runway)
                if keeps:
                    routing.hold, autopilot.manoeuvre = None, self._own_way(autopilot.manoeuvre, runway)
                else:
                    on_route = to_start is not None and nav.index(command.fix) is not None
                    steering.steer(self._own_way(to_start, runway), on_route=on_route)
        autopilot.runway = self._last = runway
        autopilot.may_descend |= command.action != "intercept"
        autopilot.speeds.take_over()

    def _leads_to(self, runway: Runway) -> bool:
        nav = self._nav
        if nav.offset_nm or not nav.on_route:
            return self._steering.direct
        ends = [runway.final(nav.place(leg.fix)) for leg in nav.route if leg.fix]
        return not ends or math.hypot(*ends[-1]) < 40

    def _own_way(self, first: Manoeuvre | None, runway: Runway) -> Manoeuvre:
        nav, vertical = self._nav, self._autopilot.vertical
        yield from first or ()
        floor_ft = max(platform_ft(runway), nav.chart.minimum_ft(nav.state.position) or 0)
        if vertical.cleared_ft > floor_ft and self._autopilot.may_descend:
            vertical.go_to(floor_ft)
        to_go, right = runway.final(nav.state.position)
        in_line = abs(turn_to(nav.state.track_deg, runway.course_deg)) < 45 and to_go > 2.5 * abs(right) + 1.5
        yield from nav.line(runway.threshold, runway.course_deg) if in_line else nav.onto_final(runway)

    def _circle(self, command: Command) -> None:
        if self._autopilot.runway is None:
            raise CannotFlyError("not_on_approach")
        runway = self._named(command)
        self._circling = runway if runway != self._autopilot.runway else None

    def _join(self, command: Command) -> None:
        runway = self._named(command)
        if command.type not in ("downwind", "base", "crosswind", "upwind", None):
            self._approach(command, runway)
            return
        self.keep_to(command)
        self.fly_circuit(runway, command.type or "downwind")

    def keep_to(self, command: Command) -> None:
        """The side that it gives, if any, for every circuit that begins from now on."""
        if command.direction:
            self.side = "left" if command.direction == "left" else "right"

    def change_side(self, command: Command) -> None:
        """Once it has turned out, or is on an approach, the side is for its next circuit."""
        circuit = self.circuit
        runway = circuit.runway if circuit else self._named(command)
        self.keep_to(command)
        if not self._autopilot.runway and (circuit is None or circuit.on_upwind):
            self.fly_circuit(runway, "upwind" if circuit else "downwind")

    def fly_circuit(self, runway: Runway, leg: str) -> None:
        autopilot = self._autopilot
        circuit = Circuit(autopilot, runway, self.side or runway.circuit)
        autopilot.break_off()
        legs = {"upwind": circuit.upwind, "crosswind": circuit.crosswind, "base": circuit.base}
        self._steering.steer(legs.get(leg, circuit.downwind)())
        self.circuit, self._last, self._circling, self._told = circuit, runway, None, set()
        autopilot.vertical.go_to(circuit.level_ft)
        autopilot.speeds.cruise_kt = max(autopilot.speeds.cruise_kt or 0, circuit.speed_kt)
        autopilot.speeds.phase_kt = circuit.speed_kt

    def _adjust(self, command: Command) -> None:
        circuit = self.circuit
        if circuit is None or self._autopilot.runway:
            raise CannotFlyError("not_in_circuit" if circuit is None else "too_late")
        circuit.extended = command.action == "extend_downwind"
        circuit.short, circuit.turning = command.action == "short_approach", command.action == "turn_base"

    def go_around(self) -> None:
        """Round the circuit again, or by the published missed approach, or else straight ahead."""
        autopilot, nav = self._autopilot, self._nav
        runway, final, circuit = autopilot.runway, autopilot.on_localizer, self.circuit
        autopilot.break_off()
        autopilot.speeds.reset(1.4 * nav.performance.final_kt)
        self.landing, self._circling, self._routing.passes_holds = None, None, False
        if circuit and runway:
            self.fly_circuit(runway, "upwind")
        elif circuit:
            autopilot.vertical.go_to(circuit.level_ft)
        elif runway and runway.missed_approach and final:
            self._published_missed_approach()
        else:
            if runway and (final or not self._steering.vectored):
                self._steering.steer(nav.track(runway.course_deg) if final else nav.turn(0), vectored=True)
            autopilot.vertical.go_to(max(platform_ft(runway), round(nav.state.altitude_ft, -2)))
        self.on_go_around()

    def _published_missed_approach(self) -> None:
        autopilot, nav, runway = self._autopilot, self._nav, self._last
        if runway is None or runway.missed_approach is None:
            raise CannotFlyError("no_missed_approach" if runway else "not_on_approach")
        if autopilot.runway:
            self.go_around()
            return
        nav.route = list(runway.missed_approach.route)

        def missed() -> Manoeuvre:
            """No turn comes before the threshold, or below 400 ft."""
            while runway.established(nav.state.position, nav.state.track_deg) or (
                nav.state.altitude_ft < runway.elevation_ft + 400
            ):
                yield nav.onto(runway.threshold, runway.course_deg)
            yield from self._routing.follow()

        self._steering.steer(missed(), on_route=True)
        autopilot.vertical.go_to(runway.missed_approach.level_ft)

    def see(self, *, needs_clearance: bool) -> bool:
        """Carry the approach on. True on touching down."""
        autopilot, runway, to_go_nm = self._autopilot, self._autopilot.runway, self._autopilot.to_go_nm
        if runway is None:
            return False
        if to_go_nm is None:
            self._check_intercept(runway)
        elif self._circling:
            self._break_for(self._circling, runway, to_go_nm)
        elif reason := self._reason_to_go_around(runway, to_go_nm, needs_clearance):
            self._nav.events.append(WentAround(self._nav.state.callsign, reason))
            self.go_around()
        elif self.landing == "low_approach" and to_go_nm < DECISION_NM:
            self.go_around()
        elif to_go_nm < 6 and autopilot.may_descend:
            state, slowed_kt = self._nav.state, SLOWING_KT_NM * max(to_go_nm - 1, 0)
            if state.airspeed_kt - slowed_kt > self._nav.performance.final_kt + UNSTABLE_KT - 10:
                self._tell(TooFastOnFinal(state.callsign, round(state.airspeed_kt)))
            return to_go_nm <= 0
        return False

    def _tell(self, event: TooFastOnFinal | WillNotIntercept) -> None:
        if type(event) not in self._told:
            self._told.add(type(event))
            self._nav.events.append(event)

    def _check_intercept(self, runway: Runway) -> None:
        nav = self._nav
        if self._steering.vectored and (self._autopilot.manoeuvre is None or nav.settled) and not nav.captures(runway):
            along = nav.meets(runway.threshold, runway.course_deg)
            if along is None or not 1 < -along < 30 or abs(turn_to(runway.course_deg, nav.state.track_deg)) >= 110:
                self._tell(WillNotIntercept(nav.state.callsign, self.name_of(runway)))

    def _break_for(self, other: Runway, runway: Runway, to_go_nm: float) -> None:
        """Step aside to a parallel runway, or leave the approach at circuit height for the other's circuit."""
        landing, parallel = self.landing, abs(turn_to(runway.course_deg, other.course_deg)) < 20
        if parallel and to_go_nm < 6:
            self._approach(Command(action="approach"), other)
        elif to_go_nm < 2 or self._nav.state.altitude_ft < Circuit(self._autopilot, other, "left").level_ft + 100:
            self.side = None
            self.fly_circuit(other, "downwind")
        self.landing = landing

    def _reason_to_go_around(self, runway: Runway, to_go_nm: float, needs_clearance: bool) -> GoAroundReason | None:
        if to_go_nm > 1:
            return None
        autopilot, state, deciding = self._autopilot, self._nav.state, to_go_nm < DECISION_NM
        reasons: dict[GoAroundReason, object] = {
            "not_cleared_for_approach": not autopilot.may_descend,
            "landing_cancelled": self.landing == "cancel_landing",
            "too_high": autopilot.above_glide_ft > UNSTABLE_FT,
            "too_fast": state.airspeed_kt > self._nav.performance.final_kt + UNSTABLE_KT,
            "no_landing_clearance": deciding and needs_clearance and self.landing is None,
            "runway_occupied": to_go_nm < 0.1 and occupant(runway, self._traffic()),
        }
        return next((reason for reason, holds in reasons.items() if holds), None)
