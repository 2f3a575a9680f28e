"""A moment of recorded traffic, written as an exercise."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from agent.practice.briefings import Briefing
from agent.practice.flights import airborne_part, flight_of, route_of
from agent.scenes.tagger import STEP_S
from agent.scenes.tracks import Track
from bridge.aviation.chart import Chart
from bridge.aviation.procedures import Leg
from bridge.errors import PilotseatError
from bridge.files.settings import MAX_BYTES
from bridge.flying.exercise import VERSION, exercise_of
from bridge.flying.writing import exercise_text
from bridge.traffic import MAX_AIRCRAFT, MAX_FIXES

MINUTES = 15
FOLLOWED_MIN = 30  # beyond those, the aircraft that have come are followed to the ends of their tracks
PILOT = {"check_in": True, "reports": True, "human_delay": True}


class Moment(NamedTuple):
    source: str  # in words
    chart: Chart
    tracks: list[Track]  # timed from the moment
    pilot: dict[str, Any]  # settings
    briefings: Mapping[str, Briefing] = {}  # by callsign, where there is a recording


def exercise_of_moment(moment: Moment) -> bytes:
    """The exercise's file."""
    tracks = sorted(filter(None, map(airborne_part, moment.tracks)), key=lambda track: track.time_s[0])
    if not tracks:
        raise PilotseatError(f"no aircraft is in the air in {moment.source}")
    chart, room = moment.chart, MAX_FIXES - len(moment.chart.fixes)
    if len(tracks) > min(room, MAX_AIRCRAFT):
        raise _too_large(moment)
    briefings = [moment.briefings.get(track.callsign) for track in tracks]
    plans = [each.plan(chart, track.time_s[0]) if each else None for each, track in zip(briefings, tracks, strict=True)]
    filed = [bool(plan and "route" in plan[0]) for plan in plans]
    coarser = (
        [[] if own else route_of(track, 2**step) for own, track in zip(filed, tracks, strict=True)]
        for step in itertools.count()
    )
    routes = next(routes for routes in coarser if sum(map(len, routes)) <= room)

    fixes: dict[str, list[float]] = {}
    free = (name for number in itertools.count(1) if (name := f"_{number}") not in chart.fixes)
    end_s, flights = max(track.time_s[-1] for track in moment.tracks), []
    for track, places, plan in zip(_named(tracks), routes, plans, strict=True):
        fixes |= (route := {next(free): place for place in places})
        flights.append(flight_of(track, list(route), chart, plan, cut_short=track.time_s[-1] >= end_s - STEP_S))

    charted = _written(chart.model_dump(mode="json", exclude_defaults=True))
    charted["fixes"] = charted.get("fixes", {}) | fixes
    fields = {"version": VERSION, "pilot": PILOT | moment.pilot, "flights": flights, "chart": charted}
    exercise_of(fields, Path(moment.source))
    comments = [f"The traffic of {moment.source}.", "Each aircraft flies as it did, until it is told otherwise."]
    if len(content := exercise_text(fields, comments).encode()) > MAX_BYTES:
        raise _too_large(moment)
    return content


def _too_large(moment: Moment) -> PilotseatError:
    return PilotseatError(f"{moment.source} has too much traffic for one exercise; ask for fewer minutes")


def _named(tracks: list[Track]) -> Iterator[Track]:
    """With callsigns that a simulator takes, and each once."""
    taken: set[str] = set()
    for track in tracks:
        plain = re.sub("[^A-Z0-9]", "", track.callsign.partition("/")[0].upper())[:12] or "UNKNOWN"
        others = (f"{plain[:8]}{number}" for number in itertools.count(2))
        taken.add(callsign := next(name for name in itertools.chain([plain], others) if name not in taken))
        yield replace(track, callsign=callsign)


def _written(value: Any) -> Any:
    """With a procedure's legs as the text that people write."""
    if isinstance(value, dict):
        return {key: _written(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        are_legs = all(each.keys() & {"fix", "heading_deg"} for each in value)
        return ", ".join(str(Leg(**leg)) for leg in value) if are_legs else list(map(_written, value))
    return value
