"""An airport's fixes, runways, areas and maps."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from bridge.aviation.chart import MAX_AREAS, MAX_MAP_CHARACTERS, MAX_MAPS, MAX_RUNWAYS, Area, Runway
from bridge.aviation.geometry import Position, bearing_deg, distance_nm
from bridge.aviation.units import NM_PER_KM
from bridge.openscope.source import Source, as_list, as_map, as_text, height_ft, ident, number, runway_ident
from bridge.traffic import MAX_FIXES

SPARE_FIXES = 10  # for traffic that has to be made up
MAX_CORNERS = 2000


class Fixes:
    def __init__(self, source: Source) -> None:
        self.places: dict[str, Position] = {}
        self.spoken: dict[str, str] = {}
        self._names: dict[str, str] = {}  # ours, by the file's
        given = source.part("fixes", dict)
        # A name that needs no change comes first, so that it keeps its spelling.
        for written in source.first(sorted(given, key=lambda n: ident(n) != n), MAX_FIXES - SPARE_FIXES, "fixes"):
            with source.or_leave_out(f"the fix {written}"):
                name, place = ident(written), source.place(given[written], f"the fix {written}")
                if not name:
                    raise ValueError("its name has no Latin letter or digit")
                while self.places.get(name, place) != place:
                    name += "X"
                if name != written.strip().upper() and not name.startswith("_"):
                    source.note(f"the fix {written} is now called {name}")
                self.places[name], self._names[written] = place, name
                more = [as_text(item) for item in as_list(given[written])[2:] if height_ft(item) is None]
                if more and more[0] and not name.startswith("_"):
                    self.spoken[more[0]] = name

    def find(self, written: str) -> str | None:
        name = self._names.get(written, ident(written))
        return name if name in self.places else None


def runways(source: Source, icao: str, elevation_ft: float | None) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for pair in map(as_map, source.first(source.part("runways", list), MAX_RUNWAYS // 2, "runways")):
        names = [runway_ident(name, icao) for name in as_list(pair.get("name"))]
        with source.or_leave_out(f"the runway {'/'.join(names)}"):
            ends = as_list(pair.get("end"))
            if len(ends) != 2 or not any(names):
                raise ValueError("it needs a name and two ends")
            places = [source.place(end, f"an end of the runway {'/'.join(names)}") for end in ends]
            heights = [height_ft(end[2]) if len(as_list(end)) > 2 else None for end in ends]
            slopes = [number(slope, 2, 7) for slope in as_list(pair.get("glideslope"))] + [None] * 2
            for at, name in enumerate(names[:2]):
                known = [feet for feet in (heights[at], heights[1 - at], elevation_ft) if feet is not None]
                runway = {
                    "lat": places[at][0],
                    "lon": places[at][1],
                    "course_deg": round(bearing_deg(places[at], places[1 - at]), 2),
                    "elevation_ft": next((feet for feet in known if -1500 <= feet <= 15_000), 0),
                    "length_m": round(1000 * distance_nm(*places) / NM_PER_KM),
                } | ({"glideslope_deg": slopes[at]} if slopes[at] not in (None, 3) else {})
                Runway.model_validate(runway)
                found |= {name: runway} if name else {}
            for name, has_ils in zip(names[:2], as_list(pair.get("ils")), strict=False):
                if name and not has_ils:
                    source.note(f"runway {name} has no ILS, and is given one")
    return found


def _hundreds_ft(written: object) -> float | None:
    """Of an airspace: hundreds of feet, but plain feet in old files."""
    value = number(written, 0, 1e6)
    return height_ft(written) if value is None else value * 100 if value < 1000 else value


def areas(source: Source, key: str) -> list[dict[str, Any]]:
    """Those of `airspace` or of `restricted`."""
    found = []
    for at, given in enumerate(map(as_map, source.first(source.part(key, list), MAX_AREAS, "areas")), start=1):
        name = as_text(given.get("name"))
        with source.or_leave_out(f"the {key} area {name or at}"):
            corners = []
            for count, corner in enumerate(as_list(given.get("poly") or given.get("coordinates")), start=1):
                with source.or_leave_out(what := f"corner {count} of the {key} area {name or at}"):
                    corners.append(list(source.place(corner, what)))
            if len(corners) > MAX_CORNERS:
                source.note(f"the {key} area {name or at} is drawn with fewer corners")
            top = height_ft(given.get("height")) if key == "restricted" else _hundreds_ft(given.get("ceiling"))
            limits = {"floor_ft": _hundreds_ft(given.get("floor")), "ceiling_ft": top}
            area: dict[str, Any] = {"name": name} if name else {}
            area |= {limit: feet for limit, feet in limits.items() if feet and 0 < feet <= 60_000}
            area["outline"] = corners[:: len(corners) // (MAX_CORNERS + 1) + 1]
            Area.model_validate(area)
            found.append(area)
    return found


def maps(source: Source) -> list[dict[str, Any]]:
    given, shown = source.fields.get("maps"), as_list(source.fields.get("defaultMaps"))
    if isinstance(given, dict) and "lines" not in given:  # in old files, the lines by name
        given = [{"name": name, "lines": lines} for name, lines in given.items()]
    found, room = [], MAX_MAP_CHARACTERS
    layers = source.first([as_map(each) for each in as_list(given)], MAX_MAPS, "maps")
    chosen = any(layer.get("name") in shown for layer in layers)
    for at, layer in enumerate(layers, start=1):
        name = as_text(layer.get("name")) or f"Map {at}"
        chains = _chained(_strokes(source, as_list(layer.get("lines")), name))
        text = "".join(", ".join(f"{lat:.5f} {lon:.5f}" for lat, lon in chain) + "\n" for chain in chains)
        if len(text) > room:
            source.note(f"part of the map {name} is left out: maps may have {MAX_MAP_CHARACTERS:,} characters")
            text = text[: text.rfind("\n", 0, room) + 1]
        room -= len(text)
        hidden = {"hidden": True} if chosen and layer.get("name") not in shown else {}
        found += [{"name": name, **hidden, "lines": text}] if text else []
    return found


def _strokes(source: Source, lines: list[Any], name: str) -> list[tuple[Position, Position]]:
    strokes: list[tuple[Position, Position]] = []
    known: dict[str, Position] = {}  # most points end one stroke and begin another
    for line in lines:
        flat = [value for item in as_list(line) for value in as_list(item)[:2]]
        try:
            points = []
            for pair in zip(flat[::2], flat[1::2], strict=True):
                if (key := repr(pair)) not in known:
                    known[key] = source.place(list(pair), f"a point of the map {name}")
                points.append(known[key])
            strokes += pairwise(points)
        except ValueError:
            source.note(f"a line of the map {name} is left out: it is not two positions")
    return strokes


def _chained(strokes: list[tuple[Position, Position]]) -> list[list[Position]]:
    """Strokes that meet, joined into longer lines, which take half the room."""
    onward: dict[Position, list[Position]] = defaultdict(list)
    for start, end in reversed(strokes):
        onward[start].append(end)
    chains = []
    for start, _ in strokes:
        chain = [start]
        while onward[chain[-1]] and len(chain) < 50:
            chain.append(onward[chain[-1]].pop())
        chains += [chain] if len(chain) > 1 else []
    return chains
