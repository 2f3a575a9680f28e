"""Days of an exercise's flows, flown by the simple simulator: far quicker than BlueSky, and under a controller."""

import math
from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from agent.scenes.sector import Sector
from agent.scenes.tagger import STEP_S
from bridge.aviation.chart import Chart
from bridge.aviation.geometry import distance_nm, moved
from bridge.flying.exercise import Exercise
from bridge.flying.flows import DESCENT_FT_PER_NM, RATES, Flows
from bridge.flying.plans import Filed, Flow
from training.scenes.simulate import AIRLINES, Flight, Traffic, Waypoint, fly

FINAL_NM, UPWIND_NM = 12, 8
DEPARTURE_FT = 24_000  # where none is filed
FLOWN_NM = 80  # of a departure's route
SWELL_H = (2, 6)  # the least and the most from one peak to the next


def sector_of(chart: Chart) -> Sector:
    return Sector(outline=[[[(lon, lat) for lat, lon in outline]] for outline in chart.outlines])


def as_flows(exercise: Exercise, flights_an_hour: float) -> Exercise:
    """With a flow in the place of each listed flight that has a route."""
    routed = [flight for flight in exercise.flights if len(flight.routing(exercise.chart).fixes) > 1]
    flows = tuple(
        Flow(
            route=flight.route,
            runway=flight.runway,
            altitude_ft=(flight.altitude_ft, flight.altitude_ft + 3_000) if flight.altitude_ft else (),
            rate_per_hour=flights_an_hour / len(routed),
            airlines=dict.fromkeys(AIRLINES, 1),
        )
        for flight in routed
    )
    return exercise.model_copy(update={"flights": (), "flows": flows})


def simulate_day(exercise: Exercise, start_s: float, minutes: int, seed: int, steady: bool = False) -> Traffic:
    """The flows are `steady`, as written, or their rate swells from `easy` to `hard` and back."""
    random = np.random.default_rng(seed)
    flows = Flows(exercise.model_copy(update={"seed": seed, "difficulty": "normal"}))
    period_s, phase = 3600 * random.uniform(*SWELL_H), random.uniform(0, 2 * math.pi)
    flows_s = 0.0

    def entering(after_s: float) -> Iterator[Flight]:
        nonlocal flows_s
        swell = math.sin(2 * math.pi * after_s / period_s + phase)
        flows_s += STEP_S * (1 if steady else float(np.interp(swell, [-1, 1], [RATES["easy"], RATES["hard"]])))
        for _, filed in flows.until(flows_s):
            if flight := _flight(filed, exercise.chart, random.normal(1, 0.05)):
                yield flight

    return fly(entering, start_s, minutes, random)


def _flight(filed: Filed, chart: Chart, pace: float) -> Flight | None:
    """A departure climbs to its level, and an arrival descends as late as it can. None, if it has nowhere to go."""
    plan, places = filed.plan, [chart.fixes[name] for name in filed.route.fixes]
    if plan.runway:
        runway = chart.runways[plan.runway]
        places.insert(0, moved(runway.threshold, runway.course_deg, UPWIND_NM))
        flown_nm = accumulate((distance_nm(*leg) for leg in pairwise(places)), initial=0.0)
        level_ft = round(plan.requested_level_ft or DEPARTURE_FT)
        route = [Waypoint(place, level_ft) for place, miles in zip(places, flown_nm, strict=True) if miles < FLOWN_NM]
        flight = Flight(plan.callsign, filed.start, runway.elevation_ft, route, pace)
        flight.cleared_ft = round(chart.initial_level_ft or runway.elevation_ft + 5_000)
        return flight
    altitude_ft = plan.altitude_ft or 0
    levels_ft = [altitude_ft] * len(places)
    if landing := chart.runways.get(filed.route.arrival_runway or ""):
        places += [moved(landing.threshold, landing.course_deg, -FINAL_NM), landing.threshold]
        to_go_nm = accumulate((distance_nm(*leg) for leg in pairwise(reversed(places))), initial=0.0)
        profile_ft = [landing.elevation_ft + 1_000 + DESCENT_FT_PER_NM * miles for miles in to_go_nm]
        levels_ft = [min(altitude_ft, round(feet, -3)) for feet in reversed(profile_ft)]
    route = [Waypoint(place, round(feet)) for place, feet in zip(places, levels_ft, strict=True)]
    return Flight(plan.callsign, filed.start, altitude_ft, route, pace) if route else None
