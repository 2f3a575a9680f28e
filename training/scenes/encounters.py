"""What happened after a scene: the pairs that came close."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agent.scenes.pairs import CLOSE_NM, pairs_within
from agent.scenes.picture import Picture
from agent.scenes.sector import Sector
from agent.scenes.tagger import STEP_S

Pair = tuple[str, str]


class Encounter(NamedTuple):
    """A pair at its nearest."""

    apart_nm: float
    apart_ft: float
    timeline_s: float
    at_step_nm: float  # at the step that it was seen in

    def by(self, end_s: float) -> "Encounter":
        """With nothing of what came after the last step, at `end_s`."""
        return self._replace(apart_nm=self.at_step_nm, timeline_s=end_s) if self.timeline_s > end_s else self


def close_pairs(picture: Picture, sector: Sector, now_s: float) -> dict[Pair, Encounter]:
    """Those that are close now, at their nearest within half a step."""
    flying = picture[picture.airborne & sector.contains(picture)]
    velocity_kt = np.column_stack(flying.velocity_kt)
    found: dict[Pair, Encounter] = {}
    for pairs in pairs_within(flying, CLOSE_NM):
        first, second = pairs.first[close := pairs.close], pairs.second[close]
        apart_nm = np.column_stack([pairs.east_nm[close], pairs.north_nm[close]])
        rate = (velocity_kt[second] - velocity_kt[first]) / 3600
        nearest_in_s = -(apart_nm * rate).sum(axis=1) / np.maximum((rate**2).sum(axis=1), 1e-12)
        seconds = nearest_in_s.clip(-STEP_S / 2, STEP_S / 2)
        least_nm = np.hypot(*(apart_nm + rate * seconds[:, None]).T)
        callsigns = zip(flying.callsigns[first].tolist(), flying.callsigns[second].tolist(), strict=True)
        nearest = np.column_stack([least_nm, pairs.apart_ft[close], now_s + seconds, pairs.apart_nm[close]]).tolist()
        found |= {(min(pair), max(pair)): Encounter(*row) for pair, row in zip(callsigns, nearest, strict=True)}
    return found


def newly_close(
    now: dict[Pair, Encounter], later: Sequence[dict[Pair, Encounter]], end_s: float
) -> list[tuple[Pair, Encounter]]:
    """Each pair once, the nearest first."""
    nearest: dict[Pair, Encounter] = {}
    for step in later:
        for pair, seen in step.items():
            if pair not in now and (encounter := seen.by(end_s)) <= nearest.get(pair, encounter):
                nearest[pair] = encounter
    return sorted(nearest.items(), key=lambda item: item[1])
