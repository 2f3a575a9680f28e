"""Lateral guidance by headings: turns to a given side, lines, offsets and the localizer.

A manoeuvre is a generator. It is resumed once for each update and yields the true heading to select.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from bridge.aviation.chart import Chart, Runway
from bridge.aviation.geometry import Position, along_and_right, bearing_deg, distance_nm, moved, turn_to
from bridge.aviation.notation import is_named
from bridge.aviation.performance import Performance, performance_of, turn_radius_nm
from bridge.aviation.procedures import Leg
from bridge.flying.events import CannotFlyError, Event
from bridge.flying.simulator import AircraftState

Manoeuvre = Iterator[float]

LEAD_DEG = 120  # the simulator turns the short way, so a long turn is led round by a heading this far ahead
JOIN_DEG = 45
FINAL_GATE_NM = 10


@dataclass
class Navigator:
    """Where one aircraft is, and what lies ahead of it."""

    state: AircraftState
    chart: Chart
    time: float = 0.0
    step_s: float = 1.0  # between updates
    drift_deg: float = 0.0
    flown_nm: float = 0.0
    route: list[Leg] = field(default_factory=list)  # the legs still to come
    on_route: bool = False  # and not on a heading, or on its way somewhere else
    turning_at: Leg | None = None  # one that has left the route, but whose fix is not yet abeam
    holding_at: str | None = None  # a fix, or "" for the present position
    hold_kt: float | None = None
    settled: bool = False  # the manoeuvre has done what was asked, though it goes on
    offset_nm: float = 0.0  # right is positive
    join_deg: float = JOIN_DEG  # the sharpest angle to a line that it joins
    events: list[Event] = field(default_factory=list)

    @property
    def heading_deg(self) -> float:
        return (self.state.track_deg - self.drift_deg) % 360

    @property
    def performance(self) -> Performance:
        return performance_of(self.state.type)

    @property
    def radius_nm(self) -> float:
        return turn_radius_nm(self.state.groundspeed_kt)

    @property
    def step_nm(self) -> float:
        return self.state.groundspeed_kt * self.step_s / 3600

    @property
    def fixes_ahead(self) -> list[str]:
        return [leg.fix for leg in self.route if leg.fix and is_named(leg.fix)]

    def see(self, time: float, state: AircraftState, selected_deg: float | None) -> None:
        steady = time > self.time and abs(turn_to(self.state.track_deg, state.track_deg)) < 0.01
        if state.heading_deg is not None:
            self.drift_deg = turn_to(state.heading_deg, state.track_deg)
        elif steady and selected_deg is not None and abs(turn_to(selected_deg, state.track_deg)) < 25:
            self.drift_deg = turn_to(selected_deg, state.track_deg)
        self.flown_nm += state.groundspeed_kt * (time - self.time) / 3600
        self.step_s = min(time - self.time, 10) or self.step_s
        self.time, self.state = time, state
        if (
            self.turning_at
            and along_and_right(state.position, state.track_deg, self.place(self.turning_at.fix))[0] <= 0
        ):
            self.turning_at = None

    def place(self, fix: object) -> Position:
        if fix not in self.chart.fixes:
            raise CannotFlyError("unknown_fix", fix)
        return self.chart.fixes[str(fix)]

    def index(self, fix: object) -> int | None:
        """Of the first leg to this fix."""
        return next((at for at, leg in enumerate(self.route) if fix and leg.fix == fix), None)

    def lift(self, limits: Iterable[str], at: Callable[[Leg], bool]) -> None:
        """Takes published limits off some of the legs still to come, and off the one that it is turning at."""

        def lifted(leg: Leg) -> Leg:
            return leg.model_copy(update=dict.fromkeys(limits)) if at(leg) else leg

        self.route[:], self.turning_at = map(lifted, self.route), self.turning_at and lifted(self.turning_at)

    def true_deg(self, magnetic_deg: float) -> float:
        return (magnetic_deg + self.chart.variation_deg) % 360

    def distance_to(self, fix: str) -> float:
        return distance_nm(self.state.position, self.place(fix))

    def legs_ahead(self) -> list[tuple[float, Leg]]:
        """Each leg to a fix, with the miles to that fix along the route."""
        legs, miles, place = [(0.0, self.turning_at)] if self.turning_at else [], 0.0, self.state.position
        for leg in self.route:
            if leg.fix:
                miles, place = miles + distance_nm(place, self.chart.fixes[leg.fix]), self.chart.fixes[leg.fix]
                legs.append((miles, leg))
        return legs

    def turn(self, degrees: float) -> Manoeuvre:
        """By so many degrees, right positive. Infinity is an orbit."""
        while abs(degrees) > LEAD_DEG:
            before = self.heading_deg
            yield before + math.copysign(LEAD_DEG, degrees)
            degrees -= turn_to(before, self.heading_deg)
        target, begun = self.heading_deg + degrees, self.time
        yield target
        while abs(turn_to(self.heading_deg, target)) > 2 and self.time - begun < 180:
            yield target

    def heading(self, true_deg: float, side: str | None = None) -> Manoeuvre:
        for selected in self.turn(turn_to(self.heading_deg, true_deg, side)):
            yield true_deg if abs(turn_to(selected, true_deg)) < 5 else selected

    def most_of_the_way(self, true_deg: float, side: str | None) -> Manoeuvre:
        """Begin a turn to the given side, up to where the short way is the same."""
        while abs(turn := turn_to(self.state.track_deg, true_deg, side)) > LEAD_DEG:
            yield self.heading_deg + math.copysign(LEAD_DEG, turn)

    def track(self, true_deg: float, until: Callable[[], bool] = lambda: False) -> Manoeuvre:
        while not until():
            self.settled = abs(turn_to(self.state.track_deg, true_deg)) < 2
            yield true_deg - self.drift_deg

    def to(self, place: Position, early_nm: float = 0.0, start: Position | None = None) -> Manoeuvre:
        """Until the place is passed, or is `early_nm` ahead.

        A leg of a route has a `start`. An offset is from that leg, and a fix too close to turn to is passed abeam.
        """
        loosely, start = start is not None, start or self.state.position
        while True:
            ahead, right = along_and_right(self.state.position, self.state.track_deg, place)
            miles = math.hypot(ahead, right)
            if self.offset_nm:
                course = bearing_deg(start, place)
                if along_and_right(place, course, self.state.position)[0] > -early_nm:
                    return
                yield self.onto(start, course)
            elif ahead <= early_nm + self.step_nm / 2 and miles < early_nm + 0.7 + self.step_nm:
                return
            else:
                if loosely and ahead <= 0 and miles < 2 * self.radius_nm:
                    return
                start = self.state.position
                # A place inside the turning circle would be circled for ever: fly on until it is outside.
                inside = not loosely and math.hypot(ahead, abs(right) - self.radius_nm) < self.radius_nm - 0.3
                yield self.heading_deg if inside else bearing_deg(start, place) - self.drift_deg

    def line(self, origin: Position, course_deg: float, until: Callable[[], bool] = lambda: False) -> Manoeuvre:
        """Join it and follow it, shifted by the offset."""
        while not until():
            self.settled = self.on_line(origin, course_deg)
            yield self.onto(origin, course_deg)

    def on_line(self, origin: Position, course_deg: float) -> bool:
        aside_nm = along_and_right(origin, course_deg, self.state.position)[1] - self.offset_nm
        return abs(aside_nm) < 0.3 and abs(turn_to(self.state.track_deg, course_deg)) < 10

    def onto(self, origin: Position, course_deg: float, sharpest_deg: float | None = None) -> float:
        """The heading that joins a line, as sharply as a turn of this radius allows."""
        error_nm = along_and_right(origin, course_deg, self.state.position)[1] - self.offset_nm
        gain, most = 90 / max(self.radius_nm, 4 * self.step_nm), sharpest_deg or self.join_deg
        return course_deg - max(-most, min(most, gain * error_nm)) - self.drift_deg

    def meets(self, origin: Position, course_deg: float) -> float | None:
        """How far along a line the present track will cross it, if it will."""
        along, right = along_and_right(origin, course_deg, self.state.position)
        angle = math.radians(turn_to(course_deg, self.state.track_deg))
        return along - right / math.tan(angle) if math.sin(angle) * right < 0 else None

    def turns_onto(self, origin: Position, course_deg: float) -> bool:
        """Whether this is the moment to turn onto a line."""
        right = along_and_right(origin, course_deg, self.state.position)[1]
        angle = turn_to(course_deg, self.state.track_deg)
        lead_nm = self.radius_nm * (1 - math.cos(math.radians(angle))) if angle * right < 0 else 0
        return abs(right) < lead_nm + min(0.3, self.radius_nm / 2) + self.step_nm

    def onto_final(self, runway: Runway) -> Manoeuvre:
        """Its own way to the final approach: by a base leg, unless it is already out in front."""
        outbound = runway.course_deg + 180
        to_go, right = runway.final(self.state.position)
        if to_go - abs(right) < FINAL_GATE_NM - 3:
            abeam = moved(runway.threshold, outbound, FINAL_GATE_NM + 3)
            yield from self.to(moved(abeam, runway.course_deg + 90, math.copysign(4, right)), early_nm=1)
        gate_nm = min(FINAL_GATE_NM, max(runway.final(self.state.position)[0] - 3, 4))
        yield from self.to(moved(runway.threshold, outbound, gate_nm))
        yield from self.line(runway.threshold, runway.course_deg)

    def captures(self, runway: Runway) -> bool:
        """Whether this is the moment to turn onto the centreline."""
        within = 0.5 < runway.final(self.state.position)[0] < 30
        facing = abs(turn_to(runway.course_deg, self.state.track_deg)) < 110
        return within and facing and self.turns_onto(runway.threshold, runway.course_deg)
