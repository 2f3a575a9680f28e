"""Bearings and distances over the few hundred miles of a sector. Bearings are true, in degrees."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

Position = tuple[float, float]  # latitude, longitude


def whole_heading(degrees: float) -> int:
    """As it is said: from 1 to 360."""
    return round(degrees) % 360 or 360


def turn_to(from_deg: float, to_deg: float, side: str | None = None) -> float:
    """The turn between two bearings, right positive: to the given side, or else the short way."""
    short = (to_deg - from_deg + 180) % 360 - 180
    # A heading a hair to the other side is the present one, not a full circle.
    if side == "right" and short < -3:
        return short + 360
    if side == "left" and short > 3:
        return short - 360
    return short


def offset_nm(origin: Position, point: Position) -> tuple[float, float]:
    """How far east and north of `origin` the point lies."""
    east = (point[1] - origin[1] + 180) % 360 - 180
    return 60 * east * math.cos(math.radians((origin[0] + point[0]) / 2)), 60 * (point[0] - origin[0])


def distance_nm(origin: Position, point: Position) -> float:
    return math.hypot(*offset_nm(origin, point))


def bearing_deg(origin: Position, point: Position) -> float:
    return math.degrees(math.atan2(*offset_nm(origin, point))) % 360


def along_and_right(origin: Position, course_deg: float, point: Position) -> tuple[float, float]:
    """How many miles the point lies along a course from `origin`, and to the right of it."""
    east, north = offset_nm(origin, point)
    sin, cos = math.sin(math.radians(course_deg)), math.cos(math.radians(course_deg))
    return east * sin + north * cos, east * cos - north * sin


def moved(origin: Position, course_deg: float, miles: float) -> Position:
    lat = origin[0] + miles * math.cos(math.radians(course_deg)) / 60
    east = miles * math.sin(math.radians(course_deg))
    lon = origin[1] + east / 60 / math.cos(math.radians((origin[0] + lat) / 2))
    return lat, lon if abs(lon) <= 180 else (lon + 180) % 360 - 180


def inside(outline: Sequence[Position], point: Position) -> bool:
    """Whether a line due east from the point crosses the outline an odd number of times."""
    lat, lon = point
    crossings = [
        _crossing(((lon0 - lon + 180) % 360 - 180, lat0 - lat), ((lon1 - lon + 180) % 360 - 180, lat1 - lat))
        for (lat0, lon0), (lat1, lon1) in _sides(outline)
        if (lat0 > lat) != (lat1 > lat)
    ]
    return sum(east > 0 for east in crossings) % 2 == 1


def meeting_nm(start: Position, end: Position, outline: Sequence[Position]) -> float:
    """How far from `start` the way to `end` first meets the outline; infinity if it does not."""
    course, length = bearing_deg(start, end), distance_nm(start, end)
    corners = [along_and_right(start, course, corner) for corner in outline]
    crossings = (_crossing(one, other) for one, other in _sides(corners) if (one[1] > 0) != (other[1] > 0))
    return min((miles for miles in crossings if 0 <= miles <= length), default=math.inf)


def _sides(corners: Sequence[Position]) -> Iterator[tuple[Position, Position]]:
    return pairwise([*corners, *corners[:1]])


def _crossing(one: tuple[float, float], other: tuple[float, float]) -> float:
    """Where the line between two points crosses the x axis."""
    (x0, y0), (x1, y1) = one, other
    return x0 - y0 * (x1 - x0) / (y1 - y0)
