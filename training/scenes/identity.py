"""Finding a scene again in a library that has been built anew."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from agent.scenes.library import Library
from agent.scenes.past import MOMENT, RUN_S, Scenes, time_of
from bridge.aviation.geometry import distance_nm
from training.scenes.doubles import DOUBLE_FT, DOUBLE_NM

# Version 1 named a scene by its time and, in a recording, by the place of its run on the command line.
FORMER_ID = re.compile(rf"{MOMENT}(?:-(\d{{1,6}}))?")
# Simulated runs may differ by little. Real traffic happened once, and its sources differ by more.
SAME_IN_A_RUN, SAME_IN_TRACKS = (0.05, 25), (DOUBLE_NM, DOUBLE_FT)
LEAST_SHARED = 0.9  # of the aircraft: one more file of tracks may add a few


class Seen(NamedTuple):
    """What a scene showed."""

    time: float
    aircraft: dict[str, tuple[float, float, int]]  # by callsign: latitude, longitude and feet

    @classmethod
    def of(cls, scenes: Scenes, scene: int) -> "Seen":
        picture = scenes.picture(scene)
        places = zip(picture.callsigns.tolist(), picture.states[:, :3].tolist(), strict=True)
        aircraft = {callsign: (round(lat, 4), round(lon, 4), round(feet)) for callsign, (lat, lon, feet) in places}
        return cls(scenes.time(scene), aircraft)

    def among(self, scenes: Scenes) -> list[int]:
        """The scenes that show the same."""
        return [
            scene
            for scene in scenes.at(self.time)
            if self._agrees(
                Seen.of(scenes, scene), *(SAME_IN_TRACKS if scenes.timeline_s[scene] < RUN_S else SAME_IN_A_RUN)
            )
        ]

    def _agrees(self, other: "Seen", within_nm: float, within_ft: float) -> bool:
        # An address after the callsign comes and goes with the other flights of a library.
        ours, theirs = (
            {name.partition("/")[0]: at for name, at in sorted(each.aircraft.items())} for each in (self, other)
        )
        shared = [(ours[callsign], theirs[callsign]) for callsign in ours.keys() & theirs.keys()]
        return len(shared) >= LEAST_SHARED * len(ours | theirs) and all(
            distance_nm(one[:2], two[:2]) <= within_nm and abs(one[2] - two[2]) <= within_ft for one, two in shared
        )


def seen_by_former_id(ids: Collection[str], former: Library | None, scenes: Scenes) -> dict[str, Seen]:
    """What version 1's ids stood for, in the library that gave them or else in `scenes`. One in doubt is left out."""
    found = _by_former_id(ids, former.scenes, own=True) if former else {}
    of_tracks = [id for id in ids if id not in found and "-" not in id]
    return found | _by_former_id(of_tracks if former else ids, scenes, own=False)


def _by_former_id(ids: Collection[str], scenes: Scenes, own: bool) -> dict[str, Seen]:
    # For each run that the ids name, the scenes of each run here that are at their times.
    fits: dict[int, dict[int, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    named: Counter[int] = Counter()
    for id in set(ids):
        if parts := FORMER_ID.fullmatch(id):
            named[then := int(parts[1] or 0)] += 1
            for scene in scenes.at(time_of(id)):
                if bool(now := int(scenes.timeline_s[scene] // RUN_S)) == bool(then):
                    fits[then][now][id] = scene

    # Version 1's own rebuilds renumbered the runs under their answers. Then another run fits better.
    runs = {then: then for then in fits}
    if not own or any(len(fits[then].get(then, ())) < max(map(len, fits[then].values())) for then in fits):
        whole = {then: {now for now, fit in fits[then].items() if len(fit) == named[then]} for then in fits if then}
        runs = {0: 0} | _only_pairing(whole)
    return {id: Seen.of(scenes, scene) for then, now in runs.items() for id, scene in fits[then][now].items()}


def _only_pairing(choices: dict[int, set[int]]) -> dict[int, int]:
    """Each run that has one choice left, which no other has as its only one."""
    paired: dict[int, int] = {}
    while True:
        left = {then: runs - set(paired.values()) for then, runs in choices.items() if then not in paired}
        only = {then: min(runs) for then, runs in left.items() if len(runs) == 1}
        claims = Counter(only.values())
        if not (sure := {then: now for then, now in only.items() if claims[now] == 1}):
            return paired
        paired |= sure
