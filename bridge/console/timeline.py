"""One exercise of a recording, or one run of it, indexed so that any moment of it can be shown at once."""

import math
import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Generic, TypeVar

from bridge import messages
from bridge.console import views
from bridge.messages import Fields, Traffic
from bridge.recording import Event, Recording, choose_run

TRAIL_DOTS = 8
TRAIL_STEP_S = 10
_TOPICS = ("traffic", "scene", "status", "reset", "expire", "reply", "call", "instructor")

T = TypeVar("T")


class _History(Generic[T]):
    """The values that something took, each with the event that set it."""

    def __init__(self) -> None:
        self._times_s: list[float] = []
        self._values: list[tuple[int, T]] = []

    def add(self, event: Event, value: T) -> None:
        self._times_s.append(event.elapsed_s)
        self._values.append((event.n, value))

    def at(self, elapsed_s: float, since: int = 0, before: float = math.inf) -> T | None:
        """The value then, as set before event number `before`, unless it is older than event number `since`."""
        found = min(bisect_right(self._times_s, elapsed_s), bisect_left(self._values, before, key=itemgetter(0)))
        return self._values[found - 1][1] if found and self._values[found - 1][0] >= since else None


class Timeline:
    """Pictures and scenes stay on disk; only their places are kept."""

    def __init__(self, path: Path, exercise: str, run: int | None) -> None:
        self._path, self._exercise, self._run = path, exercise, run
        self._lock = threading.Lock()
        self.trainee = ""
        self._read_to = 0
        self._latest: Event | None = None  # of the exercise, when it was last read
        self._chart: _History[tuple[int, Fields]] = _History()
        self._end_s = 0.0
        self._entries: list[Fields] = []
        self._places: dict[str, _History[int]] = defaultdict(_History)
        self._last_chart: Fields | None = None  # it is told again to each page that opens
        self._minima: _History[Fields] = _History()
        self._cleared: dict[str, _History[Fields]] = defaultdict(_History)
        self._picture = lru_cache(maxsize=4 * TRAIL_DOTS)(self._read_picture)

    def outline(self, skip: int = 0) -> Fields:
        """The length, and each transmission and note after the first `skip`, as far as the recording now goes."""
        with self._lock, Recording(self._path) as recording:
            if (latest := recording.last(recording.choose(self._exercise))) != self._latest:
                self._read_on(recording)
                self._latest = latest
            return {"end_s": self._end_s, "entries": self._entries[skip:]}

    def frame(self, at_s: float, before: float = math.inf, known_chart_n: int | None = None) -> Fields:
        """What the scope showed then: picture, trails, clearances, chart and scene.

        Much can be said in one second, as in a pause, so clearances are those from `before` that event number.
        A chart may have megabytes, so it is left out if the caller has it already.
        """
        if not self._read_to:
            self.outline()
        with self._lock:
            reset = self._places["reset"].at(at_s) or 0
            whole = max(reset, self._places["whole"].at(at_s, 0, before) or 0)
            place, scene = (self._places[topic].at(at_s, reset) for topic in ("traffic", "scene"))
            picture = self._picture(place) if place else views.picture(at_s, [])
            callsigns = [aircraft["callsign"] for aircraft in picture["aircraft"]]
            chart_n, chart = self._chart.at(at_s) or (0, None)
            return {
                "picture": picture,
                "trails": self._trails(at_s, reset),
                "cleared": {callsign: self._cleared[callsign].at(at_s, whole, before) for callsign in callsigns},
                "scene": self._read(scene) if scene else None,
                "minima": self._minima.at(at_s),
                "chart_n": chart_n,
                **({} if chart_n == known_chart_n else {"chart": chart}),
            }

    def _read_on(self, recording: Recording) -> None:
        if self._run:
            events = choose_run(recording, self._exercise, self._run).events(recording, _TOPICS, self._read_to)
        else:
            events = recording.events(self._exercise, _TOPICS, after=self._read_to)
        for event in events:
            if event.elapsed_s >= 0 or event.topic == "status":  # of earlier runs, only the chart and minima last
                self._index(event)
            self._read_to, self._end_s = event.n, max(event.elapsed_s, 0)

    def _index(self, event: Event) -> None:
        if event.topic in ("reply", "call"):
            self._entries.append({**views.transmission(event.fields), "at": event.elapsed_s, "n": event.n})
        elif event.topic == "instructor":
            if (note := event.fields)["event"] == "trainee":
                self.trainee = note["name"]
            elif note["event"] != "settings":
                self._entries.append({**note, "topic": "instructor", "at": event.elapsed_s})
        elif event.topic == "status":
            status = event.fields
            if status.get("whole"):
                self._places["whole"].add(event, event.n)
            if "chart" in status and status["chart"] != self._last_chart:
                self._last_chart = status["chart"]
                self._chart.add(event, (event.n, status["chart"]))
            if "minima" in status:
                self._minima.add(event, status["minima"])
            for callsign, cleared in status.get("cleared", {}).items() if event.elapsed_s >= 0 else ():
                self._cleared[callsign].add(event, cleared)
        elif event.topic in ("reset", "expire"):
            self._places["reset"].add(event, event.n)
            if self._entries:
                self._entries.append({"topic": "reset", "at": event.elapsed_s})
        else:
            self._places[event.topic].add(event, event.n)

    def _trails(self, at_s: float, since: int) -> dict[str, list[tuple[float, float]]]:
        trails = defaultdict(list)
        newest = int(min(at_s, self._end_s) // TRAIL_STEP_S)
        for step in range(newest - TRAIL_DOTS + 1, newest + 1):
            place = self._places["traffic"].at(step * TRAIL_STEP_S, since)
            for aircraft in self._picture(place)["aircraft"] if place else []:
                if "lat" in aircraft and "lon" in aircraft:
                    trails[aircraft["callsign"]].append((aircraft["lat"], aircraft["lon"]))
        return trails

    def _read(self, n: int) -> Fields:
        with Recording(self._path) as recording:
            return recording.event(n).fields

    def _read_picture(self, n: int) -> Fields:
        traffic = messages.validate("traffic", self._read(n))
        assert isinstance(traffic, Traffic)
        return views.picture(traffic.time, map(vars, traffic.aircraft))


@lru_cache(maxsize=16)
def _timeline(path: Path, exercise: str, run: int | None, _began: float) -> Timeline:
    return Timeline(path, exercise, run)


def timeline_of(path: Path, exercise: str, run: int | None = None) -> Timeline:
    """Indexed once, unless another recording has taken the file's name."""
    with Recording(path) as recording:
        first = next(recording.events(), None)
    return _timeline(path, exercise, run, first.wall if first else 0.0)
