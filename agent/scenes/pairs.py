"""How pairs of aircraft stand to each other, now and by dead reckoning."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from agent.scenes.picture import LEVEL_OFF_S, Floats, Integers, Mask, Picture, wrap_deg
from agent.scenes.roles import Roles, bit_of
from agent.scenes.sector import Sector
from agent.scenes.slices import Sliced

# A close pair needs the controller's attention: this near, at the same or the next level.
CLOSE_NM, CLOSE_FT = 10, 1_500
NEAR_NM, NEAR_FT = 15, 2_500
# Lost separation. 800 ft, because aircraft at levels 1,000 ft apart report a little less.
CONFLICT_NM, CONFLICT_FT = 5, 800
LOOK_AHEAD_MIN = (2, 4, 6, 8, 10)
CONFLICT_RANGES_NM = ((0, 25), (25, 40), (40, 70))
PAIRS_A_SLICE = 8_000


@dataclass(frozen=True)
class Pairs:
    """Where the second aircraft of each pair is from the first."""

    first: Integers
    second: Integers
    east_nm: Floats
    north_nm: Floats
    apart_nm: Floats
    apart_ft: Floats

    @property
    def close(self) -> Mask:
        return (self.apart_nm < CLOSE_NM) & (self.apart_ft < CLOSE_FT)


def pairs_within(picture: Picture, reach_nm: float) -> Iterator[Pairs]:
    """Once each, a slice at a time: the pairs whose levels are near now, or may be by dead reckoning."""
    low_ft, high_ft = np.sort([picture.altitude_ft, picture.altitude_after(LEVEL_OFF_S)], axis=0)
    upwards = np.argsort(low_ft)
    # Each aircraft is paired with so many of those that follow it in that order.
    partners = np.searchsorted(low_ft[upwards], high_ft[upwards] + NEAR_FT) - np.arange(len(picture)) - 1
    before, nm_per_deg_lon, start = partners.cumsum() - partners, picture.nm_per_deg_lon, 0
    while start < len(picture) - 1:
        stop = int(np.searchsorted(before, before[start] + PAIRS_A_SLICE))
        lower = np.repeat(np.arange(start, stop), partners[start:stop])
        first, second = upwards[lower], upwards[lower + 1 + np.arange(len(lower)) + before[start] - before[lower]]
        scale = (nm_per_deg_lon[first] + nm_per_deg_lon[second]) / 2
        east_nm = wrap_deg(picture.lon[second] - picture.lon[first]) * scale
        north_nm = (picture.lat[second] - picture.lat[first]) * 60
        apart_nm = np.sqrt(east_nm**2 + north_nm**2)
        kept = np.flatnonzero(apart_nm < reach_nm)
        first, second = first[kept], second[kept]
        apart_ft = np.abs(picture.altitude_ft[second] - picture.altitude_ft[first])
        yield Pairs(first, second, east_nm[kept], north_nm[kept], apart_nm[kept], apart_ft)
        start = stop


def count_pairs(picture: Picture, sector: Sector, roles: Roles) -> Sliced[Counter[str]]:
    """The features that are about pairs. A pair counts now if either is in the sector, and ahead if they meet in it.

    Its aircraft are marked in `roles`.
    """
    counts: Counter[str] = Counter()
    inside = sector.contains(picture)
    nearest_nm = np.full(len(picture), np.inf)
    reach_nm = 2 * picture.groundspeed_kt.max(initial=0) * LOOK_AHEAD_MIN[-1] / 60 + 70
    velocity_kt = picture.velocity_kt
    for pairs in pairs_within(picture, reach_nm):
        for name, which in _kinds(picture, velocity_kt, pairs, sector, inside):
            counts[name] += len(which)
            roles[np.concatenate([pairs.first[which], pairs.second[which]])] |= bit_of(name)
        close = pairs.close
        for side in (pairs.first, pairs.second):
            np.minimum.at(nearest_nm, side[close], pairs.apart_nm[close])
        yield
    counts["nearest_under_5_nm"] = int(np.count_nonzero(inside & (nearest_nm < 5)))
    counts["nearest_5_to_10_nm"] = int(np.count_nonzero(inside & (nearest_nm >= 5) & (nearest_nm < 10)))
    return counts


def _kinds(
    picture: Picture, velocity_kt: tuple[Floats, Floats], pairs: Pairs, sector: Sector, inside: Mask
) -> Iterator[tuple[str, Integers]]:
    """Each feature, and which of the pairs it counts."""

    east_kt, north_kt = (part[pairs.second] - part[pairs.first] for part in velocity_kt)
    closing = -(pairs.east_nm * east_kt + pairs.north_nm * north_kt)

    # Few pairs are near enough to count now.
    near = np.flatnonzero((pairs.apart_nm < 40) & (pairs.apart_ft < 2_500))
    near = near[inside[pairs.first[near]] | inside[pairs.second[near]]]

    def gap(quantity: Floats, which: Integers = near) -> Floats:
        return quantity[pairs.second[which]] - quantity[pairs.first[which]]

    close, converging, angle_deg = pairs.close, closing[near] > 0, np.abs(wrap_deg(gap(picture.track_deg)))
    yield "close_pairs", near[close[near]]
    yield "converging_pairs", near[converging]
    yield "crossing_pairs", near[converging & (angle_deg > 45) & (angle_deg < 135)]
    yield "opposite_pairs", near[converging & (angle_deg >= 135)]

    # EUROCONTROL's cell of 20 x 20 NM x 3,000 ft, centred on one of the two so that no grid line parts them.
    aside_nm = np.maximum(np.abs(pairs.east_nm[near]), np.abs(pairs.north_nm[near]))
    in_cell = (aside_nm < 10) & (pairs.apart_ft[near] < 1_500)
    yield "heading_interactions", near[in_cell & (angle_deg > 20)]
    yield "vertical_interactions", near[in_cell & (gap(picture.attitude) != 0)]
    yield "speed_interactions", near[in_cell & (np.abs(gap(picture.groundspeed_kt)) > 35)]

    # From here on, only pairs that will pass near each other.
    speed_squared = np.maximum(east_kt**2 + north_kt**2, 1e-6)
    hours = (closing / speed_squared).clip(0, LOOK_AHEAD_MIN[-1] / 60)
    least_nm = np.sqrt((pairs.east_nm + east_kt * hours) ** 2 + (pairs.north_nm + north_kt * hours) ** 2)
    passing = np.flatnonzero(least_nm < NEAR_NM)
    climb_fpm = gap(picture.vertical_rate_fpm * np.abs(picture.attitude), passing)
    least_ft = np.abs(gap(picture.altitude_ft, passing) + climb_fpm * np.minimum(hours[passing] * 60, LEVEL_OFF_S / 60))
    passing, least_ft = passing[least_ft < NEAR_FT], least_ft[least_ft < NEAR_FT]
    hours, least_nm, apart_nm = hours[passing], least_nm[passing], pairs.apart_nm[passing]
    begins_h = (hours - np.sqrt(np.maximum(CLOSE_NM**2 - least_nm**2, 0) / speed_squared[passing])).clip(0)
    both = picture[np.concatenate([pairs.first[passing], pairs.second[passing]])]
    in_sector = sector.will_contain(both, np.tile(begins_h * 3600, 2)).reshape(2, -1).all(axis=0)

    conflict = in_sector & (least_nm < CONFLICT_NM) & (least_ft < CONFLICT_FT)
    for nearest, furthest in CONFLICT_RANGES_NM:
        yield f"conflicts_{nearest}_to_{furthest}_nm", passing[conflict & (apart_nm >= nearest) & (apart_nm < furthest)]
    new = in_sector & ~close[passing] & (hours > 0)
    for minutes in LOOK_AHEAD_MIN:
        due = new & (begins_h <= minutes / 60)
        yield f"close_in_{minutes}_min", passing[due & (least_nm < CLOSE_NM) & (least_ft < CLOSE_FT)]
        yield f"near_in_{minutes}_min", passing[due]
