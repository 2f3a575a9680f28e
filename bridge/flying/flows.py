"""Flights made up from an exercise's flows: the same ones for the same seed, for as long as it runs."""

import heapq
import math
import random
import string
from dataclasses import replace
from itertools import pairwise

from bridge.aviation.chart import Chart
from bridge.aviation.geometry import Position, bearing_deg, distance_nm, inside, meeting_nm, moved
from bridge.aviation.levels import METRIC_FEET
from bridge.aviation.performance import performance_of
from bridge.aviation.routes import Route
from bridge.flying.exercise import Exercise
from bridge.flying.plans import Filed, FlightPlan, Flow, Plan

RATES = {"easy": 0.6, "normal": 1.0, "hard": 1.5}  # times each flow's own
EARLY_NM = 8  # an arrival from far away appears this far before the airspace
DESCENT_FT_PER_NM = 280


class Flows:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise, self._chart = exercise, exercise.chart
        self._dice = random.Random(exercise.seed)
        self._callsigns = {flight.callsign for flight in exercise.flights}
        self._entries: dict[int, tuple[Position, Route, Route]] = {}
        flows = list(enumerate(exercise.flows))
        times = [self._dice.random() * self._interval_s(flow) for _, flow in flows]
        if not exercise.flights:  # the busiest start at once, so that the scope is not empty
            for departing, count in ((False, 3), (True, 1)):
                alike = [number for number, flow in flows if bool(flow.runway) == departing]
                for number in heapq.nlargest(count, alike, key=lambda number: exercise.flows[number].rate_per_hour):
                    times[number] = 0
        self._next = sorted((at_s, number) for number, at_s in enumerate(times))

    def until(self, time_s: float) -> list[tuple[int, Filed]]:
        """The flights that have fallen due, each with its flow's number."""
        due = []
        while self._next and self._next[0][0] <= time_s:
            at_s, number = self._next[0]
            gap_s = self._interval_s(self._exercise.flows[number]) * self._dice.uniform(0.5, 1.5)
            heapq.heapreplace(self._next, (at_s + gap_s, number))
            due.append((number, self._flight(number, at_s)))
        return due

    def _interval_s(self, flow: Flow) -> float:
        return 3600 / flow.rate_per_hour / RATES[self._exercise.difficulty]

    def _flight(self, number: int, at_s: float) -> Filed:
        flow, dice, chart = self._exercise.flows[number], self._dice, self._chart
        airline, _, designator = dice.choices(list(flow.airlines), list(flow.airlines.values()))[0].partition("/")
        designator = designator or dice.choice(flow.types)
        if number not in self._entries:
            self._entries[number] = _entry(flow, chart)
        (start, route, behind), can = self._entries[number], performance_of(designator)
        fields = {name: getattr(flow, name) for name in Plan.model_fields}
        if not flow.runway:
            feet = dice.uniform(min(flow.altitude_ft), max(flow.altitude_ft))
            feet = self._level(min(feet, can.ceiling_ft - 2000, _highest_ft(start, route, behind, chart)), flow)
            limits = [leg.max_kt for leg in behind.legs if leg.max_kt and leg.part_of == "STAR"]
            knots = can.unassigned_kt(min(flow.speed_kt, 0.95 * can.max_kt, *limits[-1:]), feet)
            fields |= {"position": start, "altitude_ft": feet, "speed_kt": max(knots, can.approach_kt)}
        squawk = f"{dice.randrange(0o1001, 0o6777):04o}"
        plan = FlightPlan(callsign=self._callsign(airline), type=designator, at_s=at_s, squawk=squawk, **fields)
        return Filed(plan, start, replace(route, legs=list(route.legs)))

    def _level(self, feet: float, flow: Flow) -> float:
        """One that the flow names, or else the nearest usable one below."""
        levels = METRIC_FEET.values() if self._chart.language == "zh" else range(1000, 60_000, 1000)
        return max((level for level in (*levels, *flow.altitude_ft) if level <= feet), default=feet)

    def _callsign(self, airline: str) -> str:
        dice = self._dice
        while True:
            letters = "".join(dice.choices(string.ascii_uppercase, k=5))
            if len(airline) == 3:
                suffix = letters[0] if len(self._callsigns) > 5000 else ""  # the numbers alone may run out
                callsign = f"{airline}{dice.randrange(101, 1000 if dice.random() < 0.5 else 9000)}{suffix}"
            else:
                callsign = f"N{dice.randrange(101, 1000)}{letters[:2]}" if airline == "N" else (airline + letters)[:5]
            if callsign not in self._callsigns or len(self._callsigns) > 15_000:
                self._callsigns.add(callsign)
                return callsign


def _entry(flow: Flow, chart: Chart) -> tuple[Position, Route, Route]:
    """Where a flow's aircraft appear, the route from there, and the part before it that they are spared."""
    route = flow.routing(chart)
    if flow.runway:
        return chart.runways[flow.runway].threshold, route, Route()
    legs = route.legs[next(at for at, leg in enumerate(route.legs) if leg.fix) :]
    steered = next((at for at, leg in enumerate(legs) if not leg.fix), len(legs))
    places = [chart.fixes[leg.fix or ""] for leg in legs[:steered]]
    skipped_nm = max(_outside_nm(places, chart) - EARLY_NM, 0)
    for at, (start, end) in enumerate(pairwise(places), start=1):
        if skipped_nm < distance_nm(start, end):
            place = moved(start, bearing_deg(start, end), skipped_nm)
            return place, replace(route, legs=legs[at:]), Route(legs[:at] if skipped_nm or at > 1 else [])
        skipped_nm -= distance_nm(start, end)
    return places[0], replace(route, legs=legs[1:]), Route()


def _outside_nm(places: list[Position], chart: Chart) -> float:
    """How far a route runs before it enters the airspace; 0 if it starts inside, and its length if it never does."""
    if not chart.outlines or any(inside(outline, places[0]) for outline in chart.outlines):
        return 0
    flown_nm = 0.0
    for start, end in pairwise(places):
        if (miles := min(meeting_nm(start, end, outline) for outline in chart.outlines)) < math.inf:
            return flown_nm + miles
        flown_nm += distance_nm(start, end)
    return flown_nm


def _highest_ft(start: Position, route: Route, behind: Route, chart: Chart) -> float:
    """Where an arrival would have descended to by now, had it flown the part that it was spared."""
    if not behind.legs:
        return math.inf
    limits = [leg.below_ft for leg in behind.legs if leg.below_ft and leg.part_of == "STAR"]
    miles, place, lowest = 0.0, start, 0.0
    for leg in route.legs:
        if leg.fix:
            miles, place = miles + distance_nm(place, chart.fixes[leg.fix]), chart.fixes[leg.fix]
            limits += [leg.below_ft + DESCENT_FT_PER_NM * max(miles - 8, 0)] if leg.below_ft else []
            lowest = max(lowest, leg.above_ft or 0)
    if runway := chart.runways.get(route.arrival_runway or ""):
        limits.append(runway.elevation_ft + 3000 + DESCENT_FT_PER_NM * (miles + distance_nm(place, runway.threshold)))
    return max(min(limits, default=math.inf), math.ceil(lowest / 1000) * 1000)
