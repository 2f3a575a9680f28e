"""One flight's recorded path, and the few of its points that give its shape."""

from dataclasses import dataclass

import numpy as np

from agent.scenes.picture import HIGHEST_AIRFIELD_FT, QUANTITIES, Floats, Integers, Picture

LOWEST_LEVEL_FT = 750  # no aircraft is cleared to below this
FINAL_KT = 190  # nor is one slower than this, where its track ends, on its way to a level


@dataclass(frozen=True)
class Track:
    callsign: str
    time_s: Floats  # ascending
    states: Floats  # a row for each time and a column for each of `QUANTITIES`
    type: str | None = None

    @property
    def path(self) -> Picture:
        """Its states, as if each were another aircraft's. Longitude and track run on past 360."""
        columns = dict(zip(QUANTITIES, self.states.T.astype(float), strict=True))
        turning = {name: np.unwrap(columns[name], period=360) for name in ("lon", "track_deg")}
        return Picture(np.full(len(self.time_s), self.callsign), **columns | turning)

    @property
    def plan_nm(self) -> Floats:
        """East and north of where it begins."""
        path = self.path
        east_nm = np.cumsum(np.diff(path.lon, prepend=path.lon[0]) * path.nm_per_deg_lon)
        return np.column_stack([east_nm, 60 * (path.lat - path.lat[0])])

    def between(self, start_s: float, end_s: float) -> "Track":
        """The part of it that lies between two times, which it must touch."""
        times_s = np.unique(self.time_s.clip(start_s, end_s))
        states = np.column_stack([np.interp(times_s, self.time_s, column) for column in self.path.states.T])
        return Track(self.callsign, times_s, states, self.type)


def is_landing(feet: float, knots: float, *, last: bool) -> bool:
    """Whether a descent that ends so is to a runway. It is the `last` thing seen of the flight in the air, or not."""
    return feet < LOWEST_LEVEL_FT or (last and knots < FINAL_KT and feet < HIGHEST_AIRFIELD_FT)


def corners(along: Floats, values: Floats) -> Integers:
    """The rows from which straight lines give all the others to within 1, by Douglas and Peucker's method."""
    kept, spans = {0, len(along) - 1}, [(0, len(along) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first > 1:
            share = (along[first:last] - along[first]) / ((along[last] - along[first]) or 1)
            errors = values[first:last] - values[first] - share[:, None] * (values[last] - values[first])
            if (squared := (errors**2).sum(axis=1)).max() > 1:
                kept.add(worst := first + int(squared.argmax()))
                spans += [(first, worst), (worst, last)]
    return np.array(sorted(kept))
