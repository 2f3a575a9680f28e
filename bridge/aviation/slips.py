"""Levels and positions that can be read, but can hardly be meant."""

from collections.abc import Iterator

from bridge.aviation.chart import Chart
from bridge.aviation.geometry import Position, distance_nm
from bridge.aviation.procedures import Leg

CLEAR_FT, CLEAR_NM = 500, 5  # no procedure stays so low over its runways, so far from them
FLIGHT_LEVELS = (10, 600)
FAST_KT = 200
NEAR_NM, FAR_NM, TOO_FAR_NM = 300, 1000, 2500


def lowest_runway_ft(chart: Chart) -> float:
    return min((runway.elevation_ft for runway in chart.runways.values()), default=0)


def _as_flight_level(feet: float) -> str | None:
    return f"FL{feet:03.0f}" if FLIGHT_LEVELS[0] <= feet <= FLIGHT_LEVELS[1] else None


def underground(feet: float | None, chart: Chart) -> str | None:
    """The cause, if the level is below every runway."""
    if feet is None or feet >= lowest_runway_ft(chart):
        return None
    hint = f'; is it "{level}"?' if (level := _as_flight_level(feet)) else ""
    return f"{feet:g} ft is below the chart's runways; the lowest is at {lowest_runway_ft(chart):.0f} ft{hint}"


def low_leg(leg: Leg, chart: Chart) -> str | None:
    """The cause, if its level is more likely a speed or a flight level."""
    ground_ft, place = lowest_runway_ft(chart), chart.fixes.get(leg.fix or "")
    feet = leg.below_ft if leg.above_ft is None else leg.above_ft
    if feet is None or feet >= ground_ft + CLEAR_FT:
        return None
    away = place and all(distance_nm(place, runway.threshold) > CLEAR_NM for runway in chart.runways.values())
    if feet >= ground_ft and not (away and leg.below_ft is not None):
        return None
    how = "below the chart's runways" if feet < ground_ft else "too near the ground, so far from a runway"
    hint = f"; is it {feet:g}kt or {level}?" if (level := _as_flight_level(feet)) else ""
    return f"{feet:g} ft at {leg.fix or 'a heading'} is {how}{hint}"


def is_flight_level(feet: float, speed_kt: float) -> bool:
    """Rather than feet, at which a slow aircraft may well be over low ground."""
    return speed_kt >= FAST_KT and _as_flight_level(feet) is not None


def astray(start: Position, chart: Chart, fix: str | None) -> str | None:
    """The cause, if a flight starts far from the rest of the chart. An ocean's own `fix` may lie at any distance."""

    def places() -> Iterator[Position]:
        yield from (runway.threshold for runway in chart.runways.values())
        yield from (place for name, place in chart.fixes.items() if name != fix)
        yield from (corner for outline in chart.outlines for corner in outline)

    def within(miles: float, position: Position) -> bool:
        return any(distance_nm(position, place) < miles for place in places())

    if within(FAR_NM, start):
        return None
    miles = min((distance_nm(start, place) for place in places()), default=0)
    cause = f"{fix or 'it'} is {miles:,.0f} NM from the {'rest of the ' if fix else ''}chart"
    if within(NEAR_NM, (start[1], start[0])):
        return f"{cause}; the latitude comes first, so is it [{start[1]:g}, {start[0]:g}]?"
    return cause if miles > TOO_FAR_NM and not fix else None
