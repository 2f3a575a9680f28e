"""The console's routes: the live pages, and the replay of recordings."""

import math
from collections import Counter, deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Query, WebSocket, WebSocketDisconnect
from fastapi.responses import Response

from bridge.console import views
from bridge.console.access import Role
from bridge.console.classroom import Crash, add_class
from bridge.console.live import DaemonAddress, Naming, attend
from bridge.console.marking import Exercise, Marker, RunNumber, add_marking
from bridge.console.practice import Practice, practice_routes
from bridge.console.server import new_app
from bridge.console.talk import add_voice
from bridge.console.timeline import timeline_of
from bridge.errors import PilotseatError
from bridge.messages import DEFAULT_EXERCISE, Heartbeat
from bridge.messages.base import Speaker
from bridge.recording import Recording, is_recording, runs_of
from bridge.recording.format import SIDE_FILES

PAGES = {"/": "trainee", "/instructor": "instructor", "/replay": "replay"}
MAX_PAGES = 64
MAX_SEAT_PAGES = 4  # for each trainee of a class, so that none can crowd out the others


class Shelf:
    """The recordings that may be opened: those of one folder, and the daemon's own. A page can name no other file."""

    def __init__(self, folder: Path, daemon: DaemonAddress) -> None:
        self._folder, self._daemon = folder, daemon
        self._listed: dict[str, Path] = {}

    def names(self) -> list[str]:
        """The newest first."""
        paths = {path.resolve() for path in self._folder.glob("*") if not path.name.endswith(SIDE_FILES)}
        if live := self._daemon.recording(self._daemon.heartbeat()):
            paths.add(live.resolve())
        written_at = {}
        for path in paths:
            with suppress(OSError, PilotseatError):  # deleted meanwhile, or another user's
                if is_recording(path):
                    written_at[path] = (path == live, path.stat().st_mtime)
        folder = self._folder.resolve()
        newest_first = sorted(written_at, key=written_at.__getitem__, reverse=True)
        self._listed = {path.name if path.parent == folder else str(path): path for path in newest_first}
        return list(self._listed)

    def live(self) -> Path:
        if (path := self._daemon.recording(self._daemon.heartbeat())) is None:
            raise PilotseatError("the daemon is not answering")
        return path

    def path(self, name: str) -> Path:
        if name not in self._listed and name not in self.names():
            raise PilotseatError(f"there is no recording named {name!r} in {self._folder}")
        return self._listed[name]


def _json(value: object) -> Response:
    return Response(views.as_json(value), media_type="application/json")


def console_app(
    daemon: DaemonAddress,
    recordings: Path,
    *,
    naming: Naming,
    marker: Marker,
    practice: Practice,
    roll: Mapping[str, str] = {},
    crashes: Mapping[str, Crash] = {},
) -> FastAPI:
    """The console. What only the pilot knows is passed in: written callsigns, the debrief and exercises to practise."""
    daemon.client().close()  # a bad endpoint or key file is refused now, not when a page opens
    app = new_app({"/class": "class"} | PAGES if roll else PAGES, {"/voice-check": "check"})
    shelf = Shelf(recordings, daemon)
    add_voice(app, daemon.voice, shelf.path)
    app.include_router(practice_routes(practice, shelf.path, lambda: daemon.recording(daemon.heartbeat())))
    open_pages: set[int] = set()
    last_heard: deque[Heartbeat] = deque(maxlen=1)
    present: Counter[str] = Counter()
    manned: Counter[str] = Counter()  # the trainee's pages, by exercise
    add_marking(app, marker, shelf.path, lambda: daemon.recording(daemon.heartbeat()))
    if roll:
        add_class(app, roll, present, crashes, lambda language: marker.results(shelf.live(), language))

    @app.websocket("/live/{role}")
    async def live(page: WebSocket, role: Role, exercise: Exercise = DEFAULT_EXERCISE) -> None:
        await page.accept()
        most = MAX_SEAT_PAGES if page.state.seat else MAX_PAGES + len(roll) * MAX_SEAT_PAGES
        if (present[page.state.seat] if page.state.seat else len(open_pages)) >= most:
            whom = " for each trainee" if page.state.seat else ""
            await page.close(1013, f"The console serves at most {most} live pages at once{whom}.")
            return
        open_pages.add(id(page))
        seat = page.state.seat
        present[seat] += 1
        manned[exercise] += role == "trainee"

        def speaker() -> Speaker | None:
            """Somebody who practises alone may do it from the instructor's page."""
            return "instructor" if role == "instructor" and (roll or manned[exercise]) else None

        try:
            with suppress(WebSocketDisconnect):
                await attend(page, daemon, role, exercise, naming, last_heard, speaker)
        finally:
            open_pages.remove(id(page))
            present[seat] -= 1
            manned[exercise] -= role == "trainee"

    @app.get("/api/recordings")
    def names() -> Response:
        return _json(shelf.names())

    @app.get("/api/exercises")
    def exercises(recording: str) -> Response:
        with Recording(shelf.path(recording)) as opened:
            return _json([span.exercise for span in opened.exercises()])

    @app.get("/api/runs")
    def runs(recording: str, exercise: Exercise) -> Response:
        with Recording(shelf.path(recording)) as opened:
            return _json([run for run in runs_of(opened) if run.exercise == exercise])

    @app.get("/api/timeline")
    def timeline(
        recording: str, exercise: Exercise, run: RunNumber = None, skip: Annotated[int, Query(ge=0)] = 0
    ) -> Response:
        return _json(timeline_of(shelf.path(recording), exercise, run).outline(skip))

    @app.get("/api/frame")
    def frame(
        recording: str,
        exercise: Exercise,
        at: Annotated[float, Query(ge=0, allow_inf_nan=False)],
        before: float = math.inf,
        run: RunNumber = None,
    ) -> Response:
        return _json(timeline_of(shelf.path(recording), exercise, run).frame(at, before))

    return app
