"""A sector from a GeoJSON outline and a level band."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agent.scenes.sector import Sector
from bridge.errors import PilotseatError, explain
from bridge.files.text import read_text

MAX_BYTES = 20 * 2**20


def read_sector(outline: Path | None, floor_ft: float | None = None, ceiling_ft: float | None = None) -> Sector:
    polygons = []
    if outline:
        try:
            polygons = [
                [[corner[:2] for corner in ring] for ring in polygon]
                for polygon in _polygons(json.loads(read_text(outline, MAX_BYTES)))
            ]
        except (ValueError, RecursionError) as error:
            raise PilotseatError(f"{outline} is not JSON: {error}") from error
        except (AttributeError, KeyError, TypeError) as error:
            raise PilotseatError(f"{outline} is not GeoJSON: {error}") from error
        if not polygons:
            raise PilotseatError(f"{outline} holds no Polygon or MultiPolygon")
    try:
        return Sector(outline=polygons, floor_ft=floor_ft, ceiling_ft=ceiling_ft)
    except ValidationError as error:
        order = (
            " (GeoJSON gives longitude, then latitude, in degrees)"
            if error.errors()[0]["loc"][:1] == ("outline",)
            else ""
        )
        raise PilotseatError(f"the sector is not possible: {explain(error)}{order}") from error


def _polygons(node: Any) -> Iterator[Any]:
    match node["type"]:
        case "Polygon":
            yield node["coordinates"]
        case "MultiPolygon":
            yield from node["coordinates"]
        case "Feature" if node["geometry"]:
            yield from _polygons(node["geometry"])
        case "FeatureCollection" | "GeometryCollection":
            for part in node.get("features") or node.get("geometries") or []:
                yield from _polygons(part)
