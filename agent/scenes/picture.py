"""The traffic at one moment, as one array per quantity."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bridge.aviation.separation import AIRBORNE_KT
from bridge.traffic import Aircraft

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# Each quantity with the least and the most that an aircraft can report.
QUANTITIES = {
    "lat": (-90, 90),
    "lon": (-180, 360),
    "altitude_ft": (-2_000, 70_000),
    "track_deg": (-360, 360),
    "groundspeed_kt": (0, 1_500),
    "vertical_rate_fpm": (-12_000, 12_000),
}
LEVEL_UNDER_FPM = 500
HIGHEST_AIRFIELD_FT = 15_000
# Dead reckoning does not know the cleared level, so it ends a climb or descent after this long.
LEVEL_OFF_S = 120


def wrap_deg(angle_deg: Floats) -> Floats:
    """The same angle, from -180 to 180."""
    wrapped: Floats = angle_deg - 360 * np.rint(angle_deg / 360)
    return wrapped


@dataclass(frozen=True)
class Picture:
    callsigns: NDArray[np.str_]
    lat: Floats
    lon: Floats
    altitude_ft: Floats
    track_deg: Floats
    groundspeed_kt: Floats
    vertical_rate_fpm: Floats

    @classmethod
    def of(cls, aircraft: Sequence[Aircraft]) -> "Picture":
        """Those with a position and an altitude. A speed, track or rate that is not given counts as zero."""
        placed = {one.callsign: one for one in aircraft if None not in (one.lat, one.lon, one.altitude_ft)}
        states = np.array(list(map(attrgetter(*QUANTITIES), placed.values())), dtype=float).reshape(-1, len(QUANTITIES))
        least, most = np.array(list(QUANTITIES.values())).T
        return cls(np.array(list(placed), dtype=str), *np.nan_to_num(states).clip(least, most).T)

    def __len__(self) -> int:
        return len(self.callsigns)

    def __getitem__(self, which: Mask | Integers | slice) -> "Picture":
        return Picture(self.callsigns[which], *(getattr(self, name)[which] for name in QUANTITIES))

    @property
    def states(self) -> Floats:
        """A row for each aircraft and a column for each of `QUANTITIES`."""
        return np.column_stack([getattr(self, name) for name in QUANTITIES])

    @property
    def airborne(self) -> Mask:
        return (self.groundspeed_kt >= AIRBORNE_KT) | (self.altitude_ft > HIGHEST_AIRFIELD_FT)

    @property
    def attitude(self) -> Floats:
        """1 for climbing, -1 for descending and 0 for level."""
        attitude: Floats = np.sign(self.vertical_rate_fpm) * (np.abs(self.vertical_rate_fpm) >= LEVEL_UNDER_FPM)
        return attitude

    @property
    def velocity_kt(self) -> tuple[Floats, Floats]:
        """East and north."""
        track = np.radians(self.track_deg)
        return self.groundspeed_kt * np.sin(track), self.groundspeed_kt * np.cos(track)

    @property
    def nm_per_deg_lon(self) -> Floats:
        miles: Floats = 60 * np.maximum(np.cos(np.radians(self.lat)), 0.01)
        return miles

    def altitude_after(self, seconds: float | Floats) -> Floats:
        rate_fpm = self.vertical_rate_fpm * np.abs(self.attitude)
        altitude_ft: Floats = self.altitude_ft + rate_fpm * np.clip(seconds, -LEVEL_OFF_S, LEVEL_OFF_S) / 60
        return altitude_ft

    def after(self, seconds: float | Floats) -> "Picture":
        """Where dead reckoning puts each aircraft that much later, or earlier if negative."""
        east_kt, north_kt = self.velocity_kt
        return Picture(
            self.callsigns,
            self.lat + north_kt * seconds / 3600 / 60,
            self.lon + east_kt * seconds / 3600 / self.nm_per_deg_lon,
            self.altitude_after(seconds),
            self.track_deg,
            self.groundspeed_kt,
            self.vertical_rate_fpm,
        )

    def describe(self) -> list[dict[str, Any]]:
        """The aircraft as messages carry them."""
        states = np.array([getattr(self, name) for name in QUANTITIES], dtype=float)
        states[:2], states[2:] = states[:2].round(4), states[2:].round()
        # Written out, as a tag describes a thousand of them and this is twice as fast as `dict(zip(...))`.
        return [
            {
                "callsign": callsign,
                "lat": lat,
                "lon": lon,
                "altitude_ft": feet,
                "track_deg": track,
                "groundspeed_kt": knots,
                "vertical_rate_fpm": rate,
            }
            for callsign, lat, lon, feet, track, knots, rate in zip(
                self.callsigns.tolist(), *states.tolist(), strict=True
            )
        ]
