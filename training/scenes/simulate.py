"""Simulated traffic under a simple controller, for the default library, the tests and the benchmarks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from agent.scenes.pairs import CONFLICT_FT, CONFLICT_NM, pairs_within
from agent.scenes.picture import QUANTITIES, Picture, wrap_deg
from agent.scenes.tagger import STEP_S
from training.scenes.interventions import Intervention, level_change, turn

AIRLINES = ("CCA", "CES", "CSN", "CHH", "CXA", "CSZ", "BAW", "DLH", "KLM", "UAL")
CENTRE_LAT, CENTRE_LON = 34.0, 113.0
RATE_FPM, TURN_DEG_A_STEP = 1_800, 45
WARNING_S = (120, 150, 180, 210)


class Airspace(NamedTuple):
    radius_nm: float
    lowest_ft: int
    highest_ft: int
    changing: float  # the share of flights that leave at another level than they came
    flights_an_hour: float


@dataclass
class _Flight:
    callsign: str
    number: int
    lat: float
    lon: float
    altitude_ft: float
    track_deg: float
    route: list[tuple[float, float]]
    cleared_ft: int
    wanted_ft: int
    pace: float
    groundspeed_kt: float = 0
    vertical_rate_fpm: float = 0
    vector_deg: float | None = None
    left_alone_until_s: float = 0

    def fly(self) -> None:
        north_nm, east_nm = self.offset_nm(self.route[0])
        if np.hypot(north_nm, east_nm) < 6:
            self.route.pop(0)
        wanted_deg = np.degrees(np.arctan2(east_nm, north_nm)) if self.vector_deg is None else self.vector_deg
        turned_deg = wrap_deg(np.array(wanted_deg - self.track_deg)).clip(-TURN_DEG_A_STEP, TURN_DEG_A_STEP)
        self.track_deg = float(self.track_deg + turned_deg) % 360
        self.groundspeed_kt = self.pace * float(np.interp(self.altitude_ft, [2e3, 1e4, 3e4], [170, 290, 450]))
        self.vertical_rate_fpm = max(-RATE_FPM, min(RATE_FPM, (self.cleared_ft - self.altitude_ft) * 60 / STEP_S))
        self.altitude_ft += self.vertical_rate_fpm * STEP_S / 60
        flown_deg = self.groundspeed_kt * STEP_S / 3600 / 60
        self.lat += flown_deg * np.cos(np.radians(self.track_deg))
        self.lon += flown_deg * np.sin(np.radians(self.track_deg)) / np.cos(np.radians(self.lat))

    def offset_nm(self, fix: tuple[float, float]) -> tuple[float, float]:
        return (fix[0] - self.lat) * 60, (fix[1] - self.lon) * 60 * np.cos(np.radians(self.lat))


def simulate(airspace: Airspace, start_s: float, minutes: int, seed: int) -> tuple[pd.DataFrame, list[Intervention]]:
    """States as `resample` gives them, and the clearances. Traffic comes in waves, along a few crossing routes."""
    random = np.random.default_rng(seed)

    def fix(radius_nm: float, bearing: float) -> tuple[float, float]:
        reach_deg = radius_nm / 60
        lon = CENTRE_LON + reach_deg * np.sin(bearing) / np.cos(np.radians(CENTRE_LAT))
        return CENTRE_LAT + reach_deg * np.cos(bearing), lon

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

    def enter(number: int) -> _Flight:
        (lat, lon), *route = routes[random.integers(len(routes))]
        level_ft, other_ft = random.choice(levels_ft, 2).tolist()
        callsign = f"{random.choice(AIRLINES)}{100 + number}"
        wanted_ft = other_ft if random.random() < airspace.changing else level_ft
        flight = _Flight(callsign, number, lat, lon, level_ft, 0, route, level_ft, wanted_ft, random.normal(1, 0.05))
        north_nm, east_nm = flight.offset_nm(route[0])
        flight.track_deg = np.degrees(np.arctan2(east_nm, north_nm))
        return flight

    flights: list[_Flight] = []
    rows, clearances = [], []
    entered = 0
    for now_s in np.arange(start_s, start_s + minutes * 60, STEP_S).tolist():
        wave = 1 + 0.7 * np.sin((now_s - start_s) / 500)
        for _ in range(random.poisson(airspace.flights_an_hour * wave * STEP_S / 3600)):
            flights.append(enter(entered := entered + 1))
        for flight in flights:
            flight.fly()
        flights = [flight for flight in flights if flight.route]
        states = [[getattr(flight, name) for name in QUANTITIES] for flight in flights]
        rows += [[flight.number, now_s, flight.callsign, *state] for flight, state in zip(flights, states, strict=True)]
        if flights:
            picture = Picture(np.array([flight.callsign for flight in flights]), *np.array(states).T)
            clearances += _control(flights, picture, now_s, random)
    table = pd.DataFrame(rows, columns=["flight", "timeline_s", "callsign", *QUANTITIES])
    return table.sort_values("flight", kind="stable", ignore_index=True), clearances


def _control(flights: list[_Flight], picture: Picture, now_s: float, random: np.random.Generator) -> list[Intervention]:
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
        flight.vector_deg = None
        if index in in_conflict and random.random() < 0.4:
            by_deg = int(random.choice([-30, -20, 20, 30]))
            flight.vector_deg, said = flight.track_deg + by_deg, turn(by_deg)
        elif index in in_conflict or (flight.wanted_ft != flight.cleared_ft and random.random() < 0.3):
            clear_ft = int(round(flight.altitude_ft, -3)) + (
                1_000 if flight.altitude_ft < 4_000 or index % 2 else -1_000
            )
            flight.cleared_ft = clear_ft if index in in_conflict else flight.wanted_ft
            said = level_change(flight.cleared_ft, flight.cleared_ft > flight.altitude_ft)
        else:
            continue
        flight.left_alone_until_s = now_s + WARNING_S[-1]
        clearances.append(Intervention(now_s + random.integers(1, STEP_S), flight.callsign, "clearance", *said))
    return clearances
