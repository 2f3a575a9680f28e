"""Where aircraft will go, by where a library's own flights went from the same place, level and velocity.

Dead reckoning knows nothing of the turns and descents that an airspace's routes have.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from agent.scenes.pairs import CLOSE_FT, CLOSE_NM
from agent.scenes.past import OUTCOME_S, Scenes
from agent.scenes.picture import Floats, Integers, Mask, Picture, wrap_deg
from agent.scenes.sector import Sector
from agent.scenes.slices import Sliced

# The features that follow `NAMES` in a library that has them.
FORECAST = ["close_by_routes", "aircraft_by_routes"]
STEP_S = 30
STEPS = np.arange(OUTCOME_S // STEP_S + 1)
MAX_POINTS = 100_000
# Past flights are looked up by their cell, and so many of them are compared.
CELL_NM, CELL_DEG, COMPARED = 8, 45, 32
# These differences count as 1 each. A past flight that is further off than `ALIKE` is no guide.
PLACE_NM, LEVEL_FT, SPEED_KT, RATE_FPM, ALIKE = 2, 1_000, 60, 1_500, 8
# The forecast is the mean of several, each by other past flights, where the traffic is light enough to afford that.
MOST_DRAWS, MOST_PATHS = 4, 200
PAIRS_A_SLICE = 50_000


def _cells(picture: Picture) -> Integers:
    row = np.floor(picture.lat * 60 / CELL_NM)
    column = np.floor(wrap_deg(picture.lon) * 60 * np.cos(np.radians(row * CELL_NM / 60)) / CELL_NM)
    cells: Integers = np.array([1_000_000, 100, 1]) @ np.array([row, column, picture.track_deg % 360 // CELL_DEG], int)
    return cells


def _likeness(picture: Picture) -> Floats:
    """Scaled for comparison within one cell."""
    east_kt, north_kt = picture.velocity_kt
    east_nm = wrap_deg(picture.lon) * 60 * np.cos(np.radians(np.floor(picture.lat * 60 / CELL_NM) * CELL_NM / 60))
    columns = east_nm, picture.lat * 60, picture.altitude_ft, east_kt, north_kt, picture.vertical_rate_fpm
    scales = PLACE_NM, PLACE_NM, LEVEL_FT, SPEED_KT, SPEED_KT, RATE_FPM
    return (np.column_stack(columns) / scales).astype(np.float32)


@dataclass(frozen=True)
class Routes:
    """Each past flight at every step, one flight after another."""

    places: Floats  # a row each of latitudes, longitudes and feet
    airborne: Mask
    last: Integers  # the row at which each row's flight ends
    timeline_s: Floats
    likeness: Floats
    cells: Integers  # ascending
    by_cell: Integers  # the rows in that order

    @classmethod
    def of(cls, scenes: Scenes, until_s: float = np.inf) -> Self:
        """From the tracks that begin before a moment of the timeline, or an even sample of them."""
        starts, known_s = scenes.track_starts, scenes.track_timeline_s
        first_s, span_s = known_s[starts[:-1]], known_s[starts[1:] - 1] - known_s[starts[:-1]]
        steps = (span_s // STEP_S + 1).astype(int) * (first_s < until_s)
        steps[np.arange(len(steps)) % np.ceil(steps.sum() / MAX_POINTS) > 0] = 0
        flight = np.repeat(np.arange(len(steps)), steps)
        rows, last = np.arange(len(flight)), (steps.cumsum() - 1)[flight]
        first = last + 1 - steps[flight]

        # With the flights laid end to end on one axis, one call interpolates them all.
        laid_s = (span_s + 1).cumsum() - span_s - 1
        known_s = known_s + np.repeat(laid_s - first_s, np.diff(starts))
        lat, lon, feet = scenes.track_states[:, :3].astype(float).T
        wanted_s = laid_s[flight] + STEP_S * (rows - first)
        places = np.column_stack(
            [np.interp(wanted_s, known_s, each) for each in (lat, np.unwrap(lon, period=360), feet)]
        )

        before, after = np.maximum(rows - 1, first), np.minimum(rows + 1, last)
        north, east, up = (places[after] - places[before]).T / (STEP_S * np.maximum(after - before, 1))
        north_kt, east_kt = 216_000 * north, 216_000 * east * np.cos(np.radians(places[:, 0]))
        motion = np.degrees(np.arctan2(east_kt, north_kt)), np.hypot(east_kt, north_kt), 60 * up
        points = Picture(np.empty(len(rows), dtype=str), *np.vstack([places.T, motion]))
        by_cell = np.argsort(cells := _cells(points), kind="stable")
        timeline_s = first_s[flight] + STEP_S * (rows - first)
        return cls(places.T.copy(), points.airborne, last, timeline_s, _likeness(points), cells[by_cell], by_cell)

    def forecast(self, flying: Picture, sector: Sector, barred_s: tuple[float, float] = (0, 0)) -> Sliced[Floats]:
        """The values of `FORECAST`: how many pairs will come newly close, and the mean count meanwhile.

        Nothing that was flown within the `barred_s` of the timeline is a guide.
        """
        if not len(flying):
            return np.zeros(len(FORECAST), dtype=np.float32)
        draws = int(np.clip(MOST_PATHS // len(flying), 1, MOST_DRAWS))
        guides, guided = self._guides(flying, draws, barred_s)
        yield
        paths, inside = self._paths(flying, sector, guides, guided)
        yield
        pairs = yield from _newly_close(paths, inside)
        return np.array([pairs / draws, inside.sum() / draws / len(STEPS)], dtype=np.float32)

    def _guides(self, flying: Picture, draws: int, barred_s: tuple[float, float]) -> tuple[Integers, Mask]:
        """For each draw and aircraft, the row that it is taken to follow, and whether it has one."""
        first, end = np.searchsorted(self.cells, (cells := _cells(flying)) + np.array([[0], [1]]))[:, :, None]
        among = np.maximum(np.arange(COMPARED) * (end - first) // COMPARED, np.arange(COMPARED))
        rows = self.by_cell[np.minimum(first + among, len(self.cells) - 1)]
        gaps = self.likeness.take(rows, axis=0) - _likeness(flying)[:, None]
        apart = np.einsum("acq,acq->ac", gaps, gaps)
        flown_s = self.timeline_s[rows]
        apart[(first + among >= end) | ((flown_s > barred_s[0]) & (flown_s < barred_s[1]))] = np.inf
        alike = np.count_nonzero(apart < ALIKE**2, axis=1)
        aircraft, rank = np.arange(len(cells)), np.arange(draws)[:, None] % np.maximum(alike, 1)
        return rows[aircraft, np.argsort(apart, axis=1)[aircraft, rank]], alike > 0

    def _paths(self, flying: Picture, sector: Sector, guides: Integers, guided: Mask) -> tuple[Floats, Mask]:
        """North, east and up by step, draw and aircraft, and when each is in the sector. With no guide, straight on."""
        rows = guides + STEPS[:, None, None]
        goes_on, rows = rows <= self.last[guides], np.minimum(rows, self.last[guides])
        places = self.places.take(rows, axis=1)
        places += np.array([flying.lat, flying.lon, flying.altitude_ft])[:, None, None] - places[:, :1]
        inside = goes_on & self.airborne[rows]
        if len(alone := np.flatnonzero(~guided)):
            later = (now := flying[alone]).after(STEP_S * STEPS[:, None, None].astype(float))
            places[..., alone], inside[..., alone] = (
                (later.lat, later.lon, later.altitude_ft),
                sector.still_covers(now, later),
            )
        lat, lon, feet = places
        inside &= sector.holds(*places.reshape(3, -1)).reshape(inside.shape)
        east_nm = wrap_deg(lon - flying.lon[0]) * flying.nm_per_deg_lon.mean()
        return np.array([60 * (lat - flying.lat[0]), east_nm, feet], dtype=np.float32), inside


def _newly_close(paths: Floats, inside: Mask) -> Sliced[int]:
    """In all the draws together."""
    paths = np.where(inside, paths, np.nan)  # which is near nothing
    reach = np.array([CLOSE_NM, CLOSE_NM, CLOSE_FT], dtype=np.float32)[:, None, None]
    least, most = np.fmin.reduce(paths, axis=1), np.fmax.reduce(paths, axis=1) + reach
    count, (_, draws, aircraft) = 0, inside.shape
    by_aircraft = np.ascontiguousarray(paths.reshape(3, len(STEPS), -1).swapaxes(1, 2))
    for start in range(0, aircraft, size := max(1, PAIRS_A_SLICE // (draws * aircraft))):
        ours, theirs = np.s_[:, :, start : start + size, None], np.s_[:, :, None, :]
        may_meet = ((least[ours] < most[theirs]) & (least[theirs] < most[ours])).all(axis=0)
        draw, first, second = np.unravel_index(np.flatnonzero(may_meet), may_meet.shape)
        once = first + start < second
        first, second = (draw[once] * aircraft + side[once] for side in (first + start, second))
        north_nm, east_nm, feet = by_aircraft.take(second, axis=1) - by_aircraft.take(first, axis=1)
        close = (north_nm**2 + east_nm**2 < CLOSE_NM**2) & (np.abs(feet) < CLOSE_FT)
        count += int(np.count_nonzero(close.any(axis=1) & ~close[:, 0]))
        yield
    return count
