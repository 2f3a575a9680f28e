"""The numbers that describe a scene. History and live traffic are measured by the same code."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from agent.scenes.pairs import CONFLICT_RANGES_NM, LOOK_AHEAD_MIN, count_pairs
from agent.scenes.picture import Floats, Integers, Mask, Picture, wrap_deg
from agent.scenes.roles import BITS, OUTSIDE, Roles, bit_of
from agent.scenes.sector import Sector
from agent.scenes.slices import Sliced

# A scene is measured on pictures of these ages, however often the traffic is reported.
AGES_S = (0, 60, 120)
BAND_EDGES_FL = (100, 200, 290, 330, 350, 370, 390)
FLOW_AHEAD_MIN = (2, 5, 10)
_EDGES_FL = np.array(BAND_EDGES_FL, dtype=float)


_FLOW = ("aircraft", "heading_variance", "mean_speed_kt", "flight_time_min", "flight_distance_nm")
BANDS = (
    f"below_fl{BAND_EDGES_FL[0]}",
    *(f"fl{low}_to_{high}" for low, high in pairwise(BAND_EDGES_FL)),
    f"from_fl{BAND_EDGES_FL[-1]}",
)
_BY_LEVEL = tuple(f"{kind}_{band}" for kind in _FLOW for band in BANDS)
NAMES = [
    *_FLOW,
    *("on_ground", "climbing", "descending", "speed_spread_kt", "entered", "left"),
    *("heading_changes", "level_changes", "speed_changes", "nearest_under_5_nm", "nearest_5_to_10_nm"),
    *("close_pairs", "converging_pairs", "crossing_pairs", "opposite_pairs"),
    *("heading_interactions", "vertical_interactions", "speed_interactions"),
    *(f"conflicts_{nearest}_to_{furthest}_nm" for nearest, furthest in CONFLICT_RANGES_NM),
    *(f"{kind}_in_{minutes}_min" for kind in ("close", "near") for minutes in LOOK_AHEAD_MIN),
    *(f"{kind}_in_{minutes}_min" for kind in ("aircraft", "inflow") for minutes in FLOW_AHEAD_MIN),
    *_BY_LEVEL,
]
COUNT = NAMES.index("aircraft")
WHOLE_SECTOR = len(NAMES) - len(_BY_LEVEL)  # how many features come before those level by level
_LOOKING_BACK = ("entered", "left", "heading_changes", "level_changes", "speed_changes")
_BY_RATE = ("climbing", "descending", "vertical_interactions")


def known_after(watched_s: float) -> Mask:
    """The features that can be trusted of traffic that has been watched for so long.

    A simulator makes each aircraft in level flight, and need not show those on the ground.
    """
    unknown = ("on_ground", *_LOOKING_BACK * (watched_s < AGES_S[-1]), *_BY_RATE * (not watched_s))
    return np.array([name not in unknown for name in NAMES])


class Measured(NamedTuple):
    features: Floats  # the values of `NAMES`
    roles: Roles  # of each aircraft of the present picture


def band_of(altitude_ft: Floats) -> Integers:
    """An aircraft holding a band's lowest level reports up to 300 ft less."""
    return _EDGES_FL.searchsorted((altitude_ft + 300) / 100, side="right")


def measure(time: float, pictures: Sequence[tuple[float, Picture]], sector: Sector) -> Sliced[Measured]:
    """A scene at a moment, from the latest pictures and their times."""
    now, *earlier = (_at(time - age_s, pictures) for age_s in AGES_S)
    airborne, inside = now.airborne, sector.contains(now)
    here = [now[airborne & inside], *(picture[picture.airborne & sector.contains(picture)] for picture in earlier)]
    flying = now[airborne]
    of_flying, of_here = (np.zeros(len(picture), dtype=np.uint32) for picture in (flying, here[0]))
    yield
    values: dict[str, float] = dict.fromkeys(NAMES, 0)
    values["on_ground"] = int(np.count_nonzero(inside)) - len(here[0])
    values |= _flow(here) | _ahead(flying, sector, of_flying)
    yield
    values |= _changes(here[0], here[-1], of_here)
    yield
    pairs: Counter[str] = yield from count_pairs(flying, sector, of_flying)
    roles = np.where(inside, np.uint32(0), OUTSIDE)
    roles[airborne] |= of_flying
    roles[airborne & inside] |= of_here
    return Measured(np.array(list((values | pairs).values()), dtype=np.float32), roles)


def _at(time: float, pictures: Sequence[tuple[float, Picture]]) -> Picture:
    """The picture at a moment, by dead reckoning from the one nearest in time."""
    taken, picture = min(pictures, key=lambda kept: abs(kept[0] - time))
    return picture if taken == time else picture.after(time - taken)


def _flow(here: Sequence[Picture]) -> dict[str, float]:
    """The paper's kinds of feature, for the whole sector and level by level."""

    def total(picture: Picture, weights: Floats | None = None) -> Floats:
        by_level = np.bincount(band_of(picture.altitude_ft), weights, minlength=len(BANDS))
        return np.concatenate([[by_level.sum()], by_level]).astype(float)

    now = here[0]
    count = total(now)
    track = np.radians(now.track_deg)
    resultant = np.hypot(total(now, np.sin(track)), total(now, np.cos(track)))
    ages_min = np.array(AGES_S) / 60
    share_min = np.diff([0, *(ages_min[1:] + ages_min[:-1]) / 2, ages_min[-1]])  # the time each picture stands for
    table = np.array(
        [
            count,
            ((count - resultant) / np.maximum(count, 1)).clip(0).round(6),
            total(now, now.groundspeed_kt) / np.maximum(count, 1),
            share_min @ [total(picture) for picture in here],
            share_min @ [total(picture, picture.groundspeed_kt) for picture in here] / 60,
        ]
    )
    return dict(zip(_FLOW + _BY_LEVEL, [*table[:, 0], *table[:, 1:].ravel()], strict=True))


def _changes(now: Picture, before: Picture, roles: Roles) -> dict[str, float]:
    """Dynamic density's counts over the window."""
    _, in_now, in_before = np.intersect1d(now.callsigns, before.callsigns, assume_unique=True, return_indices=True)
    new, old = now[in_now], before[in_before]
    counted = {
        "climbing": np.flatnonzero(now.attitude > 0),
        "descending": np.flatnonzero(now.attitude < 0),
        "entered": np.delete(np.arange(len(now)), in_now),
        "heading_changes": in_now[np.abs(wrap_deg(new.track_deg - old.track_deg)) > 15],
    }
    for name, which in counted.items():
        roles[which] |= BITS[name]
    return {
        **{name: len(which) for name, which in counted.items()},
        "speed_spread_kt": float(now.groundspeed_kt.std()) if len(now) else 0,
        "left": len(before) - len(old),
        "level_changes": (np.abs(new.altitude_ft - old.altitude_ft) > 750).sum(),
        "speed_changes": (np.abs(new.groundspeed_kt - old.groundspeed_kt) > 10).sum(),
    }


def _ahead(flying: Picture, sector: Sector, roles: Roles) -> dict[str, float]:
    values: dict[str, float] = {}
    outside = ~sector.contains(flying)
    entering = np.zeros(len(flying), dtype=bool)
    for minutes in FLOW_AHEAD_MIN:
        inside = sector.will_contain(flying, minutes * 60)
        entering |= inside & outside
        values[f"aircraft_in_{minutes}_min"] = int(inside.sum())
        values[f"inflow_in_{minutes}_min"] = int(entering.sum())
        roles[entering] |= bit_of(f"inflow_in_{minutes}_min")
    return values
