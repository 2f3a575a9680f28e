"""A whole airport as the fields of an exercise."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from bridge.aviation.chart import Chart
from bridge.aviation.geometry import Position, moved, turn_to
from bridge.aviation.units import NM_PER_KM
from bridge.errors import PilotseatError
from bridge.openscope import places
from bridge.openscope.published import Published
from bridge.openscope.source import Source, as_list, as_map, as_text, height_ft, ident, number, runway_ident
from bridge.openscope.traffic import Traffic

PILOT = {"check_in": True, "reports": True, "human_delay": True, "separation_nm": 3}
_ROLES = {"twr": "tower", "app": "approach", "dep": "departure"}
# fmt: off
_UNDERSTOOD = {
    "airac", "airspace", "airways", "arrivalRunway", "arrivals", "ctr_ceiling", "ctr_radius", "defaultMaps",
    "departureRunway", "departures", "fixes", "has_terrain", "holds", "iata", "icao", "initial_alt", "magnetic_north",
    "maps", "name", "position", "radio", "rangeRings", "restricted", "runways", "sids", "spawnPatterns", "stars",
    "wind",
}
# fmt: on


class Airport(NamedTuple):
    fields: dict[str, Any]  # as an exercise's file has them
    left_out: list[str]  # and what was changed


def read_airport(path: Path) -> Airport:
    source = Source(path)
    given, icao = source.fields, ident(as_text(source.fields.get("icao")) or path.stem)
    fixes = places.Fixes(source)
    position = as_list(given.get("position"))
    runways = places.runways(source, icao, height_ft(position[2]) if len(position) > 2 else None)
    centre = _centre(source, runways, fixes)
    if centre is None:
        raise PilotseatError(f"{path} is not an openScope airport: it has no position, no runways and no fixes")
    published = Published(source, fixes, runways, icao)
    chart = _general(source, icao) | _in_use(source, icao, runways)
    chart |= {"runways": runways, "fixes": fixes.places, "fix_names": fixes.spoken, "holds": published.holds()}
    chart |= {"airways": published.airways(), "sids": published.procedures("sids")}
    chart |= {"stars": published.procedures("stars")}
    routed = Chart.model_validate(chart)
    flows = Traffic(source, fixes, routed, centre).flows()
    chart["fixes"] = {name: list(place) for name, place in sorted(routed.fixes.items())}
    chart |= {"airspace": places.areas(source, "airspace") or [_control_zone(source, centre)]}
    chart |= {"restricted": places.areas(source, "restricted"), "maps": places.maps(source)}
    _note_the_rest(source)
    chart = {name: value for name, value in chart.items() if value or value == 0}
    return Airport({"pilot": dict(PILOT), "flows": flows, "chart": chart}, source.notes())


def _centre(source: Source, runways: dict[str, dict[str, Any]], fixes: places.Fixes) -> Position | None:
    if runways:
        return next((runway["lat"], runway["lon"]) for runway in runways.values())
    with source.or_leave_out("the airport's position"):
        return source.place(source.fields.get("position"), "the airport's position")
    return next(iter(fixes.places.values()), None)


def _general(source: Source, icao: str) -> dict[str, Any]:
    given, radio = source.fields, as_map(source.fields.get("radio"))
    names = {role: name for key, role in _ROLES.items() if (name := as_text(radio.get(key)))}
    wind = as_map(given.get("wind"))
    from_deg, speed_kt = number(wind.get("angle"), -360, 720), number(wind.get("speed"), 1, 150)
    variation_deg = number(given.get("magnetic_north", 0), -180, 180)
    if variation_deg is None:
        source.note("magnetic_north is left out: it is not a number of degrees")
    return {
        "title": f"{names.get('approach') or as_text(given.get('name'))[:50]} ({icao})".strip()[:100],
        "airport": icao,
        "language": "zh" if re.fullmatch("Z[^KM]..", icao) else "en",  # mainland China, where levels are metric
        "variation_deg": variation_deg or 0,
        "wind": {"from_deg": from_deg % 360, "speed_kt": speed_kt} if from_deg is not None and speed_kt else None,
        "stations": [{"name": name, "role": role} for role, name in names.items()],
    }


def _in_use(source: Source, icao: str, runways: dict[str, dict[str, Any]]) -> dict[str, Any]:
    if not runways:
        source.note("the file has no usable runway, so nothing can land or take off")
        return {}
    wind_deg = number(as_map(source.fields.get("wind")).get("angle"), -360, 720) or 0
    into_wind = min(runways, key=lambda name: abs(turn_to(wind_deg, runways[name]["course_deg"])))
    in_use: dict[str, Any] = {}
    for field, key in (("arrival_runway", "arrivalRunway"), ("departure_runway", "departureRunway")):
        name = runway_ident(source.fields.get(key), icao)
        in_use[field] = name if name in runways else into_wind
        if name not in runways:
            source.note(f"{key} names no runway, so {into_wind} is used, which is into the wind")
    lowest_ft = max(runways[in_use["departure_runway"]]["elevation_ft"], 0) + 1000
    return in_use | {"initial_level_ft": number(height_ft(source.fields.get("initial_alt")), lowest_ft, 60_000)}


def _control_zone(source: Source, centre: Position) -> dict[str, Any]:
    miles = (number(source.fields.get("ctr_radius"), 5, 500) or 80) * NM_PER_KM
    corners = (moved(centre, bearing, miles) for bearing in range(0, 360, 6))
    ceiling_ft = number(source.fields.get("ctr_ceiling"), 1000, 60_000)
    outline = [[round(max(-89, min(lat, 89)), 4), round(lon, 4)] for lat, lon in corners]
    return ({"ceiling_ft": ceiling_ft} if ceiling_ft else {}) | {"outline": outline}


def _note_the_rest(source: Source) -> None:
    source.note("openScope has no frequencies, QNH, minimum altitudes or missed approaches; add your own")
    source.note("the airlines' fleets are not in an airport's file, so the aircraft types are likely ones")
    if source.fields.get("has_terrain"):
        source.note("the terrain is left out: it is in a file of its own")
    if others := sorted(source.fields.keys() - _UNDERSTOOD):
        source.note(f"these parts are not used: {', '.join(others)}")
