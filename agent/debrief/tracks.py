"""Where each aircraft flew, and what that cost it in miles and minutes."""

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

from agent.debrief.sky import Flight
from bridge.aviation.chart import Chart
from bridge.aviation.geometry import Position, along_and_right, bearing_deg, distance_nm

ENDS_NEAR_NM = 40  # a route that ends this near the runway in use is an arrival's


class Point(NamedTuple):
    elapsed_s: float
    lat: float
    lon: float
    altitude_ft: float


class Cost(NamedTuple):
    callsign: str
    flown_nm: float
    extra_nm: float  # a short cut is below zero
    waited_s: float  # on the ground, before it left
    delay_s: float


@dataclass
class Track:
    callsign: str
    points: list[Point] = field(default_factory=list)
    planned: list[Position] = field(default_factory=list)  # from where it was first seen in the air
    flown_nm: float = 0.0
    flown_s: float = 0.0
    waited_s: float = 0.0
    visual: bool = False
    _aloft: Position | None = None  # where it was last seen in the air

    def follow(self, now_s: float, flight: Flight, chart: Chart, step_s: float) -> None:
        last = self.points[-1] if self.points else None
        if last and last.elapsed_s > now_s - step_s:
            return
        self.points.append(Point(now_s, *flight.position, flight.altitude_ft))
        self.visual = flight.visual
        if flight.on_ground:
            standing = not self.planned and not flight.number("groundspeed_kt")
            self.waited_s += now_s - last.elapsed_s if last and standing else 0
        elif not self.planned:
            self.planned = _plan(flight, chart)
        elif last:
            self.flown_nm += distance_nm((last.lat, last.lon), flight.position)
            self.flown_s += now_s - last.elapsed_s
            self._aloft = flight.position

    @property
    def cost(self) -> Cost | None:
        """Against its filed route, as far as it got. None for a flight that filed none."""
        if self.visual or not (self.waited_s or len(self.planned) > 1):
            return None
        end = self._aloft if len(self.planned) > 1 else None
        extra_nm = self.flown_nm - _planned_nm(self.planned, end) if end else 0.0
        in_the_air_s = extra_nm / self.flown_nm * self.flown_s if self.flown_nm else 0.0
        return Cost(self.callsign, self.flown_nm, extra_nm, self.waited_s, self.waited_s + in_the_air_s)


def _plan(flight: Flight, chart: Chart) -> list[Position]:
    route = [chart.fixes[name] for name in flight.fields.get("route") or () if name in chart.fixes]
    runway = chart.runways.get(chart.arrival_runway or "")
    if route and runway:
        left_nm = distance_nm(route[-1], runway.threshold)
        route += [runway.threshold] * (left_nm < min(ENDS_NEAR_NM, distance_nm(flight.position, runway.threshold)))
    return [flight.position, *route]


def _planned_nm(route: list[Position], end: Position) -> float:
    """Along the route to its point nearest `end`, and from there straight to `end`."""
    before_nm, choices = 0.0, []
    for start, stop in itertools.pairwise(route):
        length = distance_nm(start, stop)
        along, right = along_and_right(start, bearing_deg(start, stop), end)
        reached = min(max(along, 0), length)
        off_nm = ((along - reached) ** 2 + right**2) ** 0.5
        choices.append((off_nm, before_nm + ((reached**2 + right**2) ** 0.5 if along == reached else reached + off_nm)))
        before_nm += length
    return float(min(choices)[1])
