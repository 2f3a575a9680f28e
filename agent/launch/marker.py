"""The debrief, as the console asks for it."""

from pathlib import Path

from agent.debrief import Debrief, Options, load_rubric
from agent.debrief.results import Results
from agent.phraseology.words import Language
from bridge.messages import Fields


class Marker:
    def __init__(self, rubric: Path | None) -> None:
        self._rubric = load_rubric(rubric)
        self._options = Options(self._rubric, console="")

    def competences(self, language: Language) -> dict[str, str]:
        return {key: self._rubric.name_of(key, language) for key in self._rubric.competences}

    def report(self, recording: Path, exercise: str, language: Language, run: int | None) -> str:
        return Debrief(recording, exercise, language, run=run, options=self._options).html()

    def findings(self, recording: Path, exercise: str, language: Language, run: int | None) -> list[Fields]:
        return Debrief(recording, exercise, language, run=run, options=self._options).moments()

    def results(self, recording: Path, language: Language) -> str:
        return Results(recording, language, self._options).html()
