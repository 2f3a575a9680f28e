"""One aircraft: its commands handed to the part that flies each, from the holding point to the exit."""

from collections.abc import Callable

from bridge.aviation.chart import Chart, Runway
from bridge.aviation.clearances import tuned
from bridge.aviation.commands import Command
from bridge.aviation.geometry import whole_heading
from bridge.aviation.procedures import ProcedureKind
from bridge.aviation.routes import Route
from bridge.flying.agenda import Agenda
from bridge.flying.arrival import NOT_STOPPING, Arrival
from bridge.flying.autopilot import Autopilot
from bridge.flying.conditions import Senses, watch
from bridge.flying.departure import Departure
from bridge.flying.events import CannotFlyError, Event, Landed
from bridge.flying.ground import Ground, Stage
from bridge.flying.navigation import Navigator
from bridge.flying.orders import Create, Order, Remove, SelectRate, SetLimits
from bridge.flying.plans import Filed
from bridge.flying.profile import Profile
from bridge.flying.routing import Routing
from bridge.flying.runways import Traffic, is_free
from bridge.flying.simulator import AircraftState
from bridge.flying.speeds import is_below_limit
from bridge.flying.steering import Steering

Said = list[Command]


class Cockpit:
    def __init__(self, time: float, state: AircraftState, chart: Chart, traffic: Traffic, filed: Filed | None) -> None:
        """A scenario's aircraft has nothing `filed`."""
        plan = self.plan = filed.plan if filed else None
        self.nav = nav = Navigator(state, chart, time)
        self.autopilot = autopilot = Autopilot(nav)
        self.routing = Routing(nav, filed.route if filed else Route())
        self.steering = Steering(autopilot, self.routing, planned=plan is not None)
        self.arrival = Arrival(autopilot, self.steering, self.routing, traffic)
        self.departure = Departure(autopilot, self.steering, self.routing, self.arrival, plan)
        self.agenda = Agenda(autopilot, self._senses(), self._begin)
        self.profile = Profile(autopilot, self.agenda, plan)
        self.arrival.on_go_around = self.agenda.go_around
        self.ground = Ground(nav, plan.runway, traffic) if plan and plan.runway else None
        self.frequency = tuned((plan and plan.frequency) or chart.frequency)
        self.squawk = plan.squawk if plan else None
        self.requested_level_ft = (filed.plan.requested_level_ft or filed.route.level_ft) if filed else None
        self.seq: int | None = None  # of the last reply that it has taken in
        self.created = False  # in the simulator, by us
        self._traffic = traffic
        self._orders: list[Order] = []
        self._unreleased = bool(plan and plan.runway and plan.released)
        if self.ground:
            nav.state = self.ground.state(0)
        elif plan:
            autopilot.speeds.cruise_kt = plan.speed_kt
            self.steering.vectored = plan.heading_deg is not None
            if plan.heading_deg is None:
                self.steering.follow_route()
            if plan.cleared_level_ft is not None:
                autopilot.vertical.go_to(plan.cleared_level_ft)
            if plan.cleared_approach:
                self.agenda.add([Command(action="approach")])

    @property
    def state(self) -> AircraftState:
        return self.nav.state

    @property
    def airborne(self) -> bool:
        """And high enough to turn."""
        return self.ground is None and not self.departure.climbing_out

    @property
    def shown(self) -> bool:
        """A departure that another tower releases is ours once it is airborne."""
        return not (self.plan and self.plan.runway and self.plan.released) or self.departure.airborne_at is not None

    @property
    def gone(self) -> bool:
        return self.ground is not None and self.ground.stage is Stage.GONE

    def create(self, speed_kt: float) -> list[Order]:
        state, self.created = self.state, True
        self.autopilot.resend()
        heading_deg = self.nav.heading_deg
        return [
            Create(state.callsign, state.type, state.position, heading_deg, state.altitude_ft, speed_kt),
            self.limits(),
        ]

    def enter(self) -> None:
        """Its pilot is to be told what it was cleared to before the exercise began."""
        plan, in_force, self.seq = self.plan, self.agenda.in_force, 0
        if plan and plan.cleared_level_ft is not None:
            in_force.hold_level(plan.cleared_level_ft)
        if plan and plan.heading_deg is not None and not plan.runway:
            in_force.begin(Command(action="heading", value=whole_heading(plan.heading_deg)), [], unasked=True)
        if plan and plan.cleared_approach and not plan.runway:
            in_force.begin(Command(action="approach"), [], unasked=True)

    def limits(self) -> SetLimits:
        return SetLimits(self.state.callsign, self.nav.performance)

    def events(self) -> list[Event]:
        """Each once."""
        events, self.nav.events = self.nav.events, []
        in_force = self.agenda.in_force
        for event in events:
            in_force.note(event)
        in_force.see(self.arrival, self.steering, on_ground=self.ground is not None)
        news = in_force.news(self.agenda.waiting()) if self.shown else None
        return [*events, news] if news else events

    def fly(self, time: float, state: AircraftState | None) -> list[Order]:
        """The orders for this update. `state` is None while the simulator does not show the aircraft."""
        self.autopilot.see(time, self.ground.state(time - self.nav.time) if self.ground else state or self.state)
        self._depart()
        self.steering.see()
        self.agenda.work(airborne=self.airborne)
        if self.airborne:
            self.profile.fly()
        self.steering.fly_over(self.agenda.waits_at())
        if self.airborne and self.arrival.see(needs_clearance=self._with_tower()):
            self._touch_down()
        selected = [] if self.ground else self.autopilot.orders()
        orders, self._orders, self.steering.orders = [*self._orders, *self.steering.orders, *selected], [], []
        return orders

    def _with_tower(self) -> bool:
        """Only where the exercise's controller is the tower does it wait for a landing clearance."""
        chart = self.nav.chart
        towers = {tuned(station.frequency) for station in chart.stations if station.role == "tower"}
        return chart.frequency is not None and tuned(chart.frequency) in towers

    def _senses(self) -> Senses:
        def vacated() -> Callable[[], bool]:
            if self.ground and self.ground.stage is not Stage.VACATED:
                self.ground.crossed = False
            return lambda: self.ground is not None and self.ground.crossed

        return {
            "airborne": lambda: lambda: self.airborne and self.arrival.landing not in NOT_STOPPING,
            "vacated": vacated,
            "traffic": lambda: self.ground.behind() if self.ground else None,
            "weather": lambda: (lambda: not self.steering.deviating) if self.steering.deviating else None,
        }

    def _begin(self, command: Command, said: Said) -> None:
        if command.traits.flown == "yes" and command.channel in HANDLERS:
            HANDLERS[command.channel](self, command, said)
            if command.action == "cross" and command.time and command.channel != "cross":  # with a level or a speed
                self._time(command, said)
            self.profile.give_way(command, said)
        elif command.traits.flown != "nothing to fly":
            raise CannotFlyError("not_flown")

    def _runway(self) -> Runway | None:
        """That it is going to, or has just left."""
        return self.autopilot.runway or self.departure.runway or self.arrival.runway

    def _level(self, command: Command, said: Said) -> None:
        autopilot, vertical = self.autopilot, self.autopilot.vertical
        if command.action == "cross":
            vertical.cross(command, said)
        else:
            runway = self._runway()
            if command.action == "height" and runway is None:
                raise CannotFlyError("unknown_runway")
            ground_ft = runway.elevation_ft if runway and command.action == "height" else 0
            # A level given before take-off is the one to climb via the SID to.
            via = any(each.action == "procedure" and each.direction for each in said)
            keeps_via = command.action != "level_off" and (via or self.departure.airborne_at == self.nav.time)
            vertical.level(command, said, keeps_via=keeps_via, ground_ft=ground_ft)
        if autopilot.on_localizer and (vertical.cleared_ft > self.state.altitude_ft + 200 or not command.feet):
            autopilot.leave_glide_path()
        autopilot.reselect()

    def _limit(self, command: Command, _: Said) -> None:
        ends = watch(command.until, self.autopilot, self._senses()) if command.until else None
        self.autopilot.vertical.set_limit(command, ends)

    def _rate(self, command: Command, _: Said) -> None:
        vertical = self.autopilot.vertical
        vertical.rate = None if command.action == "resume_rate" else command
        if vertical.level_ft is None and command.action == "vertical_rate":
            self._orders.append(SelectRate(self.state.callsign, command.number))

    def _cancel_restriction(self, command: Command, _: Said) -> None:
        if command.fix and all(leg.fix != command.fix for _, leg in self.nav.legs_ahead()):
            raise CannotFlyError("not_on_route", command.fix)
        if command.type != "speed":
            self.autopilot.vertical.cancel(command.fix)
        if command.type != "level":
            self.autopilot.speeds.cancel(command.fix)
            self.autopilot.speeds.released |= command.type == "speed" and not command.fix

    def _speed(self, command: Command, said: Said) -> None:
        low = is_below_limit(min(self.state.altitude_ft, self.autopilot.vertical.cleared_ft))
        speeds = self.autopilot.speeds
        # With no speed of the controller's to end, "no speed restriction" can only mean the standing ones.
        if command.action == "resume_speed" and command in said and not speeds.controlled:
            self._cancel_restriction(Command(action="cancel_restriction", type="speed"), said)
        speeds.begin(command, said, low=low)
        self.autopilot.reselect()

    def _time(self, command: Command, _: Said) -> None:
        self.autopilot.speeds.cross_at(command)

    def _lateral(self, command: Command, said: Said) -> None:
        self.steering.begin(command, said, self._runway())
        if not (command.action == "orbit" and command.type == "once") and command.channel == "lateral":
            self.arrival.vectored()

    def _procedure(self, command: Command, said: Said) -> None:
        kind: ProcedureKind = "SID" if command.type == "SID" or command.direction == "climb" else "STAR"
        routing, before = self.routing, self.nav.route
        name, procedure = routing.find(str(command.value or ""), kind)
        if kind == "SID":
            runway = next(
                (str(each.value) for each in said if each.action in ("runway", "takeoff") and each.value), None
            )
            routing.load_sid(name, procedure, runway or self.departure.runway_name, waiting=not self.airborne)
        else:
            routing.load_star(name, procedure, self.arrival.expected)
        steered = any(each.channel == "lateral" and not each.when for each in said)
        if self.airborne and not steered:
            if self.nav.route is not before:
                self.steering.follow_route()
            elif not self.nav.on_route and self.nav.route and not self.autopilot.runway:
                self.steering.resume()
            else:
                routing.hold, routing.leaving = None, True
        if command.direction and self.airborne:
            given = any(each.action == "level" and each.when == command.when for each in said)
            self.autopilot.vertical.take_via(kind, said, level_given=given, top_ft=procedure.level_ft)
            self.autopilot.reselect()
        elif command.direction:
            self.agenda.defer(command, said, lambda: self.airborne)

    def _arrive(self, command: Command, _: Said) -> None:
        self.arrival.begin(command)
        routing = self.agenda.in_force.command("lateral")
        if command.action == "cancel_approach" and routing and routing.action == "direct" and self.steering.vectored:
            self.steering.begin(routing.changed(direction=None), [], None)

    def _circuit_side(self, command: Command, _: Said) -> None:
        """Given on the runway, it keeps a departure in the circuit."""
        if self.ground or self.departure.climbing_out:
            self.arrival.keep_to(command)
            self.departure.to_circuit = True
        else:
            self.arrival.change_side(command)

    def _expect(self, command: Command, said: Said) -> None:
        """A runway that is assigned, and not only expected, also chooses the last part of its STAR."""
        self.arrival.expected = str(command.value) if command.value else self.arrival.expected
        following = self.airborne and self.nav.on_route and self.nav.holding_at is None and not self.autopilot.runway
        alone = not any(each.channel in ("procedure", "approach", "landing", "lateral", "join") for each in said)
        if command.action == "runway" and following and alone and self.routing.change_runway(str(command.value)):
            hold = self.routing.hold
            self.steering.follow_route()
            self.routing.hold = hold

    def _contact(self, command: Command, _: Said) -> None:
        if command.action == "contact":
            self.frequency = tuned(command.value)

    def _squawk(self, command: Command, _: Said) -> None:
        self.squawk = str(command.value)

    def _on_ground(self, command: Command, said: Said) -> None:
        if self.ground:
            self.ground.begin(command)
        elif command.action == "vacate":
            self.agenda.defer(command, said, lambda: self.ground is not None)
        else:
            raise CannotFlyError("too_late" if self.departure.climbing_out else "not_on_ground")

    def _depart(self) -> None:
        nav, ground = self.nav, self.ground
        self._unreleased &= ground is not None and ground.stage is Stage.HOLDING
        if ground and self._unreleased and is_free(ground.runway, self._traffic(), nav.chart.runways.values()):
            ground.begin(Command(action="takeoff", immediate=True))
            self._unreleased, nav.state = False, ground.state(1)
        if ground and ground.stage is Stage.LIFTING_OFF:
            self.ground = None
            self.departure.lift_off(ground.name)
            self._orders += self.create(self.state.airspeed_kt)
        self.departure.see()

    def _touch_down(self) -> None:
        arrival, runway = self.arrival, self.autopilot.runway
        assert runway is not None
        stopping = arrival.landing != "touch_and_go" and not (arrival.landing == "option" and arrival.circuit)
        self.ground = Ground(self.nav, arrival.name_of(runway), self._traffic)
        self.ground.touch_down(stopping=stopping)
        self.autopilot.break_off()
        arrival.landing, self.nav.route, self.routing.procedures["SID"] = None, [], None
        self._orders.append(Remove(self.state.callsign))
        if stopping:
            self.nav.events.append(Landed(self.state.callsign, self.ground.name))


# For each channel that has an action which is flown.
HANDLERS: dict[str, Callable[[Cockpit, Command, Said], None]] = {
    "level": Cockpit._level,
    "level_limit": Cockpit._limit,
    "rate": Cockpit._rate,
    "cancel_restriction": Cockpit._cancel_restriction,
    "speed": Cockpit._speed,
    "cross": Cockpit._time,
    "lateral": Cockpit._lateral,
    "offset": Cockpit._lateral,
    "procedure": Cockpit._procedure,
    "circuit_side": Cockpit._circuit_side,
    "contact": Cockpit._contact,
    "squawk": Cockpit._squawk,
    **dict.fromkeys(("expect_approach", "runway"), Cockpit._expect),
    **dict.fromkeys(("approach", "landing", "circle", "missed_approach", "join", "full_stop"), Cockpit._arrive),
    **dict.fromkeys(("extend_downwind", "short_approach", "turn_base"), Cockpit._arrive),
    **dict.fromkeys(("takeoff", "ground", "vacate", "cross_runway"), Cockpit._on_ground),
}
