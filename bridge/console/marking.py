"""The routes that mark a run: its debrief, its findings and the instructor's notes."""

from pathlib import Path
from typing import Annotated, Protocol

from fastapi import Body, FastAPI, Query
from fastapi.responses import Response

from bridge.aviation.chart import Language
from bridge.console.recordings import ExerciseName, Recordings, RunNumber
from bridge.console.server import report_page
from bridge.messages import Fields
from bridge.messages.controls import Annotation
from bridge.recording import Recording, choose_run
from bridge.recording.notes import add_note, unwaive

Moment = Annotated[float, Query(ge=0, le=1e9)]


class Marker(Protocol):
    """What the console needs of the debrief."""

    def competences(self, recording: Path | None, language: Language) -> dict[str, str]: ...
    def report(self, recording: Path, exercise: str, language: Language, run: int | None) -> str: ...
    def findings(self, recording: Path, exercise: str, language: Language, run: int | None) -> list[Fields]: ...
    def results(self, recording: Path, language: Language) -> str: ...


def add_marking(app: FastAPI, marker: Marker, recordings: Recordings) -> None:
    @app.get("/debrief")
    def report(recording: str, exercise: ExerciseName, language: Language = "en", run: RunNumber = None) -> Response:
        return report_page(marker.report(recordings.path(recording), exercise, language, run))

    @app.get("/api/findings")
    def findings(
        recording: str, exercise: ExerciseName, language: Language = "en", run: RunNumber = None
    ) -> list[Fields]:
        return marker.findings(recordings.path(recording), exercise, language, run)

    @app.get("/api/competences")
    def competences(recording: str | None = None, language: Language = "en") -> dict[str, str]:
        return marker.competences(recordings.path(recording) if recording else recordings.live(), language)

    @app.post("/api/note")
    def note(
        recording: str,
        exercise: ExerciseName,
        at: Moment,
        made: Annotated[Annotation, Body()],
        run: RunNumber = None,
    ) -> None:
        with Recording(recordings.path(recording)) as opened:
            add_note(opened, choose_run(opened, exercise, run), at, made)

    @app.post("/api/unwaive")
    def count_again(
        recording: str,
        exercise: ExerciseName,
        at: Moment,
        key: Annotated[str, Body()],
        callsigns: Annotated[list[str], Body()],
        run: RunNumber = None,
    ) -> None:
        with Recording(recordings.path(recording)) as opened:
            unwaive(opened, choose_run(opened, exercise, run), at, key, callsigns)
