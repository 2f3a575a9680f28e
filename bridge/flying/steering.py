"""Lateral clearances as manoeuvres: headings, routings, holds, radials, offsets and deviations."""

import math
import re

from bridge.aviation.chart import Runway
from bridge.aviation.commands import Command
from bridge.aviation.geometry import along_and_right, bearing_deg, turn_to
from bridge.aviation.units import NM_PER_KM
from bridge.flying import holding
from bridge.flying.autopilot import Autopilot
from bridge.flying.events import CannotFlyError
from bridge.flying.navigation import JOIN_DEG, Manoeuvre
from bridge.flying.orders import FollowOwnRoute, Order
from bridge.flying.routing import Routing

VECTORS = ("heading", "turn", "present_heading", "track", "start_turn")
DEVIATION_S = 300  # no weather is simulated, so it is clear of it after this long
DEVIATION_NM, DEVIATION_DEG = 8, 30  # where no limit is given


def _sign(command: Command) -> int:
    """Right is positive."""
    return -1 if command.direction == "left" else 1


class Steering:
    def __init__(self, autopilot: Autopilot, routing: Routing, *, planned: bool) -> None:
        """An aircraft that is not `planned` has its route in the simulator, until it is given one here."""
        self.vectored = False
        self.direct = False  # to a fix that is off its route
        self.orders: list[Order] = []
        self._autopilot, self._nav, self._routing, self._planned = autopilot, autopilot.nav, routing, planned
        self._in_simulator = not planned  # it follows the simulator's route
        self._deviation: float | None = None  # when it ends
        self._over: str | None = None  # a fix of the simulator's route, which it is being steered over

    @property
    def deviating(self) -> bool:
        return self._deviation is not None

    def steer(self, manoeuvre: Manoeuvre | None, *, on_route: bool = False, vectored: bool = False) -> None:
        self._autopilot.steer(manoeuvre, on_route=on_route)
        self._routing.hold = self._deviation = self._over = None
        self.vectored, self.direct, self._in_simulator = vectored, False, False
        if not on_route:
            self._autopilot.vertical.leave_procedure()

    def follow_route(self) -> None:
        self.steer(self._routing.follow(), on_route=True)

    def resume(self) -> None:
        if self._planned or self._nav.route:
            if not self._nav.route and not self._nav.on_route:
                raise CannotFlyError("bad_route", "it has no route left")
            self.steer(self._routing.rejoin(), on_route=True)
        else:
            self._hand_back(None)

    def _hand_back(self, fix: str | None) -> None:
        self.steer(None)
        self.orders.append(FollowOwnRoute(self._nav.state.callsign, fix))
        self._in_simulator = True

    def fly_over(self, fixes: set[str]) -> None:
        """The simulator would turn before a fix of its own route, so the last miles to one are steered from here."""
        nav, autopilot = self._nav, self._autopilot
        for fix in fixes:
            self._routing.fly_over(fix)
        if not self._in_simulator or autopilot.on_localizer:
            return
        if self._over and self._over not in fixes:
            self._hand_back(None)
        elif not (self._over or autopilot.manoeuvre) and self._turns_soon(fixes):
            self._over = nav.state.route[0]
            autopilot.steer(nav.to(nav.place(self._over)))

    def _turns_soon(self, fixes: set[str]) -> bool:
        """At the next fix of the simulator's route, if that is one of these."""
        nav, route = self._nav, self._nav.state.route
        if len(route) < 2 or route[0] not in fixes or route[0] not in nav.chart.fixes:
            return False
        fix, onward = nav.place(route[0]), nav.chart.fixes.get(route[1])
        corner = abs(turn_to(bearing_deg(nav.state.position, fix), bearing_deg(fix, onward))) if onward else 150
        early_nm = nav.radius_nm * math.tan(math.radians(min(corner, 175) / 2))
        return nav.distance_to(route[0]) < 1.5 * early_nm + 1 + 2 * nav.step_nm

    def begin(self, command: Command, said: list[Command], runway: Runway | None) -> None:
        """`runway` is the one that it has left or is going to."""
        nav, routing, fix = self._nav, self._routing, str(command.value)
        directs = [str(each.value) for each in said if each.action == "direct"]
        match command.action:
            case action if action in VECTORS:
                self.steer(self._vector(command, runway), vectored=True)
            case "orbit":
                self._orbit(command)
            case "direct" if not self._planned and nav.index(fix) is None and self._simulator_has(fix):
                self._hand_back(fix)
            case "direct":
                self.steer(routing.direct(fix, command.direction), on_route=nav.index(fix) is not None)
                self.direct = not nav.on_route
            case "hold" | "hold_here":
                self._hold(command)
            case "leave_hold":
                self._leave_hold()
            case "route":
                assert isinstance(command.value, list)
                routing.reroute(command.value, directs[-1] if directs and command.when else None)
                self.follow_route()
            case "airway":
                routing.join_airway(fix, command.fix or next(iter(directs), None))
                self.follow_route()
            case "radial":
                self._radial(command, any(each.action in VECTORS for each in said))
            case "offset" | "deviation" | "cancel_offset":
                self._offset(command)
            case _:
                self.resume()

    def _simulator_has(self, fix: str) -> bool:
        """Where it does not tell its routes, it is left to refuse a fix that is not on the chart."""
        return fix in self._nav.state.route or (fix not in self._nav.chart.fixes and bool(re.fullmatch(r"\w+", fix)))

    def _vector(self, command: Command, runway: Runway | None) -> Manoeuvre:
        nav, sign = self._nav, _sign(command)
        match command.action, command.type:
            case "heading", _:
                return nav.heading(nav.true_deg(command.number), command.direction)
            case "track", _:
                return nav.track(nav.true_deg(command.number))
            case "turn", _:
                return nav.turn(sign * command.number)
            case "start_turn", _:
                return nav.turn(sign * math.inf)
            case _, "runway" if runway:
                return nav.heading(runway.course_deg)
            case _, "straight" if runway:
                return nav.track(runway.course_deg)
        return nav.turn(0)

    def _orbit(self, command: Command) -> None:
        """After a single one it carries on with what it was doing."""
        autopilot, nav, sign = self._autopilot, self._nav, _sign(command)
        if command.type != "once":
            self.steer(nav.turn(sign * math.inf))
            return
        before, final = None if self._over else autopilot.manoeuvre, (autopilot.runway, autopilot.may_descend)
        on_route, in_simulator, self._over = nav.on_route, self._in_simulator, None
        autopilot.break_off()

        def once() -> Manoeuvre:
            yield from nav.turn(sign * 360)
            nav.settled, (autopilot.runway, autopilot.may_descend) = True, final
            if in_simulator:
                self.orders.append(FollowOwnRoute(nav.state.callsign))
            yield from self._routing.follow() if on_route else before or ()

        autopilot.steer(once(), on_route=on_route)

    def _hold(self, command: Command) -> None:
        nav, routing, fix = self._nav, self._routing, str(command.value or "")
        place = nav.place(fix) if fix else nav.state.position
        hold = holding.as_cleared(command, nav.chart.holds.get(fix))
        self._autopilot.break_off()
        self._autopilot.speeds.take_over()
        if (at := nav.index(fix)) is not None:
            if not nav.on_route or nav.holding_at is not None:
                del nav.route[:at]
                self.follow_route()
            routing.hold, nav.offset_nm, self._deviation = (fix, hold), 0, None
            return

        def there() -> Manoeuvre:
            yield from routing.towards(place, hold) if fix else ()
            yield from routing.pattern(fix, place, hold)
            yield from routing.rejoin()

        self.steer(there())

    def _leave_hold(self) -> None:
        """Over the fix, and on along the route. A hold that it has not yet reached is not flown."""
        nav, routing = self._nav, self._routing
        published = next((at for at, leg in enumerate(nav.route) if leg.hold), None)
        if nav.holding_at is not None:
            routing.leaving = True
        elif routing.hold:
            routing.hold = None
        elif published is not None and nav.on_route:
            nav.route[published] = nav.route[published].model_copy(update={"hold": False})
        elif nav.on_route or self.vectored:
            raise CannotFlyError("not_holding")
        else:
            self.resume()

    def _radial(self, command: Command, on_vector: bool) -> None:
        """From the heading given with it, if that leads there."""
        nav, place, radial = self._nav, self._nav.place(command.fix), self._nav.true_deg(command.number)
        facing_out = abs(turn_to(nav.state.track_deg, radial)) < 90
        outbound = command.direction == "outbound" if command.direction else facing_out
        course, vector = radial if outbound else radial + 180, self._autopilot.manoeuvre if on_vector else None

        def out_nm() -> float:
            return along_and_right(place, radial, nav.state.position)[0]

        def joined() -> Manoeuvre:
            for heading in vector or ():
                yield heading
                if nav.turns_onto(place, course) or nav.settled:
                    break
            heading = nav.heading_deg
            while on_vector and (nav.meets(place, radial) or 0) > 0 and not nav.turns_onto(place, course):
                yield heading
            if out_nm() < 0:  # on the far side of the station, where there is no such radial
                yield from nav.to(place)
            while outbound or out_nm() > 1:
                aside_nm = abs(along_and_right(place, radial, nav.state.position)[1])
                nav.settled = nav.on_line(place, course)
                yield nav.onto(place, course, 90 if not outbound and aside_nm > out_nm() / 2 else JOIN_DEG)
            onward = self._routing.direct(command.fix or "", None) if nav.index(command.fix) is not None else None
            yield from onward or nav.track(course)

        self.steer(joined())

    def _offset(self, command: Command) -> None:
        nav, sign = self._nav, _sign(command)
        if command.action == "cancel_offset":
            self._deviation = None
            if self._in_simulator and nav.offset_nm:
                self._hand_back(None)
            nav.offset_nm = 0
            return
        if not nav.offset_nm and not nav.on_route:
            in_simulator, vectored = self._in_simulator, self.vectored
            self.steer(nav.line(nav.state.position, nav.state.track_deg), vectored=vectored)
            self._in_simulator = in_simulator
        if command.action == "offset":
            nav.offset_nm, nav.join_deg, self._deviation = sign * command.number, JOIN_DEG, None
            return
        if command.unit in ("nm", "km"):  # the most that it may deviate by
            nav.offset_nm = sign * 0.9 * command.number * (NM_PER_KM if command.unit == "km" else 1)
        else:
            nav.offset_nm = sign * DEVIATION_NM
        nav.join_deg = min(command.number, 90) if command.unit == "deg" else DEVIATION_DEG
        self._deviation = nav.time + DEVIATION_S

    def see(self) -> None:
        if self._deviation and self._nav.time >= self._deviation:
            self._offset(Command(action="cancel_offset"))
