"""The console's routes: the live pages, and the replay of recordings."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Query, WebSocket, WebSocketDisconnect
from fastapi.responses import HTMLResponse, Response

from bridge.aviation.chart import Language
from bridge.console import views
from bridge.console.access import Role
from bridge.console.live import DaemonAddress, Naming, attend
from bridge.console.practice import Practice, practice_routes
from bridge.console.server import new_app
from bridge.console.talk import add_voice
from bridge.console.timeline import timeline_of
from bridge.errors import PilotseatError
from bridge.messages import DEFAULT_EXERCISE, MAX_NAME, Heartbeat
from bridge.recording import Recording, is_recording, runs_of
from bridge.recording.format import SIDE_FILES

PAGES = {"/": "trainee", "/instructor": "instructor", "/replay": "replay"}
MAX_PAGES = 64
DEBRIEF_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"

Debrief = Callable[[Path, str, Language, int | None], str]
Exercise = Annotated[str, Query(min_length=1, max_length=MAX_NAME)]
RunNumber = Annotated[int | None, Query(ge=1)]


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

    def path(self, name: str) -> Path:
        if name not in self._listed and name not in self.names():
            raise PilotseatError(f"there is no recording named {name!r} in {self._folder}")
        return self._listed[name]


def _json(value: object) -> Response:
    return Response(views.as_json(value), media_type="application/json")


def console_app(
    daemon: DaemonAddress, recordings: Path, *, naming: Naming, debrief: Debrief, practice: Practice
) -> FastAPI:
    """The console. What only the pilot knows is passed in: written callsigns, the debrief and exercises to practise."""
    daemon.client().close()  # a bad endpoint or key file is refused now, not when a page opens
    app = new_app(PAGES)
    shelf = Shelf(recordings, daemon)
    add_voice(app, daemon.voice, shelf.path)
    app.include_router(practice_routes(practice, shelf.path, lambda: daemon.recording(daemon.heartbeat())))
    open_pages: set[int] = set()
    last_heard: deque[Heartbeat] = deque(maxlen=1)

    @app.websocket("/live/{role}")
    async def live(page: WebSocket, role: Role, exercise: Exercise = DEFAULT_EXERCISE) -> None:
        await page.accept()
        if len(open_pages) >= MAX_PAGES:
            await page.close(1013, f"The console serves at most {MAX_PAGES} live pages at once.")
            return
        open_pages.add(id(page))
        try:
            with suppress(WebSocketDisconnect):
                await attend(page, daemon, role, exercise, naming, last_heard)
        finally:
            open_pages.remove(id(page))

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
    def timeline(recording: str, exercise: Exercise, run: RunNumber = None) -> Response:
        return _json(timeline_of(shelf.path(recording), exercise, run).outline())

    @app.get("/api/frame")
    def frame(
        recording: str,
        exercise: Exercise,
        at: Annotated[float, Query(ge=0, allow_inf_nan=False)],
        run: RunNumber = None,
    ) -> Response:
        return _json(timeline_of(shelf.path(recording), exercise, run).frame(at))

    @app.get("/debrief")
    def report(recording: str, exercise: Exercise, language: Language = "en", run: RunNumber = None) -> Response:
        html = debrief(shelf.path(recording), exercise, language, run)
        return HTMLResponse(html, headers={"Content-Security-Policy": DEBRIEF_POLICY})

    return app
