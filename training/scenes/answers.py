"""A controller's answers as they are stored. Each holds the scene that it is about, so it outlives any library."""

import json
from pathlib import Path

from pydantic import BaseModel, ValidationError

from agent.scenes.past import Scenes
from bridge.errors import PilotseatError, explain
from training.scenes.identity import Seen, seen_by_former_id
from training.scenes.store import former_library

VERSION = 2


class Question(BaseModel):
    id: str
    seen: Seen | None = None  # None for one of version 1 whose scene has not been found
    votes: list[str] = []
    foretold: str | None = None  # what the model would have tagged it

    def among(self, scenes: Scenes) -> list[int]:
        return self.seen.among(scenes) if self.seen else []


class LabelGiven(Question):
    label: str | None  # None for a scene that was skipped
    number: int = 0  # in the order given, counting those that were taken back
    window: str = ""  # that gave it


class Answers(BaseModel):
    version: int = VERSION
    classes: list[str]
    answers: list[LabelGiven] = []
    waiting: list[Question] = []  # the rest of the current batch
    given: int = 0  # the last answer's number
    learned: int = 0  # how many the library last took as its labels, if it is to go on taking them


def read_answers(path: Path, content: bytes, scenes: Scenes) -> Answers:
    """In the present version, whichever they were written in."""
    try:
        stored = json.loads(content)
        if isinstance(stored, dict) and isinstance(version := stored.get("version"), int) and version > VERSION:
            raise PilotseatError(f"{path} holds version {version} answers; this pilotseat reads up to {VERSION}")
        state = Answers.model_validate(stored)
    except (ValueError, RecursionError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise PilotseatError(f"{path} is damaged: {cause}") from error
    if unseen := [one for one in (*state.answers, *state.waiting) if one.seen is None]:
        found = seen_by_former_id([one.id for one in unseen], former_library(path.parent), scenes)
        for one in unseen:
            one.seen = found.get(one.id)
    return state.model_copy(update={"version": VERSION})
