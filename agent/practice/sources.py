"""Finding a scene to practise in a library."""

import math
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from agent.practice.exercise import FOLLOWED_MIN, MINUTES, Moment
from agent.scenes import Library
from agent.scenes.features import COUNT, NAMES
from agent.scenes.picture import wrap_deg
from agent.scenes.sector import Sector
from bridge.aviation.chart import MAX_AREAS, Area, Chart, Language
from bridge.errors import PilotseatError
from bridge.recording import Recording

MOST_CORNERS = 500  # of an outline


def libraries_of(recording: Path) -> list[Path]:
    """Those that its daemons tagged with, the latest first."""
    with Recording(recording) as opened:
        folders = [event.fields.get("settings", {}).get("scenes") for event in opened.events("", ["start"])]
    return [Path(folder) for folder in reversed(folders) if folder]


def find_scene(id: str, folders: Iterable[Path | None]) -> tuple[Library, int]:
    """In the first of the libraries that has it. None is the simulated one."""
    names, folders = [], list(dict.fromkeys(folders))
    for folder in folders:
        library = Library.load(folder)
        if found := library.scenes.named(id):
            return library, found[0]
        names.append(repr(library.about.name))
    advice = (
        "check the id, and that the library has not been built anew" if any(folders) else "name its own with --scenes"
    )
    raise PilotseatError(f"there is no scene {id[:60]!r} in the library {' or '.join(names)}; {advice}")


def hardest(library: Library, count: int) -> list[int]:
    """The scenes after which most pairs came close, far enough apart to be different exercises.

    Where a library does not know what happened next, dead reckoning stands for it.
    """
    scenes = library.scenes
    known = not np.isnan(scenes.outcome).all()
    pairs = np.nan_to_num(scenes.outcome, nan=-1) if known else scenes.features[:, NAMES.index("close_in_10_min")]
    chosen: list[int] = []
    for scene in np.lexsort((-scenes.features[:, COUNT], -pairs)).tolist():
        if len(chosen) == count or pairs[scene] < 0:
            break
        if (np.abs(scenes.timeline_s[chosen] - scenes.timeline_s[scene]) >= 60 * MINUTES).all():
            chosen.append(scene)
    return chosen


def of_scene(library: Library, scene: int, minutes: float = MINUTES, language: Language = "en") -> Moment:
    """Its aircraft, and those that were in the sector in the minutes after it."""
    scenes, sector = library.scenes, library.about.sector
    now_s, present = float(scenes.timeline_s[scene]), set(scenes.shown(scene).picture.callsigns.tolist())
    later = np.flatnonzero((scenes.timeline_s > now_s) & (scenes.timeline_s <= now_s + 60 * minutes)).tolist()
    wanted = present.union(*(scenes.picture(each).callsigns.tolist() for each in later))
    followed_s = 60 * (minutes + FOLLOWED_MIN)
    tracks = [
        replace(track, time_s=track.time_s - now_s).between(0, followed_s)
        for track in scenes.tracks(now_s, now_s + followed_s)
        if track.time_s[0] <= now_s + 60 * minutes
        and (track.callsign in wanted or sector.contains(track.between(now_s, now_s + 60 * minutes).path).any())
    ]
    title = f"{library.about.name[:70]}, {datetime.fromtimestamp(scenes.time(scene), UTC):%Y-%m-%d %H:%M}Z"
    chart = Chart(name=scenes.id(scene), title=title, language=language, airspace=_areas(sector))
    return Moment(f"the scene {scenes.id(scene)}", chart, tracks, {})


def _areas(sector: Sector) -> list[Area]:
    levels = {"floor_ft": sector.floor_ft, "ceiling_ft": sector.ceiling_ft}
    band = {name: min(max(feet, 0), 60_000) for name, feet in levels.items() if feet is not None}
    edges = [np.array(edge[:: math.ceil(len(edge) / MOST_CORNERS)]) for edge, *_ in sector.outline[:MAX_AREAS]]
    outlines = (np.column_stack([edge[:, 1], wrap_deg(edge[:, 0])]).round(4).tolist() for edge in edges)
    return [Area.model_validate({"outline": outline, **band}) for outline in outlines]
