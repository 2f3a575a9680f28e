"""What the console needs to turn past traffic into exercises."""

from pathlib import Path

from agent import practice
from bridge.aviation.chart import Language
from bridge.console.practice import Practice


def practice_with(scenes: Path | None) -> Practice:
    """`scenes` is the library that the console was told of."""

    def of_scene(id: str, recording: Path | None, language: Language) -> bytes:
        named = [folder for folder in (practice.libraries_of(recording) if recording else ()) if folder.is_dir()]
        found = practice.find_scene(id, [*named, scenes, None])
        return practice.exercise_of_moment(practice.of_scene(*found, language=language))

    def of_recording(path: Path, exercise: str, run: int | None, at_s: float) -> bytes:
        return practice.exercise_of_moment(practice.of_recording(path, exercise, run, at_s))

    return Practice(of_scene, of_recording)
