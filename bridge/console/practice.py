"""The routes that give a past scene, or a moment of a recording, as an exercise's file."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query

from bridge.aviation.chart import Language
from bridge.messages import MAX_NAME


class Practice(NamedTuple):
    """What makes the files. A scene is looked for in the libraries that a recording names, too."""

    of_scene: Callable[[str, Path | None, Language], bytes]
    of_recording: Callable[[Path, str, int | None, float], bytes]


def practice_routes(practice: Practice, path_of: Callable[[str], Path], live: Callable[[], Path | None]) -> APIRouter:
    """`path_of` finds a recording by its name, and `live` is the daemon's own."""
    routes = APIRouter(prefix="/api/practice")

    @routes.get("/scene")
    def scene(id: Annotated[str, Query(max_length=MAX_NAME)], language: Language = "en", recording: str = "") -> str:
        return practice.of_scene(id, path_of(recording) if recording else live(), language).decode()

    @routes.get("/moment")
    def moment(
        recording: str,
        exercise: Annotated[str, Query(min_length=1, max_length=MAX_NAME)],
        at: Annotated[float, Query(ge=0, allow_inf_nan=False)],
        run: Annotated[int | None, Query(ge=1)] = None,
    ) -> str:
        return practice.of_recording(path_of(recording), exercise, run, at).decode()

    return routes
