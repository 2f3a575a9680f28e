"""The airspace that a scene is about."""

from functools import cached_property
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from agent.scenes.picture import Floats, Mask, Picture, wrap_deg

MAX_CORNERS = 20_000
# An outline is drawn once on a grid of this many cells a side, so that a test costs the same for any shape.
GRID = 1024

Corner = tuple[Annotated[float, Field(ge=-180, le=360)], Annotated[float, Field(ge=-90, le=90)]]  # lon, lat
Ring = Annotated[list[Corner], Field(min_length=3)]
Polygon = Annotated[list[Ring], Field(min_length=1)]  # its edge, then any holes


class _Grid(NamedTuple):
    middle_lon: float
    least: Floats  # degrees east of `middle_lon`, and latitude
    cell_deg: Floats
    inside: Mask  # by latitude, then longitude


class Sector(BaseModel):
    """An outline and a level band. What is not given does not limit."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    outline: list[Polygon] = []
    floor_ft: float | None = None
    ceiling_ft: float | None = None
    # West, south, east and north of the recorded traffic. Nothing is known of a flight once it has left them.
    coverage: tuple[float, float, float, float] | None = None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.floor_ft is not None and self.ceiling_ft is not None and self.floor_ft >= self.ceiling_ft:
            raise ValueError(f"the floor, {self.floor_ft:g} ft, is not below the ceiling, {self.ceiling_ft:g} ft")
        if sum(map(len, self.rings)) > MAX_CORNERS:
            raise ValueError(f"an outline may have {MAX_CORNERS:,} corners at most")
        return self

    @property
    def rings(self) -> list[Ring]:
        return [ring for polygon in self.outline for ring in polygon]

    def contains(self, picture: Picture) -> Mask:
        return self.holds(picture.lat, picture.lon, picture.altitude_ft)

    def holds(self, lat: Floats, lon: Floats, altitude_ft: Floats) -> Mask:
        inside = np.ones(len(lat), dtype=bool)
        if self.floor_ft is not None:
            inside &= altitude_ft >= self.floor_ft
        if self.ceiling_ft is not None:
            inside &= altitude_ft <= self.ceiling_ft
        if self.outline:
            grid = self._grid
            places = np.column_stack([wrap_deg(lon - grid.middle_lon), lat])
            cells = np.floor((places - grid.least) / grid.cell_deg)
            column, row = cells.clip(0, GRID - 1).astype(int).T
            inside &= ((cells >= 0) & (cells < GRID)).all(axis=1) & grid.inside[row, column]
        return inside

    def will_contain(self, picture: Picture, seconds: float | Floats) -> Mask:
        """Which aircraft dead reckoning puts in the sector, and not newly out of the recorded area."""
        later = picture.after(seconds)
        return self.contains(later) & self.still_covers(picture, later)

    def still_covers(self, picture: Picture, later: Picture) -> Mask:
        return self._covers(later) | ~self._covers(picture)

    def _covers(self, picture: Picture) -> Mask:
        west, south, east, north = self.coverage or (-180, -np.inf, 180, np.inf)
        return ((picture.lon - west) % 360 <= east - west) & (picture.lat >= south) & (picture.lat <= north)

    @cached_property
    def _grid(self) -> _Grid:
        middle_lon = self.rings[0][0][0]

        def placed(ring: Ring) -> Floats:
            lon, lat = np.array(ring).T
            return np.column_stack([wrap_deg(lon - middle_lon), lat])

        corners = np.concatenate([placed(ring) for ring in self.rings])
        least = corners.min(axis=0)
        cell_deg = np.maximum(np.ptp(corners, axis=0), 1e-6) / GRID
        inside = np.zeros((GRID, GRID), dtype=bool)
        for polygon in self.outline:
            inside |= _fill([(placed(ring) - least) / cell_deg for ring in polygon])
        return _Grid(middle_lon, least, cell_deg, inside)


def _fill(rings: list[Floats]) -> Mask:
    """The cells that have an odd number of edges to their west."""
    crossings = np.zeros((GRID, GRID + 1), dtype=bool)
    for ring in rings:
        for (x0, y0), (x1, y1) in zip(ring, np.roll(ring, -1, axis=0), strict=True):
            rows = np.arange(round(min(y0, y1)), round(max(y0, y1)))
            if len(rows):
                along = ((rows + 0.5 - y0) / (y1 - y0)).clip(0, 1)
                crossings[rows, np.rint(x0 + along * (x1 - x0)).astype(int)] ^= True
    inside: Mask = np.logical_xor.accumulate(crossings, axis=1)[:, :GRID]
    return inside
