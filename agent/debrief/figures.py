"""The geometry of the report's figures. The template draws them as SVG."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agent.debrief.review import Review
from agent.debrief.tracks import Point, Track
from bridge.aviation.clearances import standing
from bridge.aviation.commands import Command
from bridge.aviation.geometry import Position, offset_nm
from bridge.aviation.units import FEET_PER_METRE, NM_PER_KM
from bridge.messages import Fields

TIME_STEPS_S = (5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400)
LOAD_BARS = 120
DRAWN_POINTS = 40_000  # in all tracks together


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start_px: float
    end_px: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(self.start_px + share * (self.end_px - self.start_px), 1)

    def ticks(self, most: int, steps: Iterable[float] = ()) -> list[float]:
        least = max(self.high - self.low, 1) / most
        step = next((step for step in steps if step >= least), round_up(least))
        return [n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]

    def time_ticks(self, most: int) -> list[float]:
        return self.ticks(most, TIME_STEPS_S)


def round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power: float = 10 ** math.floor(math.log10(value))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= value)


class Plan:
    """A map, north up and true to scale, that holds all of `positions`."""

    def __init__(self, positions: Sequence[Position], width: int, tallest: int, margin: int) -> None:
        self._origin = positions[len(positions) // 2] if positions else (0.0, 0.0)
        east, north = zip(*(offset_nm(self._origin, position) for position in positions or [self._origin]), strict=True)
        wide_nm, tall_nm = max(max(east) - min(east), 10), max(max(north) - min(north), 10)
        self._centre = ((max(east) + min(east)) / 2, (max(north) + min(north)) / 2)
        self.px_per_nm = min((width - 2 * margin) / wide_nm, (tallest - 2 * margin) / tall_nm)
        self.width, self.height = width, max(round(tall_nm * self.px_per_nm + 2 * margin), min(tallest, 240))

    def bar(self, metric: bool) -> tuple[float, float]:
        """A round distance, in kilometres or miles, and its length on the map."""
        px_per_unit = self.px_per_nm * (NM_PER_KM if metric else 1)
        distance = round_up(self.width / 12 / px_per_unit)
        return distance, round(distance * px_per_unit, 1)

    @classmethod
    def of(cls, aircraft: Iterable[Fields], side: int) -> "Plan":
        """A small square map of one picture."""
        return cls([(float(one["lat"]), float(one["lon"])) for one in aircraft], side, side, side // 10)

    def __call__(self, lat: float, lon: float) -> tuple[float, float]:
        east, north = offset_nm(self._origin, (lat, lon))
        x = self.width / 2 + (east - self._centre[0]) * self.px_per_nm
        return round(x, 1), round(self.height / 2 - (north - self._centre[1]) * self.px_per_nm, 1)

    def line(self, positions: Iterable[Sequence[float]]) -> str:
        return polyline(self(lat, lon) for lat, lon in positions)

    def shows(self, lat: float, lon: float) -> bool:
        x, y = self(lat, lon)
        return 0 < x < self.width and 0 < y < self.height


def polyline(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)


def routes(tracks: Sequence[Track]) -> list[tuple[str, list[Position]]]:
    """Each track's callsign and positions, thinned if there are very many."""
    stride = 1 + sum(len(track.points) for track in tracks) // DRAWN_POINTS
    return [(track.callsign, [(at.lat, at.lon) for at in _thinned(track.points, stride)]) for track in tracks]


def _thinned(points: list[Point], stride: int) -> list[Point]:
    return [*points[:-1:stride], points[-1]]


class Profile(NamedTuple):
    callsign: str
    x: Scale
    y: Scale
    flown: str
    cleared: str
    losses: list[tuple[float, float]]


def profiles(review: Review, metric: bool, most: int) -> list[Profile]:
    """Altitude and cleared level against time, for the aircraft with the most to show."""
    unit = FEET_PER_METRE if metric else 1.0
    clearances: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    losses: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    for exchange in review.exchanges:
        for command in standing(map(Command.model_validate, exchange.said["commands"])):
            if command.action == "level" and command.feet is not None:
                clearances[exchange.said["callsign"]].append((exchange.elapsed_s, command.feet / unit))
    for loss in review.losses:
        for callsign in loss.callsigns:
            losses[callsign].append((loss.start_s, loss.end_s))
    tracks = [track for track in review.tracks if len(track.points) > 1]
    tracks.sort(key=lambda track: (track.callsign not in losses, track.callsign not in clearances))
    drawn = []
    for track in tracks[:most]:
        start_s, end_s = track.points[0].elapsed_s, track.points[-1].elapsed_s
        levels = [(time, level) for time, level in clearances.get(track.callsign, ()) if start_s <= time <= end_s]
        flown = [(at.elapsed_s, at.altitude_ft / unit) for at in _thinned(track.points, 1 + len(track.points) // 150)]
        heights = [height for _, height in flown + levels]
        pad = max(600 / unit, 0.08 * (max(heights) - min(heights)))
        x, y = Scale(start_s, end_s, 46, 310), Scale(min(heights) - pad, max(heights) + pad, 122, 24)
        ends = [time for time, _ in levels[1:]] + [end_s]
        stairs = [(x(at), y(level)) for (time, level), end in zip(levels, ends, strict=False) for at in (time, end)]
        spans = [
            (x(first), x(min(last, end_s)))
            for first, last in losses.get(track.callsign, ())
            if start_s <= first <= end_s
        ]
        line = polyline((x(time), y(height)) for time, height in flown)
        drawn.append(Profile(track.callsign, x, y, line, polyline(stairs), spans))
    return drawn


class Load(NamedTuple):
    frequency: str
    bar_s: float
    shares: dict[float, float]  # of each bar's time that was talk, by the bar's start
    mean: float

    @property
    def peak(self) -> float:
        return max(self.shares.values())


def frequency_load(review: Review) -> list[Load]:
    duration_s = review.end_s - review.start_s
    bar_s = 60 * max(1, math.ceil(duration_s / 60 / LOAD_BARS))
    talk: defaultdict[str, defaultdict[float, float]] = defaultdict(lambda: defaultdict(float))
    for exchange in review.exchanges:
        bar = review.start_s + (exchange.elapsed_s - review.start_s) // bar_s * bar_s
        talk[exchange.said["frequency"] or review.chart.get("frequency") or ""][bar] += exchange.airtime_s / bar_s
    loads = [
        Load(name, bar_s, bars, sum(bars.values()) * bar_s / max(duration_s, bar_s)) for name, bars in talk.items()
    ]
    return sorted(loads, key=lambda load: -load.mean)
