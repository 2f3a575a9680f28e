"""An exercise's traffic as it is written: single flights, and flows of them."""

import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, StringConstraints

from bridge.aviation import notation
from bridge.aviation.chart import Chart
from bridge.aviation.commands import Command
from bridge.aviation.geometry import Position
from bridge.aviation.notation import Bearing, Code, Level, RunwayName, Written, listed
from bridge.aviation.performance import TYPES
from bridge.aviation.procedures import Knots
from bridge.aviation.routes import Route, read_route, route_words
from bridge.traffic import Name, Squawk

MAX_ROUTE = 200
Seconds = Annotated[float, Field(ge=0)]


def _place(written: object) -> str | Position:
    name = written.strip().upper() if isinstance(written, str) else ""
    return name if re.fullmatch(notation.FIX_NAME, name) else notation.position(written)


def _no_slip(designator: str) -> str:
    """A type that is not in the table may be a real one, but not if it is a listed one with O for 0 or I for 1."""
    alike = str.maketrans("OIL", "011")
    meant = [name for name in TYPES if name.translate(alike) == designator.translate(alike)]
    if meant and designator not in TYPES:
        raise ValueError(f"{designator} is not an aircraft type; is it {meant[0]}?")
    return designator


def _weighted(airlines: object) -> object:
    names = airlines.replace(",", " ").split() if isinstance(airlines, str) else airlines
    return dict.fromkeys(map(str, names), 1) if isinstance(names, list | tuple) else names


def _airline(written: str) -> str:
    code, slash, designator = written.strip().upper().partition("/")
    if not re.fullmatch("[A-Z]{1,3}", code) or (slash and not re.fullmatch("[A-Z0-9]{2,4}", designator)):
        raise ValueError(f'{written[:60]!r} is not an ICAO airline code, such as "BAW", or "BAW/A388" with its type')
    return code + slash + _no_slip(designator)


Type = Annotated[Code, AfterValidator(_no_slip)]
Word = Annotated[Name, AfterValidator(lambda word: word.strip().upper())]


class Plan(Written):
    """What a flight and a flow both have."""

    route: Annotated[tuple[Word, ...], Field(max_length=MAX_ROUTE), BeforeValidator(route_words)] = ()
    runway: RunwayName | None = None  # that it takes off from
    released: bool = False  # it takes off by itself, as if another controller had the tower
    circuit: bool = False  # it flies the circuit after take-off, and does not depart
    cleared_approach: bool = False  # it flies the approach by itself, as if another controller had cleared it
    arrival_runway: RunwayName | None = None  # by default the chart's
    speed_kt: Knots = 250  # indicated
    cleared_level_ft: Level | None = None  # that it climbs or descends to from the start
    requested_level_ft: Level | None = None
    frequency: Name | None = None  # by default the chart's
    origin: Name | None = None
    destination: Name | None = None
    alternate: Name | None = None

    def routing(self, chart: Chart) -> Route:
        return read_route(chart, self.route, self.runway, self.arrival_runway)


class Step(Written):
    """Of a flight's profile."""

    at_s: Seconds
    level_ft: Level | None = None
    vertical_rate_fpm: Annotated[int, Field(ge=100, le=6000)] | None = None
    speed_kt: Knots | None = None
    landing: bool = False  # `level_ft` is where it touches down, so its pilot takes it for no clearance
    clearance: Annotated[tuple[Command, ...], Field(max_length=50)] = ()  # as if another controller gave it


class FlightPlan(Plan):
    callsign: Code
    type: Type
    at_s: Seconds = 0
    position: Annotated[str | Position, PlainValidator(_place)] | None = None  # by default the route's first fix
    next_fix: Word | None = None  # of its route, where it appears part of the way along
    altitude_ft: Level | None = None
    heading_deg: Bearing | None = None  # magnetic; by default, towards the route
    telephony: Name | None = None
    squawk: Annotated[Squawk, StringConstraints(pattern=r"^[0-7]{4}$")] | None = None
    stand: Name | None = None
    endurance_min: Annotated[float, Field(ge=0, le=1500)] | None = None  # when it appears
    persons_on_board: Annotated[int, Field(ge=1, le=1000)] | None = None
    # These two hold until the controller gives it a clearance to fly.
    profile: Annotated[tuple[Step, ...], Field(max_length=2000)] = ()
    leaves_at_s: Seconds | None = None


class Flow(Plan):
    rate_per_hour: Annotated[float, Field(gt=0, le=120)]
    # Each with its share. One or two letters begin a registration.
    airlines: Annotated[
        dict[Annotated[str, AfterValidator(_airline)], Annotated[float, Field(gt=0, le=1e9)]],
        Field(min_length=1, max_length=500),
        BeforeValidator(_weighted),
    ]
    types: Annotated[tuple[Type, ...], Field(min_length=1, max_length=100), BeforeValidator(listed)] = (
        "A320",
        "B738",
        "A321",
        "A20N",
        "B38M",
    )
    altitude_ft: Annotated[tuple[Level, ...], Field(max_length=2), BeforeValidator(listed)] = ()  # or from and to


class Filed(NamedTuple):
    """A flight with its place on the chart, and the route that is ahead of it there."""

    plan: FlightPlan
    start: Position
    route: Route


def filed(plan: FlightPlan, chart: Chart) -> Filed:
    route = plan.routing(chart)
    if plan.runway:
        return Filed(plan, chart.runways[plan.runway].threshold, route)
    place = plan.position or route.fixes[0]
    onward = next((at + 1 for at, leg in enumerate(route.legs) if leg.fix == place), 0)
    if onward == 1 or onward < len(route.legs):
        del route.legs[:onward]
    if plan.next_fix in route.fixes:
        del route.legs[: [leg.fix for leg in route.legs].index(plan.next_fix)]
    return Filed(plan, chart.fixes[place] if place in chart.fixes else notation.position(place), route)
