"""Every aircraft of an exercise: brought in on time, flown, reported and taken away. No sockets and no clock."""

from collections.abc import Iterator
from typing import Any

from bridge.aviation.chart import MAX_RUNWAYS
from bridge.aviation.commands import Command
from bridge.aviation.geometry import Position, along_and_right, distance_nm
from bridge.flying.cockpit import Cockpit
from bridge.flying.entry import Entries, first_state
from bridge.flying.events import Event, Refused
from bridge.flying.exercise import Exercise
from bridge.flying.feedback import report
from bridge.flying.orders import Order, Remove, SetWind
from bridge.flying.plans import Filed
from bridge.flying.reports import Reports
from bridge.flying.runways import Other
from bridge.flying.simulator import AircraftState, Update
from bridge.messages.controls import CockpitReport
from bridge.traffic import MAX_AIRCRAFT, MAX_FIXES

LEAVES_NM = 40  # beyond the chart's farthest point, a listed flight is removed
FLOW_LEAVES_NM = 15  # and a flow's, beyond the airspace
APPEARS_S = 30  # the simulator has this long to show an aircraft that it was told to create


def _circle(points: list[Position]) -> tuple[Position, float]:
    """The centre and radius of a circle around all of them."""
    if not points:
        return (0, 0), 0
    far = max(points, key=lambda point: distance_nm(points[0], point))
    other = max(points, key=lambda point: distance_nm(far, point))
    centre = (far[0] + other[0]) / 2, far[1] + ((other[1] - far[1] + 180) % 360 - 180) / 2
    return centre, max(distance_nm(centre, point) for point in points)


class Fleet:
    def __init__(self, exercise: Exercise, from_s: float = 0.0) -> None:
        """Flights due before `from_s` are taken to be in the simulator already, or gone."""
        self.chart = chart = exercise.chart
        self.cockpits: dict[str, Cockpit] = {}
        self.time = from_s
        self._entries, self._reports = Entries(exercise, from_s), Reports(chart)
        self._seen: dict[str, float] = {}
        self._removed: set[str] = set()  # until the simulator stops showing them
        self._replies: list[tuple[float, str, list[Command], int | None]] = []
        self._events: list[Event] = []
        corners = [corner for outline in chart.outlines for corner in outline]
        self._whole = _circle([*chart.fixes.values(), *corners, *self._entries.places])
        self._airspace = _circle(corners) if corners else self._whole
        wind = chart.wind
        self._setup: list[Order] = (
            [SetWind(wind.from_deg, wind.speed_kt)] if wind and wind.speed_kt and not from_s else []
        )

    def obey(self, callsign: str, commands: list[Command], delay_s: float = 0.0, seq: int | None = None) -> None:
        """Fly a reply once the pilot has had time to say it, and never before an earlier one."""
        due = max([self.time + delay_s, *(due for due, name, *_ in self._replies if name == callsign)])
        self._replies.append((due, callsign, commands, seq))

    def fly(self, update: Update) -> list[Order]:
        """The orders for this update."""
        self.time = update.time
        self._extend_chart(update)
        shown = {state.callsign: state for state in update.aircraft if state.finite}
        self._removed &= shown.keys()
        orders, self._setup = self._setup + self._adopt(shown) + self._bring_in(), []
        due = [reply for reply in self._replies if reply[0] <= self.time]
        self._replies = [reply for reply in self._replies if reply[0] > self.time]
        for _, callsign, commands, seq in due:
            if cockpit := self.cockpits.get(callsign):
                cockpit.seq = seq
                cockpit.agenda.add(commands)
                orders += cockpit.fly(self.time, shown.get(callsign))
            else:
                self._events += [Refused(callsign, command, "not_in_simulator") for command in commands[:1]]
        for callsign, cockpit in list(self.cockpits.items()):
            state = shown.get(callsign)
            if state or cockpit.ground:
                self._seen[callsign] = self.time
                orders += cockpit.fly(self.time, state)
            self._events += cockpit.events()
            orders += self._remove_if_done(cockpit, state is not None)
        return orders

    def events(self) -> list[Event]:
        """What has happened in the cockpits, each once."""
        events, self._events = self._events, []
        return events

    def feedback(self, events: list[Event]) -> list[CockpitReport]:
        """This update's events, for the pilot."""
        heard = ((event, self.cockpits.get(event.callsign)) for event in events)
        return [*filter(None, (report(event, cockpit.seq) for event, cockpit in heard if cockpit and cockpit.shown))]

    def traffic(self) -> list[dict[str, Any]]:
        return [self._reports.of(cockpit) for cockpit in self.cockpits.values() if cockpit.shown][:MAX_AIRCRAFT]

    def _others(self, callsign: str | None = None) -> Iterator[Other]:
        return (Other(each.state, each.ground is not None) for name, each in self.cockpits.items() if name != callsign)

    def _seat(self, state: AircraftState, flight: Filed | None) -> Cockpit:
        callsign = state.callsign
        self.cockpits[callsign] = Cockpit(self.time, state, self.chart, lambda: self._others(callsign), flight)
        self._seen[callsign] = self.time
        return self.cockpits[callsign]

    def _extend_chart(self, update: Update) -> None:
        chart = self.chart
        if update.fixes.keys() - chart.fixes.keys() or update.runways.keys() - chart.runways.keys():
            # The first to bear a name keeps it.
            fixes = dict(list((chart.fixes | update.fixes | chart.fixes).items())[:MAX_FIXES])
            runways = dict(list((chart.runways | update.runways | chart.runways).items())[:MAX_RUNWAYS])
            self.chart = chart.model_copy(update={"fixes": fixes, "runways": runways})
            self._reports = Reports(self.chart)
            for cockpit in self.cockpits.values():
                cockpit.nav.chart = self.chart

    def _adopt(self, shown: dict[str, AircraftState]) -> list[Order]:
        """Take on what the simulator has that we did not create, and set its limits once its type is known."""
        orders: list[Order] = []
        for callsign, state in shown.items():
            cockpit = self.cockpits.get(callsign)
            if cockpit is None and callsign not in self._removed:
                flight = self._entries.begun.get(callsign)
                if flight:  # one of ours, from before a restart
                    aloft: dict[str, Any] = {"runway": None, "cleared_level_ft": None, "speed_kt": state.airspeed_kt}
                    aloft |= {"profile": (), "leaves_at_s": None}  # the controller may have taken it
                    flight = flight._replace(plan=flight.plan.model_copy(update=aloft))
                cockpit = self._seat(state._replace(type=None), flight)
                if flight and flight.plan.heading_deg is None:
                    cockpit.steering.steer(cockpit.routing.rejoin(), on_route=True)
            if cockpit and state.type is None:
                shown[callsign] = state._replace(type=cockpit.state.type)
            elif cockpit and cockpit.state.type is None:
                cockpit.autopilot.see(self.time, state)
                orders.append(cockpit.limits())
        return orders

    def _bring_in(self) -> list[Order]:
        orders: list[Order] = []
        for flight in self._entries.due(self.time, self._others()):
            cockpit = self._seat(first_state(flight, self.chart), flight)
            cockpit.enter()
            orders += [] if cockpit.ground else cockpit.create(flight.plan.speed_kt)
        return orders

    def _has_left(self, cockpit: Cockpit) -> bool:
        state = cockpit.state
        if cockpit.profile.over:
            return True
        if state.callsign not in self._entries.generated:
            return distance_nm(self._whole[0], state.position) > self._whole[1] + LEAVES_NM
        (centre, radius_nm), nav = self._airspace, cockpit.nav
        if distance_nm(centre, state.position) < radius_nm + FLOW_LEAVES_NM or nav.holding_at is not None:
            return False
        returning = nav.on_route and any(
            distance_nm(centre, nav.place(leg.fix)) < radius_nm for leg in nav.route if leg.fix
        )
        return not returning and along_and_right(state.position, state.track_deg, centre)[0] < 0

    def _remove_if_done(self, cockpit: Cockpit, shown: bool) -> list[Order]:
        callsign = cockpit.state.callsign
        left = shown and cockpit.plan and not cockpit.ground and self._has_left(cockpit)
        absent_s = self.time - self._seen[callsign]
        if left or cockpit.gone or absent_s > (APPEARS_S if cockpit.plan or cockpit.created else 0):
            del self.cockpits[callsign], self._seen[callsign]
            self._removed.add(callsign)
        return [Remove(callsign)] if left else []
