"""Lateral guidance by headings: turns to a given side, offsets, holds and the localizer.

A manoeuvre is a generator. It is resumed once for each update and yields the true heading to select.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from bridge.aviation.chart import Chart, Runway
from bridge.aviation.geometry import Position, along_and_right, bearing_deg, distance_nm, moved, turn_to
from bridge.aviation.performance import turn_radius_nm
from bridge.flying.simulator import AircraftState

Manoeuvre = Iterator[float]

LEAD_DEG = 120  # the simulator turns the short way, so a long turn is led round by a heading this far ahead
JOIN_DEG = 45
FINAL_GATE_NM = 10


@dataclass
class Navigator:
    state: AircraftState
    chart: Chart
    time: float = 0.0
    step_s: float = 1.0  # between updates
    drift_deg: float = 0.0
    route: list[str] = field(default_factory=list)  # the fixes still to come
    offset_nm: float = 0.0  # right is positive

    @property
    def heading_deg(self) -> float:
        return (self.state.track_deg - self.drift_deg) % 360

    @property
    def radius_nm(self) -> float:
        return turn_radius_nm(self.state.groundspeed_kt)

    @property
    def step_nm(self) -> float:
        return self.state.groundspeed_kt * self.step_s / 3600

    def see(self, time: float, state: AircraftState, selected_deg: float | None) -> None:
        steady = time > self.time and abs(turn_to(self.state.track_deg, state.track_deg)) < 0.01
        if state.heading_deg is not None:
            self.drift_deg = turn_to(state.heading_deg, state.track_deg)
        elif steady and selected_deg is not None and abs(turn_to(selected_deg, state.track_deg)) < 25:
            self.drift_deg = turn_to(selected_deg, state.track_deg)
        self.step_s = min(time - self.time, 10) or self.step_s
        self.time, self.state = time, state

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

    def heading(self, true_deg: float, side: str | None) -> Manoeuvre:
        for selected in self.turn(turn_to(self.heading_deg, true_deg, side)):
            yield true_deg if abs(turn_to(selected, true_deg)) < 5 else selected

    def to(self, place: Position, early_nm: float = 0.0, start: Position | None = None) -> Manoeuvre:
        """Until the place is passed, or is `early_nm` ahead. An offset is from the leg that begins at `start`."""
        start = start or self.state.position
        while True:
            ahead, right = along_and_right(self.state.position, self.state.track_deg, place)
            if self.offset_nm:
                course = bearing_deg(start, place)
                if along_and_right(place, course, self.state.position)[0] > -early_nm:
                    return
                yield self._onto(start, course)
            elif ahead <= early_nm + self.step_nm / 2 and math.hypot(ahead, right) < early_nm + 0.7 + self.step_nm:
                return
            else:
                start = self.state.position
                # A place inside the turning circle would be circled for ever: fly on until it is outside.
                inside = math.hypot(ahead, abs(right) - self.radius_nm) < self.radius_nm - 0.3
                yield self.heading_deg if inside else bearing_deg(start, place) - self.drift_deg

    def follow_route(self) -> Manoeuvre:
        previous = None
        while self.route:
            fix, *onward = (self.chart.fixes[name] for name in self.route[:2])
            corner = turn_to(bearing_deg(self.state.position, fix), bearing_deg(fix, onward[0])) if onward else 0
            early_nm = min(self.radius_nm * math.tan(math.radians(min(abs(corner), 120) / 2)), 2)
            yield from self.to(fix, early_nm, previous)
            previous = fix
            del self.route[0]

    def rejoin_route(self) -> Manoeuvre:
        """At the first fix that is not already behind on the way to the next."""
        while len(self.route) > 1:
            fix, following = (self.chart.fixes[name] for name in self.route[:2])
            if along_and_right(fix, bearing_deg(fix, following), self.state.position)[0] < 0:
                break
            del self.route[0]
        yield from self.follow_route()

    def direct(self, name: str, side: str | None) -> Manoeuvre:
        place = self.chart.fixes[name]
        if name in self.route:
            del self.route[: self.route.index(name)]
        turn = turn_to(self.state.track_deg, bearing_deg(self.state.position, place), side)
        if abs(turn) > 180:
            yield from self.turn(turn - math.copysign(LEAD_DEG, turn))
        yield from self.follow_route() if name in self.route else self.to(place)

    def hold(self, name: str, side: str | None) -> Manoeuvre:
        """A racetrack on the track it arrives by, with right turns unless told otherwise."""
        place, sign = self.chart.fixes[name], -1 if side == "left" else 1
        yield from self.to(place)
        inbound = self.state.track_deg
        while True:
            yield from self.heading(inbound + 180 - self.drift_deg, side or "right")
            leg_ends = self.time + (90 if self.state.altitude_ft > 14_000 else 60)
            while self.time < leg_ends:
                yield inbound + 180 - self.drift_deg
            yield from self.turn(sign * 150)
            yield from self.to(place)

    def parallel(self) -> Manoeuvre:
        """The present track, shifted by the offset."""
        start, course = self.state.position, self.state.track_deg
        while True:
            yield self._onto(start, course)

    def onto_final(self, runway: Runway) -> Manoeuvre:
        """Its own way to the final approach: by a base leg, unless it is already out in front."""
        threshold, outbound = (runway.lat, runway.lon), runway.course_deg + 180
        to_go, right = runway.final(self.state.position)
        if to_go - abs(right) < FINAL_GATE_NM - 3:
            abeam = moved(threshold, outbound, FINAL_GATE_NM + 3)
            yield from self.to(moved(abeam, runway.course_deg + 90, math.copysign(4, right)), early_nm=1)
        gate_nm = min(FINAL_GATE_NM, max(runway.final(self.state.position)[0] - 3, 4))
        yield from self.to(moved(threshold, outbound, gate_nm))

    def captures(self, runway: Runway) -> bool:
        """Whether this is the moment to turn onto the centreline."""
        to_go, right = runway.final(self.state.position)
        angle = turn_to(runway.course_deg, self.state.track_deg)
        lead_nm = self.radius_nm * (1 - math.cos(math.radians(angle))) if angle * right < 0 else 0
        return 0.5 < to_go < 30 and abs(angle) < 110 and abs(right) < lead_nm + 0.3 + self.step_nm

    def localizer(self, runway: Runway) -> Manoeuvre:
        while True:
            yield self._onto((runway.lat, runway.lon), runway.course_deg)

    def _onto(self, origin: Position, course_deg: float) -> float:
        """The heading that joins a line, as sharply as a turn of this radius allows."""
        error_nm = along_and_right(origin, course_deg, self.state.position)[1] - self.offset_nm
        gain = 90 / max(self.radius_nm, 4 * self.step_nm)
        return course_deg - max(-JOIN_DEG, min(JOIN_DEG, gain * error_nm)) - self.drift_deg

    def distance_to(self, name: str) -> float:
        return distance_nm(self.state.position, self.chart.fixes[name])
