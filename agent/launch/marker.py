"""The debrief, as the console asks for it."""

from pathlib import Path

from agent.debrief import Debrief, Options, load_rubric
from agent.debrief.results import Results
from agent.debrief.rubric import rubric_of
from agent.phraseology.words import Language
from bridge.messages import Fields


class Marker:
    def __init__(self, rubric: Path | None) -> None:
        """With no `rubric`, each recording is marked by its own."""
        self._options = Options(load_rubric(rubric) if rubric else None, console="")

    def competences(self, recording: Path | None, language: Language) -> dict[str, str]:
        rubric = self._options.rubric or rubric_of(recording)
        return {key: rubric.name_of(key, language) for key in rubric.competences}

    def report(self, recording: Path, exercise: str, language: Language, run: int | None) -> str:
        return Debrief(recording, exercise, language, run=run, options=self._options).html()

    def findings(self, recording: Path, exercise: str, language: Language, run: int | None) -> list[Fields]:
        return Debrief(recording, exercise, language, run=run, options=self._options).moments()

    def results(self, recording: Path, language: Language) -> str:
        return Results(recording, language, self._options).html()
