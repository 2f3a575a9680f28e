"""When each flight of an exercise appears: on time, but a flow's not until it is clear of the traffic."""

import math
from collections.abc import Iterable

from bridge.aviation.chart import Chart
from bridge.aviation.geometry import bearing_deg, distance_nm, offset_nm
from bridge.aviation.performance import true_kt
from bridge.flying.exercise import Exercise
from bridge.flying.flows import Flows
from bridge.flying.plans import Filed, filed
from bridge.flying.runways import HALF_WIDTH_NM, Other
from bridge.flying.simulator import AircraftState

LOOK_AHEAD_S = 120
SPARE_NM = 2  # beyond the exercise's minimum
MOST_WAITING = 3  # at one runway
MOST_AIRCRAFT = 300  # in all, beyond which the flows wait


def first_state(flight: Filed, chart: Chart) -> AircraftState:
    plan, place = flight.plan, flight.start
    if plan.runway:
        runway = chart.runways[plan.runway]
        return AircraftState(plan.callsign, place, runway.elevation_ft, runway.course_deg, 0, 0, 0, plan.type)
    leg = next(iter(flight.route.legs), None)
    if plan.heading_deg is None and leg and leg.fix:
        track = bearing_deg(place, chart.fixes[leg.fix])
    else:
        magnetic = plan.heading_deg if plan.heading_deg is not None else leg and leg.heading_deg
        track = ((magnetic or 0) + chart.variation_deg) % 360
    feet, knots = plan.altitude_ft or 0, plan.speed_kt
    return AircraftState(plan.callsign, place, feet, track, true_kt(knots, feet), knots, 0, plan.type)


class Entries:
    def __init__(self, exercise: Exercise, from_s: float) -> None:
        self._chart, self._minima, self._flows = exercise.chart, exercise.pilot, Flows(exercise)
        listed = [filed(plan, exercise.chart) for plan in sorted(exercise.flights, key=lambda plan: plan.at_s)]
        past = [flight for _, flight in self._flows.until(from_s)] if from_s else []
        self.begun = {each.plan.callsign: each for each in (*past, *listed) if each.plan.at_s < from_s}
        self.generated = {flight.plan.callsign for flight in past}
        self.places = [flight.start for flight in listed]
        self._listed = [flight for flight in listed if flight.plan.at_s >= from_s]
        self._held: dict[int, Filed] = {}  # by flow; one that falls due while another waits is not flown

    def due(self, time: float, traffic: Iterable[Other]) -> list[Filed]:
        for number, flight in self._flows.until(time):
            self._held.setdefault(number, flight)
        if not (self._held or (self._listed and self._listed[0].plan.at_s <= time)):
            return []
        others, entering = list(traffic), []
        made_up = [other for other in others if other.state.callsign in self.generated]
        for flight in [each for each in self._listed if each.plan.at_s <= time]:
            if flight.plan.runway or self._is_clear(flight, made_up):
                entering.append(flight)
        self._listed = [each for each in self._listed if not any(each is flight for flight in entering)]
        others += map(self._as_other, entering)
        for number, flight in list(self._held.items()):
            if len(others) < MOST_AIRCRAFT and self._is_clear(flight, others):
                entering.append(self._held.pop(number))
                others.append(self._as_other(flight))
                self.generated.add(flight.plan.callsign)
        return entering

    def _as_other(self, flight: Filed) -> Other:
        return Other(first_state(flight, self._chart), on_ground=bool(flight.plan.runway))

    def _is_clear(self, flight: Filed, others: list[Other]) -> bool:
        new = first_state(flight, self._chart)
        if any(other.state.callsign == new.callsign for other in others):
            return False
        if flight.plan.runway:
            near = (distance_nm(new.position, each.state.position) for each in others if each.on_ground)
            return sum(miles < 3 * HALF_WIDTH_NM for miles in near) < MOST_WAITING
        return not any(self._conflict(new, other.state) for other in others if not other.on_ground)

    def _conflict(self, new: AircraftState, other: AircraftState) -> bool:
        """Now, or soon if both go on as they are."""
        low, high = sorted((other.altitude_ft, other.altitude_ft + other.vertical_rate_fpm * LOOK_AHEAD_S / 60))
        if not low - self._minima.separation_ft + 50 < new.altitude_ft < high + self._minima.separation_ft - 50:
            return False
        east, north = offset_nm(new.position, other.position)
        closing = [
            other.groundspeed_kt * part(math.radians(other.track_deg))
            - new.groundspeed_kt * part(math.radians(new.track_deg))
            for part in (math.sin, math.cos)
        ]
        hours = -(east * closing[0] + north * closing[1]) / (closing[0] ** 2 + closing[1] ** 2 or 1)
        hours = min(max(hours, 0), LOOK_AHEAD_S / 3600)
        return math.hypot(east + closing[0] * hours, north + closing[1] * hours) < self._minima.separation_nm + SPARE_NM
