"""Simulated traffic under a simple controller, for the default library, the tests and the benchmarks."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from agent.scenes.pairs import CONFLICT_FT, CONFLICT_NM, pairs_within
from agent.scenes.picture import QUANTITIES, Picture
from agent.scenes.tagger import STEP_S
from bridge.aviation.geometry import Position, bearing_deg, distance_nm, moved, turn_to
from training.scenes.interventions import Intervention, level_change, turn

AIRLINES = ("CCA", "CES", "CSN", "CHH", "CXA", "CSZ", "BAW", "DLH", "KLM", "UAL")
CENTRE = (34.0, 113.0)
RATE_FPM, TURN_DEG_A_STEP = 1_800, 45
WARNING_S = (120, 150, 180, 210)
# The radius in miles, the lowest and highest level in feet, and the share of flights that change level.
KINDS = {
    "upper area": (90, 30_000, 40_000, 0.25),
    "area": (70, 20_000, 36_000, 0.5),
    "all levels": (70, 6_000, 36_000, 0.6),
    "terminal": (45, 4_000, 20_000, 0.9),
    "approach": (25, 2_000, 10_000, 0.9),
}


class Airspace(NamedTuple):
    radius_nm: float
    lowest_ft: int
    highest_ft: int
    changing: float  # the share of flights that leave at another level than they came
    flights_an_hour: float
    swell: float = 0.7  # the share by which that rate rises and falls
    swell_s: float = 500  # over a radian of its wave


class Waypoint(NamedTuple):
    place: Position
    level_ft: int  # that a flight wants on its way there


@dataclass
class Flight:
    callsign: str
    place: Position
    altitude_ft: float
    route: list[Waypoint]
    pace: float
    groundspeed_kt: float = 0
    vertical_rate_fpm: float = 0
    vector_deg: float | None = None
    left_alone_until_s: float = 0
    number: int = 0

    def __post_init__(self) -> None:
        self.track_deg = bearing_deg(self.place, self.route[0].place)
        self.cleared_ft = round(self.altitude_ft)

    def fly(self) -> None:
        aim = self.route[0].place
        wanted_deg = bearing_deg(self.place, aim) if self.vector_deg is None else self.vector_deg
        if distance_nm(self.place, aim) < 6:
            self.route.pop(0)
        turned_deg = max(-TURN_DEG_A_STEP, min(TURN_DEG_A_STEP, turn_to(self.track_deg, wanted_deg)))
        self.track_deg = (self.track_deg + turned_deg) % 360
        self.groundspeed_kt = self.pace * float(np.interp(self.altitude_ft, [2e3, 1e4, 3e4], [170, 290, 450]))
        self.vertical_rate_fpm = max(-RATE_FPM, min(RATE_FPM, (self.cleared_ft - self.altitude_ft) * 60 / STEP_S))
        self.altitude_ft += self.vertical_rate_fpm * STEP_S / 60
        self.place = moved(self.place, self.track_deg, self.groundspeed_kt * STEP_S / 3600)

    @property
    def state(self) -> tuple[float, ...]:
        return *self.place, self.altitude_ft, self.track_deg, self.groundspeed_kt, self.vertical_rate_fpm


Traffic = tuple[pd.DataFrame, list[Intervention]]  # states as `resample` gives them, and the clearances


def simulate(airspace: Airspace, start_s: float, minutes: int, seed: int) -> Traffic:
    """Traffic that comes in waves, along a few crossing routes."""
    random, numbers = np.random.default_rng(seed), itertools.count(101)

    def fix(radius_nm: float, bearing: float) -> Position:
        return moved(CENTRE, math.degrees(bearing), radius_nm)

    radius_nm = airspace.radius_nm
    routes = [
        [
            fix(radius_nm, bearing),
            fix(*random.uniform(0, [radius_nm / 2, 7])),
            fix(radius_nm, bearing + random.uniform(2, 4.2)),
        ]
        for bearing in random.uniform(0, 2 * np.pi, 8)
    ]
    levels_ft = np.arange(airspace.lowest_ft, airspace.highest_ft + 1, 1_000)

    def entering(after_s: float) -> Iterable[Flight]:
        wave = 1 + airspace.swell * math.sin(after_s / airspace.swell_s)
        for _ in range(random.poisson(airspace.flights_an_hour * wave * STEP_S / 3600)):
            start, *route = routes[random.integers(len(routes))]
            level_ft, other_ft = random.choice(levels_ft, 2).tolist()
            callsign = f"{random.choice(AIRLINES)}{next(numbers)}"
            wanted_ft = other_ft if random.random() < airspace.changing else level_ft
            yield Flight(callsign, start, level_ft, [Waypoint(at, wanted_ft) for at in route], random.normal(1, 0.05))

    return fly(entering, start_s, minutes, random)


def fly(
    entering: Callable[[float], Iterable[Flight]], start_s: float, minutes: int, random: np.random.Generator
) -> Traffic:
    """`entering` gives the flights that appear at each step, so many seconds after the start."""
    flights: list[Flight] = []
    rows, clearances, numbers = [], [], itertools.count(1)
    for now_s in np.arange(start_s, start_s + minutes * 60, STEP_S).tolist():
        for flight in entering(now_s - start_s):
            flight.number = next(numbers)
            flights.append(flight)
        for flight in flights:
            flight.fly()
        flights = [flight for flight in flights if flight.route]
        states = [flight.state for flight in flights]
        rows += [[flight.number, now_s, flight.callsign, *state] for flight, state in zip(flights, states, strict=True)]
        if flights:
            picture = Picture(np.array([flight.callsign for flight in flights]), *np.array(states).T)
            clearances += _control(flights, picture, now_s, random)
    table = pd.DataFrame(rows, columns=["flight", "timeline_s", "callsign", *QUANTITIES])
    return table.sort_values("flight", kind="stable", ignore_index=True), clearances


def _control(flights: list[Flight], picture: Picture, now_s: float, random: np.random.Generator) -> list[Intervention]:
    """Move one aircraft of each coming conflict, and give the others the level they want."""
    in_conflict = {
        index
        for seconds in WARNING_S
        for pairs in pairs_within(picture.after(seconds), CONFLICT_NM)
        for index in pairs.second[pairs.apart_ft < CONFLICT_FT].tolist()
    }
    clearances = []
    for index, flight in enumerate(flights):
        if now_s < flight.left_alone_until_s:
            continue
        flight.vector_deg, wanted_ft = None, flight.route[0].level_ft
        if index in in_conflict and random.random() < 0.4:
            by_deg = int(random.choice([-30, -20, 20, 30]))
            flight.vector_deg, said = flight.track_deg + by_deg, turn(by_deg)
        elif index in in_conflict or (wanted_ft != flight.cleared_ft and random.random() < 0.3):
            away_ft = 1_000 if flight.altitude_ft < 4_000 or index % 2 else -1_000
            clear_ft = int(round(flight.altitude_ft, -3)) + away_ft
            flight.cleared_ft = clear_ft if index in in_conflict else wanted_ft
            said = level_change(flight.cleared_ft, flight.cleared_ft > flight.altitude_ft)
        else:
            continue
        flight.left_alone_until_s = now_s + WARNING_S[-1]
        clearances.append(Intervention(now_s + random.integers(1, STEP_S), flight.callsign, "clearance", *said))
    return clearances
