"""The routes that give a past scene, or a moment of a recording, as an exercise's file."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NamedTuple

from fastapi import FastAPI, Query

from bridge.aviation.chart import Language
from bridge.console.recordings import Elapsed, ExerciseName, Recordings, RunNumber
from bridge.messages import MAX_NAME


class Practice(NamedTuple):
    """What makes the files. A scene is looked for in the libraries that a recording names, too."""

    of_scene: Callable[[str, Path | None, Language], bytes]
    of_recording: Callable[[Path, str, int | None, float], bytes]


def add_practice(app: FastAPI, practice: Practice, recordings: Recordings) -> None:
    @app.get("/api/practice/scene")
    def scene(id: Annotated[str, Query(max_length=MAX_NAME)], language: Language = "en", recording: str = "") -> str:
        return practice.of_scene(id, recordings.path(recording) if recording else recordings.live(), language).decode()

    @app.get("/api/practice/moment")
    def moment(recording: str, exercise: ExerciseName, at: Elapsed, run: RunNumber = None) -> str:
        return practice.of_recording(recordings.path(recording), exercise, run, at).decode()
