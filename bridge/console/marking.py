"""The routes that mark a run: its debrief, its findings and the instructor's notes."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Protocol

from fastapi import Body, FastAPI, Query
from fastapi.responses import Response

from bridge.aviation.chart import Language
from bridge.console.server import report_page
from bridge.messages import MAX_NAME, Fields
from bridge.messages.controls import Annotation
from bridge.recording import Recording, choose_run
from bridge.recording.notes import add_note, unwaive

Exercise = Annotated[str, Query(min_length=1, max_length=MAX_NAME)]
Moment = Annotated[float, Query(ge=0, le=1e9)]
RunNumber = Annotated[int | None, Query(ge=1)]


class Marker(Protocol):
    """What the console needs of the debrief."""

    def competences(self, recording: Path | None, language: Language) -> dict[str, str]: ...
    def report(self, recording: Path, exercise: str, language: Language, run: int | None) -> str: ...
    def findings(self, recording: Path, exercise: str, language: Language, run: int | None) -> list[Fields]: ...
    def results(self, recording: Path, language: Language) -> str: ...


def add_marking(app: FastAPI, marker: Marker, path_of: Callable[[str], Path], live: Callable[[], Path | None]) -> None:
    @app.get("/debrief")
    def report(recording: str, exercise: Exercise, language: Language = "en", run: RunNumber = None) -> Response:
        return report_page(marker.report(path_of(recording), exercise, language, run))

    @app.get("/api/findings")
    def findings(recording: str, exercise: Exercise, language: Language = "en", run: RunNumber = None) -> list[Fields]:
        return marker.findings(path_of(recording), exercise, language, run)

    @app.get("/api/competences")
    def competences(recording: str | None = None, language: Language = "en") -> dict[str, str]:
        return marker.competences(path_of(recording) if recording else live(), language)

    @app.post("/api/note")
    def note(
        recording: str,
        exercise: Exercise,
        at: Moment,
        made: Annotated[Annotation, Body()],
        run: RunNumber = None,
    ) -> None:
        with Recording(path_of(recording)) as opened:
            add_note(opened, choose_run(opened, exercise, run), at, made)

    @app.post("/api/unwaive")
    def count_again(
        recording: str,
        exercise: Exercise,
        at: Moment,
        key: Annotated[str, Body()],
        callsigns: Annotated[list[str], Body()],
        run: RunNumber = None,
    ) -> None:
        with Recording(path_of(recording)) as opened:
            unwaive(opened, choose_run(opened, exercise, run), at, key, callsigns)
