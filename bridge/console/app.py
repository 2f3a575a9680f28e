"""The console's routes: the live pages, and the replay of recordings."""

import math
from collections import Counter, deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Query, WebSocket, WebSocketDisconnect
from fastapi.responses import Response

from bridge.aviation.chart import Language
from bridge.console import views
from bridge.console.access import Role
from bridge.console.classroom import Crash, add_class
from bridge.console.live import DaemonAddress, Naming, attend
from bridge.console.marking import Marker, add_marking
from bridge.console.practice import Practice, add_practice
from bridge.console.recordings import Elapsed, ExerciseName, Recordings, RunNumber
from bridge.console.server import new_app
from bridge.console.talk import add_voice
from bridge.console.timeline import timeline_of
from bridge.errors import PilotseatError
from bridge.messages import DEFAULT_EXERCISE, Heartbeat
from bridge.messages.base import Speaker
from bridge.recording import Recording, runs_of

PAGES = {"/": "trainee", "/instructor": "instructor", "/replay": "replay"}
MAX_PAGES = 64
MAX_SEAT_PAGES = 4  # for each trainee of a class, so that none can crowd out the others


def _json(value: object) -> Response:
    return Response(views.as_json(value), media_type="application/json")


def console_app(
    daemon: DaemonAddress,
    folder: Path,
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
    recordings = Recordings(folder, daemon)
    add_voice(app, daemon.voice, recordings)
    add_practice(app, practice, recordings)
    add_marking(app, marker, recordings)
    last_heard: deque[Heartbeat] = deque(maxlen=1)
    present: Counter[str] = Counter()  # the open pages, by seat
    manned: Counter[str] = Counter()  # the trainee's pages, by exercise

    def results(language: Language) -> str:
        if (path := recordings.live()) is None:
            raise PilotseatError("the daemon is not answering")
        return marker.results(path, language)

    if roll:
        add_class(app, roll, present, crashes, results)

    @app.websocket("/live/{role}")
    async def live(page: WebSocket, role: Role, exercise: ExerciseName = DEFAULT_EXERCISE) -> None:
        await page.accept()
        seat = page.state.seat
        most = MAX_SEAT_PAGES if seat else MAX_PAGES + len(roll) * MAX_SEAT_PAGES
        if (present[seat] if seat else present.total()) >= most:
            whom = " for each trainee" if seat else ""
            await page.close(1013, f"The console serves at most {most} live pages at once{whom}.")
            return
        present[seat] += 1
        manned[exercise] += role == "trainee"

        def speaker() -> Speaker | None:
            """Somebody who practises alone may do it from the instructor's page."""
            return "instructor" if role == "instructor" and (roll or manned[exercise]) else None

        try:
            with suppress(WebSocketDisconnect):
                await attend(page, daemon, role, exercise, naming, last_heard, speaker)
        finally:
            present[seat] -= 1
            manned[exercise] -= role == "trainee"

    @app.get("/api/recordings")
    def names() -> Response:
        return _json(recordings.names())

    @app.get("/api/exercises")
    def exercises(recording: str) -> Response:
        with Recording(recordings.path(recording)) as opened:
            return _json([span.exercise for span in opened.exercises()])

    @app.get("/api/runs")
    def runs(recording: str, exercise: ExerciseName) -> Response:
        with Recording(recordings.path(recording)) as opened:
            return _json(runs_of(opened, exercise))

    @app.get("/api/timeline")
    def timeline(
        recording: str, exercise: ExerciseName, run: RunNumber = None, skip: Annotated[int, Query(ge=0)] = 0
    ) -> Response:
        return _json(timeline_of(recordings.path(recording), exercise, run).outline(skip))

    @app.get("/api/frame")
    def frame(
        recording: str,
        exercise: ExerciseName,
        at: Elapsed,
        before: float = math.inf,
        run: RunNumber = None,
        chart_n: int | None = None,
    ) -> Response:
        return _json(timeline_of(recordings.path(recording), exercise, run).frame(at, before, chart_n))

    return app
