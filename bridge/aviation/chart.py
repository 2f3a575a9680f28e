"""The airspace of an exercise: what a scope draws, what is published there, and the weather of the day."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from bridge.aviation.geometry import Position, along_and_right, inside, turn_to
from bridge.aviation.notation import Bearing, FixNames, Latitude, Level, Longitude, Outline, Point, RunwayName, Written
from bridge.aviation.procedures import Hold, MissedApproach, Procedure, Side
from bridge.traffic import MAX_FIXES, Name

Language = Literal["zh", "en"]
Role = Literal["delivery", "ground", "tower", "departure", "approach", "centre"]

MAX_RUNWAYS = 100
MAX_PROCEDURES = 1000  # of each kind, and airways
MAX_AREAS = 500
MAX_MAPS = 50
MAX_MAP_CHARACTERS = 3_000_000  # in all: about 150,000 points
_MAP_POINT = r"-?\d{1,2}(?:\.\d+)?+ ++-?\d{1,3}(?:\.\d+)?+"
_MAP_LINE = re.compile(rf"\s*+(?:{_MAP_POINT}(?: *+, *+{_MAP_POINT})++)?\s*")


class Runway(Written):
    lat: Latitude  # of the threshold
    lon: Longitude
    course_deg: Bearing  # true
    elevation_ft: Annotated[float, Field(ge=-1500, le=15000)] = 0
    length_m: Annotated[float, Field(ge=100, le=10_000)] = 3000
    glideslope_deg: Annotated[float, Field(ge=2, le=7)] = 3
    circuit: Side = "left"
    circuit_ft: Level | None = None  # an altitude; by default 1,000 ft above the runway, or 1,500 ft for fast types
    missed_approach: MissedApproach | None = None

    @property
    def threshold(self) -> Position:
        return self.lat, self.lon

    def final(self, position: Position) -> tuple[float, float]:
        """Miles to the threshold along the centreline, and miles to the right of it."""
        along, right = along_and_right(self.threshold, self.course_deg, position)
        return -along, right

    def established(self, position: Position, track_deg: float) -> bool:
        if abs(turn_to(track_deg, self.course_deg)) >= 10:
            return False
        to_go, right = self.final(position)
        return 0 < to_go < 30 and abs(right) < 0.3


class Station(Written):
    name: Name  # as it is called: "Midland Tower"
    role: Role
    frequency: Name | None = None


class Area(Written):
    name: Name = ""
    outline: Annotated[Outline, Field(min_length=3)]
    floor_ft: Level = 0
    ceiling_ft: Level | None = None

    def holds(self, position: Position, altitude_ft: float) -> bool:
        below_the_top = self.ceiling_ft is None or altitude_ft <= self.ceiling_ft
        return self.floor_ft <= altitude_ft and below_the_top and inside(self.outline, position)


class MinimumAltitude(Written):
    altitude_ft: Level
    outline: Outline = Field([])  # with none, it holds wherever no other does


def _map_lines(text: str) -> str:
    for number, line in enumerate(text.split("\n"), start=1):
        if not _MAP_LINE.fullmatch(line):
            raise ValueError(f"line {number} is not two or more points in degrees, such as 52.1 -1.3, 52.2 -1.25")
    return text


class VideoMap(Written):
    name: Name
    hidden: bool = False  # until the controller asks for it
    # A row of text for each line. As lists, a large map would take seconds to read, check and send.
    lines: Annotated[str, Field(max_length=MAX_MAP_CHARACTERS), AfterValidator(_map_lines)]


def _not_too_large(maps: list[VideoMap]) -> list[VideoMap]:
    if sum(len(each.lines) for each in maps) > MAX_MAP_CHARACTERS:
        raise ValueError(f"together they may have {MAX_MAP_CHARACTERS:,} characters")
    return maps


class Wind(Written):
    from_deg: Bearing  # true
    speed_kt: Annotated[float, Field(ge=0, le=150)]


def _pressure(value: float) -> float:
    if not (900 <= value <= 1085 or 28 <= value < 32):
        raise ValueError(f"{value:g} is neither 900 to 1085 hectopascals nor 28.00 to 31.99 inches")
    return value


def _letter(atis: object) -> str:
    if not re.fullmatch("[A-Za-z]", str(atis).strip()):
        raise ValueError(f"{str(atis)[:60]!r} is not one letter")
    return str(atis).strip().upper()


class Chart(Written):
    name: Name = ""
    title: Name = ""
    language: Language = "en"
    frequency: Name | None = None
    variation_deg: Annotated[float, Field(ge=-180, le=180)] = 0  # east is positive: true = magnetic + variation
    fixes: dict[Name, Point] = Field({}, max_length=MAX_FIXES)
    fix_names: dict[Name, Name] = Field({}, max_length=MAX_FIXES)
    sector: Outline = Field([])
    airspace: list[Area] = Field([], max_length=MAX_AREAS)  # for a sector of several parts
    restricted: list[Area] = Field([], max_length=MAX_AREAS)
    minimum_altitudes: list[MinimumAltitude] = Field([], max_length=MAX_AREAS)
    maps: Annotated[list[VideoMap], AfterValidator(_not_too_large)] = Field([], max_length=MAX_MAPS)
    stations: list[Station] = Field([], max_length=100)

    airport: Name | None = None  # its ICAO code
    runways: dict[Name, Runway] = Field({}, max_length=MAX_RUNWAYS)
    arrival_runway: RunwayName | None = None  # in use
    departure_runway: RunwayName | None = None
    initial_level_ft: Level | None = None  # after take-off, where the SID has none

    sids: dict[Name, Procedure] = Field({}, max_length=MAX_PROCEDURES)
    stars: dict[Name, Procedure] = Field({}, max_length=MAX_PROCEDURES)
    airways: dict[Name, FixNames] = Field({}, max_length=MAX_PROCEDURES)  # usable either way
    holds: dict[Name, Hold] = Field({}, max_length=MAX_FIXES)  # by fix

    wind: Wind | None = None
    qnh: Annotated[float, AfterValidator(_pressure)] | None = None
    atis: Annotated[str, BeforeValidator(_letter)] | None = None
    transition_level_ft: Level | None = None

    @property
    def outlines(self) -> list[list[Position]]:
        """Of the controller's airspace."""
        return [outline for outline in (self.sector, *(area.outline for area in self.airspace)) if outline]

    def station(self, role: str) -> Station | None:
        return next((station for station in self.stations if station.role == role), None)

    def minimum_ft(self, position: Position) -> float | None:
        """The lowest altitude that may be given there."""
        here = [each.altitude_ft for each in self.minimum_altitudes if inside(each.outline, position)]
        elsewhere = [each.altitude_ft for each in self.minimum_altitudes if not each.outline]
        return max(here or elsewhere, default=None)
