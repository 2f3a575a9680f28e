"""Past scenes: their aircraft, what was done in them, and what happened next."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from agent.scenes import wording
from agent.scenes.picture import QUANTITIES, Floats, Integers, Picture
from agent.scenes.roles import OUTSIDE, Roles
from agent.scenes.tracks import Track
from bridge.messages.scenes import WhatNext

# The outcome of a scene is how many pairs come newly close within this time.
OUTCOME_S = 600
DONE_WITHIN_S = 300
MAX_DONE = 20
MAX_NEXT = 5
# A moment on a library's timeline is its Unix time plus this for each run, so that simultaneous exercises stay apart.
RUN_S = 30_000_000_000
MOMENT = r"\d{8}T\d{6}Z"  # with which a scene's id begins


def time_of(id: str) -> float:
    """The Unix time in a scene's id, or NaN."""
    with suppress(ValueError):
        if moment := re.match(MOMENT, id):
            return datetime.fromisoformat(moment[0]).timestamp()
    return np.nan


@dataclass(frozen=True)
class Scenes:
    timeline_s: Floats  # ascending
    features: Floats
    callsigns: NDArray[np.str_]
    aircraft_starts: Integers  # each scene's first row in the next three, and then their length
    aircraft_callsign: Integers
    aircraft_states: Floats
    aircraft_roles: Roles
    done_timeline_s: Floats
    done_callsign: Integers
    done_starts: Integers  # each intervention's first byte in the next, and then its length
    done_packed: NDArray[np.uint8]
    outcome: Floats  # NaN where the recording ends too soon to tell
    outcome_s: Floats  # one number: `OUTCOME_S`, or less where the traffic is short
    next_callsigns: Integers  # scenes x `MAX_NEXT` x 2: the pairs that came nearest, and then -1
    next_nearest: Floats  # scenes x `MAX_NEXT` x 3: seconds after the scene, miles and feet
    track_callsign: Integers  # of each flight that is in a scene
    track_starts: Integers  # its first row in the next two, and then their length
    track_timeline_s: Floats
    track_states: Floats

    def __len__(self) -> int:
        return len(self.timeline_s)

    def is_consistent(self) -> bool:
        """Whether the arrays agree in their shapes, and name only callsigns that there are."""
        codes = self.aircraft_callsign, self.next_callsigns, self.track_callsign
        return bool(
            len(self) == len(self.outcome) == len(self.aircraft_starts) - 1
            and self.aircraft_states.shape == (len(self.aircraft_callsign), len(QUANTITIES))
            and self.aircraft_roles.shape == self.aircraft_callsign.shape
            and self.next_callsigns.shape[:2] == self.next_nearest.shape[:2] == (len(self), MAX_NEXT)
            and len(self.track_starts) == len(self.track_callsign) + 1
            and self.track_states.shape == (self.track_starts[-1], len(QUANTITIES))
            and len(self.track_timeline_s) == len(self.track_states)
            and all(each.max(initial=0) < len(self.callsigns) for each in codes)
        )

    def time(self, scene: int) -> float:
        return float(self.timeline_s[scene] % RUN_S)

    def id(self, scene: int) -> str:
        """Its time and a digest of its traffic, so the same in whichever library it is."""
        inside = np.flatnonzero(self.aircraft_roles[rows := self._rows(scene)] & OUTSIDE == 0) + rows.start
        callsigns = self.callsigns[self.aircraft_callsign[inside]].tolist()
        places = np.rint(self.aircraft_states[inside, :3].astype(float) * [100, 100, 0.01]).astype(int).tolist()
        content = msgpack.packb(sorted(zip(callsigns, places, strict=True)))
        digest = hashlib.sha256(content).hexdigest()[:8]
        return f"{datetime.fromtimestamp(self.time(scene), UTC):%Y%m%dT%H%M%SZ}-{digest}"

    def at(self, time: float) -> list[int]:
        """The scenes of that Unix time: one of each run at most."""
        moments_s = np.arange(self.timeline_s[-1] // RUN_S + 1) * RUN_S + time
        scenes = np.searchsorted(self.timeline_s, moments_s).clip(max=len(self) - 1)
        return list(map(int, scenes[self.timeline_s[scenes] == moments_s]))

    def named(self, id: str) -> list[int]:
        """The scenes with that id: several, where runs show the very same at the same time."""
        return [scene for scene in self.at(time_of(id.upper())) if self.id(scene).upper() == id.upper()]

    def picture(self, scene: int) -> Picture:
        """The aircraft in the sector."""
        shown = self.shown(scene)
        return shown.picture[shown.roles & OUTSIDE == 0]

    def shown(self, scene: int) -> wording.Shown:
        """With those outside it that a feature counts."""
        rows = self._rows(scene)
        picture = Picture(self.callsigns[self.aircraft_callsign[rows]], *self.aircraft_states[rows].T)
        return wording.Shown(self.features[scene], picture, self.aircraft_roles[rows])

    def next(self, scene: int) -> WhatNext | None:
        """The pairs that came close afterwards, if that is known."""
        if np.isnan(self.outcome[scene]):
            return None
        pairs, kept = int(self.outcome[scene]), self.next_callsigns[scene, :, 0] >= 0
        callsigns = self.callsigns[self.next_callsigns[scene, kept]].tolist()
        return {
            "close_pairs": pairs,
            **wording.outcome(pairs, float(self.outcome_s) / 60),
            "nearest": [
                {
                    "after_s": round(after_s),
                    "callsigns": pair,
                    "apart_nm": round(apart_nm, 1),
                    "apart_ft": round(apart_ft),
                    **wording.encounter(apart_nm, apart_ft),
                }
                for (after_s, apart_nm, apart_ft), pair in sorted(
                    zip(self.next_nearest[scene, kept].tolist(), callsigns, strict=True)
                )
            ],
        }

    def done(self, scene: int) -> list[dict[str, Any]]:
        """What the scene's aircraft were told, or were seen to do, in the minutes after it."""
        now_s = float(self.timeline_s[scene])
        interventions = np.arange(*np.searchsorted(self.done_timeline_s, [now_s, now_s + DONE_WITHIN_S]))
        present = self.done_callsign[interventions, None] == self.aircraft_callsign[self._rows(scene)]
        interventions = interventions[present.any(axis=1)]
        done = (
            {
                "after_s": round(float(self.done_timeline_s[intervention]) - now_s, 1),
                "callsign": str(self.callsigns[self.done_callsign[intervention]]),
                **msgpack.unpackb(
                    self.done_packed[self.done_starts[intervention] : self.done_starts[intervention + 1]].tobytes()
                ),
            }
            for intervention in interventions[:MAX_DONE]
        )
        return list(map(wording.in_metric, done))

    def tracks(self, start_s: float, end_s: float) -> list[Track]:
        """Of the flights that were seen between two moments of the timeline."""
        if not len(self.track_callsign):
            return self._tracks_from_scenes(start_s, end_s)
        firsts, ends = self.track_starts[:-1], self.track_starts[1:]
        seen = (self.track_timeline_s[firsts] <= end_s) & (self.track_timeline_s[ends - 1] >= start_s)
        return [
            Track(str(self.callsigns[code]), self.track_timeline_s[first:end], self.track_states[first:end])
            for code, first, end in zip(self.track_callsign[seen], firsts[seen], ends[seen], strict=True)
        ]

    def _tracks_from_scenes(self, start_s: float, end_s: float) -> list[Track]:
        """A library of version 1 has no others."""
        scenes = np.flatnonzero((self.timeline_s >= start_s) & (self.timeline_s <= end_s))
        rows = slice(self.aircraft_starts[scenes[0]], self.aircraft_starts[scenes[-1] + 1])
        codes, states = self.aircraft_callsign[rows], self.aircraft_states[rows]
        times_s = np.repeat(self.timeline_s[scenes], np.diff(self.aircraft_starts)[scenes])
        return [
            Track(str(self.callsigns[code]), times_s[codes == code], states[codes == code]) for code in np.unique(codes)
        ]

    def _rows(self, scene: int) -> slice:
        return slice(self.aircraft_starts[scene], self.aircraft_starts[scene + 1])
