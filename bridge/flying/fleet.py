"""Every aircraft of an exercise: brought in on time, flown, reported and taken away. No sockets and no clock."""

from typing import Any

from bridge.aviation.commands import Command
from bridge.aviation.geometry import bearing_deg, distance_nm
from bridge.aviation.performance import sound_kt, true_kt
from bridge.flying.cockpit import Cockpit, Phase
from bridge.flying.exercise import Exercise, FlightPlan
from bridge.flying.orders import Order, Remove
from bridge.flying.simulator import AircraftState, Update
from bridge.traffic import MAX_AIRCRAFT, MAX_FIXES

KNOWN_FIXES = 150
LEAVES_NM = 40  # beyond the chart's farthest point, an exercise's flight is removed
APPEARS_S = 30  # the simulator has this long to show an aircraft that it was told to create
_FILED = ("telephony", "stand", "origin", "destination", "alternate", "requested_level_ft", "persons_on_board")


class Fleet:
    def __init__(self, exercise: Exercise, from_s: float = 0.0) -> None:
        """Flights due before `from_s` are taken to be in the simulator already, or gone."""
        self.chart = exercise.chart
        self.cockpits: dict[str, Cockpit] = {}
        self.time = from_s
        self._exercise = exercise
        self._plans = {plan.callsign: plan for plan in exercise.flights if not plan.runway}
        due = (plan for plan in exercise.flights if plan.at_s >= from_s)
        self._to_come = sorted(due, key=lambda plan: plan.at_s)[::-1]
        self._seen: dict[str, float] = {}
        self._removed: set[str] = set()  # until the simulator stops showing them
        self._replies: list[tuple[float, str, list[Command]]] = []
        self._notices: list[str] = []
        self._nearby: dict[tuple[int, int], list[str]] = {}  # fixes, by whole degrees
        points = [*self.chart.fixes.values(), *self.chart.sector, *(f.start(self.chart) for f in exercise.flights)]
        self._centre = points[0] if points else (0, 0)
        self._reach_nm = max((distance_nm(self._centre, point) for point in points), default=0) + LEAVES_NM

    def obey(self, callsign: str, commands: list[Command], delay_s: float = 0.0) -> None:
        """Fly a reply once the pilot has had time to say it, and never before an earlier one."""
        due = max([self.time + delay_s, *(due for due, name, _ in self._replies if name == callsign)])
        self._replies.append((due, callsign, commands))

    def fly(self, update: Update) -> list[Order]:
        """The orders for this update."""
        self.time = update.time
        self._extend_chart(update)
        shown = {state.callsign: state for state in update.aircraft if state.finite}
        self._removed &= shown.keys()
        orders = self._adopt(shown) + self._bring_in()
        due, self._replies = (
            [r for r in self._replies if r[0] <= self.time],
            [r for r in self._replies if r[0] > self.time],
        )
        for _, callsign, commands in due:
            if cockpit := self.cockpits.get(callsign):
                cockpit.agenda.add(commands)
                orders += cockpit.fly(self.time, shown.get(callsign))
            else:
                self._notices.append(f"{callsign} is not in the simulator, so its clearance is not flown")
        for callsign, cockpit in list(self.cockpits.items()):
            state = shown.get(callsign)
            if state or cockpit.phase is Phase.WAITING:
                self._seen[callsign] = self.time
                orders += cockpit.fly(self.time, state)
            self._notices += cockpit.notices
            cockpit.notices.clear()
            orders += self._remove_if_done(cockpit, state is not None)
        return orders

    def notices(self) -> list[str]:
        """What the instructor should be told, each once."""
        notices, self._notices = self._notices, []
        return notices

    def traffic(self) -> list[dict[str, Any]]:
        return [self._report(cockpit) for cockpit in list(self.cockpits.values())[:MAX_AIRCRAFT]]

    def _fixes(self, cockpit: Cockpit) -> list[str]:
        """The fixes that an aircraft knows: all of a small chart; of a large one, its route and those nearby."""
        fixes, state = self.chart.fixes, cockpit.state
        if len(fixes) <= KNOWN_FIXES:
            return list(fixes)
        square = round(state.position[0]), round(state.position[1])
        if square not in self._nearby:
            self._nearby[square] = sorted(fixes, key=lambda name: distance_nm(square, fixes[name]))[:KNOWN_FIXES]
        route = [name for name in (*cockpit.autopilot.nav.route, *state.route) if name in fixes]
        return list(dict.fromkeys(route + self._nearby[square]))

    def _report(self, cockpit: Cockpit) -> dict[str, Any]:
        state, plan = cockpit.state, cockpit.plan
        fields = {
            "callsign": state.callsign[:20],
            "type": state.type,
            "frequency": cockpit.frequency,
            "fixes": self._fixes(cockpit) or None,
            "fix_names": self.chart.fix_names or None,
            "runways": list(self.chart.runways) or None,
            "lat": round(max(-90, min(state.position[0], 90)), 5),
            "lon": round((state.position[1] + 180) % 360 - 180, 5),
            "altitude_ft": round(state.altitude_ft),
            "track_deg": round(state.track_deg, 1),
            "heading_deg": round(cockpit.autopilot.nav.heading_deg - self.chart.variation_deg) % 360,
            "groundspeed_kt": round(state.groundspeed_kt),
            "airspeed_kt": round(state.airspeed_kt),
            "vertical_rate_fpm": round(state.vertical_rate_fpm),
            "mach": round(true_kt(state.airspeed_kt, state.altitude_ft) / sound_kt(state.altitude_ft), 3),
            "squawk": cockpit.squawk,
            "on_ground": cockpit.on_ground,
            "route": (cockpit.autopilot.nav.route or list(state.route))[:MAX_FIXES],
        }
        if plan:
            fields |= {name: getattr(plan, name) for name in _FILED}
            if plan.endurance_min is not None:
                fields["endurance_min"] = max(0, round(plan.endurance_min - (self.time - plan.at_s) / 60))
        return {field: value for field, value in fields.items() if value is not None}

    def _extend_chart(self, update: Update) -> None:
        chart = self.chart
        if update.fixes.keys() - chart.fixes.keys() or update.runways.keys() - chart.runways.keys():
            # The first to bear a name keeps it.
            fixes = dict(list((chart.fixes | update.fixes | chart.fixes).items())[:MAX_FIXES])
            runways = dict(list((chart.runways | update.runways | chart.runways).items())[:100])
            self.chart = chart.model_copy(update={"fixes": fixes, "runways": runways})
            self._nearby.clear()
            for cockpit in self.cockpits.values():
                cockpit.autopilot.nav.chart = self.chart

    def _adopt(self, shown: dict[str, AircraftState]) -> list[Order]:
        """Take on what the simulator has that we did not create, and set its limits once its type is known."""
        orders: list[Order] = []
        for callsign, state in shown.items():
            cockpit = self.cockpits.get(callsign)
            if cockpit is None and callsign not in self._removed:
                plan = self._plans.get(callsign)
                cockpit = self.cockpits[callsign] = Cockpit(self.time, state._replace(type=None), self.chart, plan)
                if plan and plan.heading_deg is None:
                    cockpit.autopilot.steer(cockpit.autopilot.nav.rejoin_route())
            if cockpit and state.type is None:
                shown[callsign] = state._replace(type=cockpit.state.type)
            elif cockpit and cockpit.state.type is None:
                cockpit.autopilot.see(self.time, state)
                orders.append(cockpit.limits())
        return orders

    def _bring_in(self) -> list[Order]:
        orders: list[Order] = []
        while self._to_come and self._to_come[-1].at_s <= self.time:
            plan = self._to_come.pop()
            cockpit = self.cockpits[plan.callsign] = Cockpit(self.time, self._start(plan), self.chart, plan)
            self._seen[plan.callsign] = self.time
            orders += [] if cockpit.phase is Phase.WAITING else cockpit.create(plan.speed_kt)
        return orders

    def _start(self, plan: FlightPlan) -> AircraftState:
        chart, place = self.chart, plan.start(self.chart)
        if plan.runway:
            runway = chart.runways[plan.runway]
            return AircraftState(plan.callsign, place, runway.elevation_ft, runway.course_deg, 0, 0, 0, plan.type)
        if plan.heading_deg is None:
            track = bearing_deg(place, next(chart.fixes[fix] for fix in plan.route if fix != plan.position))
        else:
            track = (plan.heading_deg + chart.variation_deg) % 360
        feet, knots = plan.altitude_ft or 0, plan.speed_kt
        return AircraftState(plan.callsign, place, feet, track, true_kt(knots, feet), knots, 0, plan.type)

    def _remove_if_done(self, cockpit: Cockpit, shown: bool) -> list[Order]:
        callsign = cockpit.state.callsign
        left = shown and cockpit.plan and distance_nm(self._centre, cockpit.state.position) > self._reach_nm
        absent_s = self.time - self._seen.get(callsign, self.time)
        if left or cockpit.phase is Phase.LANDED or absent_s > (APPEARS_S if cockpit.plan else 0):
            del self.cockpits[callsign], self._seen[callsign]
            self._removed.add(callsign)
        return [Remove(callsign)] if left else []
