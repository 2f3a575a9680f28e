"""Where a moment to practise comes from: a scene library, or a recording."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from agent.practice.exercise import MINUTES, Moment
from agent.scenes import Library
from agent.scenes.features import COUNT, NAMES
from agent.scenes.picture import Picture, wrap_deg
from agent.scenes.sector import Sector
from agent.scenes.tracks import Track
from bridge.aviation.chart import MAX_AREAS, Area, Chart, Language
from bridge.aviation.performance import TYPES
from bridge.errors import PilotseatError
from bridge.messages import Fields, Traffic
from bridge.recording import Recording, choose_run

EVERY_S = 5  # of a recording's pictures
MOST_CORNERS = 500  # of an outline


def libraries_of(recording: Path) -> list[Path]:
    """Those that its daemons tagged with, the latest first."""
    with Recording(recording) as opened:
        folders = [event.fields.get("settings", {}).get("scenes") for event in opened.events("", ["start"])]
    return [Path(folder) for folder in reversed(folders) if folder]


def find_scene(id: str, folders: Iterable[Path | None]) -> tuple[Library, int]:
    """In the first of the libraries that has it. None is the simulated one."""
    names = []
    for folder in dict.fromkeys(folders):
        library = Library.load(folder)
        if found := library.scenes.named(id):
            return library, found[0]
        names.append(repr(library.about.name))
    raise PilotseatError(
        f"there is no scene {id[:60]!r} in the library {' or '.join(names)}; name its own with --scenes"
    )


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
    tracks = [
        replace(track, time_s=track.time_s - now_s).between(0, 60 * minutes)
        for track in scenes.tracks(now_s, now_s + 60 * minutes)
        if track.callsign in wanted or sector.contains(track.between(now_s, now_s + 60 * minutes).path).any()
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


def of_recording(path: Path, exercise: str | None, run: int | None, at_s: float, minutes: float = MINUTES) -> Moment:
    """`at_s` counts from the start of the run. The exercise has the run's own chart and minima."""
    rows: dict[str, list[list[float]]] = defaultdict(list)
    types: dict[str, str | None] = {}
    status: Fields = {}
    with Recording(path) as recording:
        chosen = choose_run(recording, exercise, run)
        if not 0 <= at_s <= (length_s := chosen.end_s - chosen.start_s):
            raise PilotseatError(f"run {chosen.number} of {path} lasts {length_s:.0f} s, so it has no {at_s:g} s")
        pictures = []
        for event in chosen.events(recording, ("traffic", "status")):
            if event.elapsed_s > at_s + 60 * minutes:
                break
            if event.topic == "status":
                status |= {name: value for name, value in event.fields.items() if value}
            elif 0 <= event.elapsed_s <= at_s:
                pictures = [event]  # what the scope showed at that moment
            elif event.elapsed_s > at_s and (not pictures or event.elapsed_s >= pictures[-1].elapsed_s + EVERY_S):
                pictures.append(event)
    for event in pictures:
        picture = Picture.of(aircraft := Traffic.model_validate(event.fields).aircraft)
        types |= {one.callsign: one.type for one in aircraft if one.type in TYPES}
        for callsign, state in zip(picture.callsigns.tolist(), picture.states.tolist(), strict=True):
            rows[callsign].append([event.elapsed_s - pictures[0].elapsed_s, *state])
    tracks = [
        Track(name, (table := np.array(each))[:, 0], table[:, 1:], types.get(name)) for name, each in rows.items()
    ]
    chart, minima = Chart.model_validate(status.get("chart", {})), status.get("minima", {})
    minute, second = divmod(int(at_s), 60)
    moment = f"{minute}:{second:02d}"
    chart = chart.model_copy(
        update={"name": f"{path.stem[:80]} {moment}", "title": f"{chart.title[:80]} {moment}".strip()}
    )
    pilot = {name: minima[name] for name in ("separation_nm", "separation_ft") if name in minima}
    return Moment(f"{path.name}, run {chosen.number}, at {moment}", chart, tracks, pilot)
