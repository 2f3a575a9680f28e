"""The airspace of an exercise: what a scope draws, and where the fixes and runways are."""

from typing import Annotated, Literal

from pydantic import Field

from bridge.aviation.geometry import Position, along_and_right, turn_to
from bridge.files.settings import Strict
from bridge.traffic import MAX_FIXES, Name

Language = Literal["zh", "en"]
Latitude = Annotated[float, Field(ge=-89, le=89)]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Point = tuple[Latitude, Longitude]


class Runway(Strict):
    lat: Latitude  # of the threshold
    lon: Longitude
    course_deg: Annotated[float, Field(ge=0, le=360)]  # true
    elevation_ft: Annotated[float, Field(ge=-1500, le=15000)] = 0

    def final(self, position: Position) -> tuple[float, float]:
        """Miles to the threshold along the centreline, and miles to the right of it."""
        along, right = along_and_right((self.lat, self.lon), self.course_deg, position)
        return -along, right

    def established(self, position: Position, track_deg: float) -> bool:
        to_go, right = self.final(position)
        return 0 < to_go < 30 and abs(right) < 0.3 and abs(turn_to(track_deg, self.course_deg)) < 10


class Chart(Strict):
    name: Name = ""
    title: Name = ""
    language: Language = "en"
    frequency: Name | None = None
    variation_deg: Annotated[float, Field(ge=-180, le=180)] = 0  # east is positive: true = magnetic + variation
    fixes: dict[Name, Point] = Field({}, max_length=MAX_FIXES)
    fix_names: dict[Name, Name] = Field({}, max_length=MAX_FIXES)
    sector: list[Point] = Field([], max_length=5000)
    runways: dict[Name, Runway] = Field({}, max_length=100)
