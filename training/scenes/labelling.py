"""A controller answers the committee's questions, over as many sittings as it takes."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from agent.scenes.features import FEATURES
from agent.scenes.library import Library
from agent.scenes.picture import Integers
from agent.scenes.sector import Ring
from bridge.errors import PilotseatError, explain
from bridge.files.output import write_over
from training.scenes.committee import consult, spread_out
from training.scenes.labels import check_classes
from training.scenes.learn import UNLABELLED, classify, learn_metric, make_library, principal_metric

FILE_NAME = "answers.json"
VERSION = 1
BATCH = 10
# While there are others, no question is this near in time to one already asked.
APART_S = 600
FACTS = ("aircraft", "climbing", "descending", "close_pairs", "converging_pairs", "close_in_6_min")


class Question(BaseModel):
    id: str
    votes: list[str] = []
    foretold: str | None = None  # what the model would have tagged it


class LabelGiven(Question):
    label: str | None  # None for a scene that was skipped


class Answers(BaseModel):
    version: int = VERSION
    classes: list[str]
    answers: list[LabelGiven] = []
    waiting: list[Question] = []  # the rest of the current batch


class Labelling:
    """The answers live beside the library, which changes only on `apply`."""

    def __init__(self, folder: Path, classes: Sequence[str] | None = None) -> None:
        self._folder, self._path = folder, folder / FILE_NAME
        self._library = Library.load(folder)
        self._scenes = self._library.scenes
        self._scene_of = {self._scenes.id(scene): scene for scene in range(len(self._scenes))}
        self._stored = self._read()
        self._state = self._parse(self._stored) if self._stored else Answers(classes=self._library.about.classes)
        self._state.waiting = [question for question in self._state.waiting if question.id in self._scene_of]
        if classes:
            self._state.classes = list(dict.fromkeys(name.strip() for name in classes))
        check_classes(self.classes)
        if used := {answer.label for answer in self._state.answers if answer.label} - set(self.classes):
            raise PilotseatError(
                f"{self._path} already has answers of the classes {', '.join(sorted(used))}: keep them"
            )

    @property
    def classes(self) -> list[str]:
        return self._state.classes

    @property
    def sector(self) -> list[Ring]:
        return self._library.about.sector.rings

    @property
    def answered(self) -> int:
        return sum(answer.label is not None for answer in self._state.answers)

    @property
    def has_two_classes(self) -> bool:
        """Whether the answers so far are enough to learn from."""
        return len(set(self._codes().tolist()) - {UNLABELLED}) > 1

    def question(self) -> dict[str, Any] | None:
        """The scene to label next, or None when all have been asked about."""
        if not self._state.waiting:
            self._state.waiting = self._next_batch()
        if not self._state.waiting:
            return None
        question = self._state.waiting[0]
        scene = self._scene_of[question.id]
        values = zip(FEATURES, self._scenes.features[scene], strict=True)
        return {
            "id": question.id,
            "time": self._scenes.time(scene),
            "aircraft": self._scenes.picture(scene).describe(),
            "facts": [feature.state(value) for feature, value in values if feature.name in FACTS],
            "votes": question.votes,
            "answered": self.answered,
            "total": len(self._scenes),
        }

    def answer(self, id: str, label: str) -> None:
        if label not in self.classes:
            raise PilotseatError(f"{label!r} is not one of the classes: {', '.join(self.classes)}")
        self._settle(id, label)

    def skip(self, id: str) -> None:
        self._settle(id, None)

    def undo(self) -> str | None:
        """Take back the last answer or skip, which becomes the next question."""
        answers = self._state.answers
        last = next((answer for answer in reversed(answers) if answer.id in self._scene_of), None)
        if last is None:
            return None
        again = Question(id=last.id, votes=last.votes, foretold=last.foretold)
        self._save([answer for answer in answers if answer is not last], [again, *self._state.waiting])
        return last.id

    def curve(self) -> list[dict[str, float]]:
        """How often the model foretold each batch of answers. It asks what it doubts, so this runs low."""
        given = [answer for answer in self._state.answers if answer.label is not None]
        points = []
        for start in range(0, len(given), BATCH):
            batch = given[start : start + BATCH]
            if right := [answer.foretold == answer.label for answer in batch if answer.foretold]:
                points.append({"labels": start + len(batch), "accuracy": sum(right) / len(right)})
        return points

    def apply(self) -> None:
        """Learn the metric from the answers, and rewrite the library with them as its labels."""
        if not self.has_two_classes:
            raise PilotseatError("the library is unchanged: it needs answers of at least two classes")
        about = self._library.about.model_copy(update={"labels": "controller", "classes": self.classes})
        make_library(about, self._scenes, self._codes()).save(self._folder, replace=True)

    def _codes(self) -> Integers:
        codes = np.full(len(self._scenes), UNLABELLED)
        for answer in self._state.answers:
            if answer.label is not None and answer.id in self._scene_of:
                codes[self._scene_of[answer.id]] = self.classes.index(answer.label)
        return codes

    def _next_batch(self) -> list[Question]:
        scenes, codes, variance = self._scenes, self._codes(), self._library.about.variance
        asked = [self._scene_of[answer.id] for answer in self._state.answers if answer.id in self._scene_of]
        pool, known = np.setdiff1d(np.arange(len(scenes)), asked), np.flatnonzero(codes != UNLABELLED)
        if not len(pool):
            return []
        if not self.has_two_classes:
            points = principal_metric(scenes.features, variance).place(scenes.features[pool])
            covering = pool[spread_out(points, BATCH, np.random.RandomState(len(asked)))]
            return [Question(id=scenes.id(scene)) for scene in covering.tolist()]

        points = learn_metric(scenes.features, scenes.timeline_s, codes, variance).place(scenes.features)
        opinion = consult(points[known], codes[known], points[pool])
        chosen = self._apart(pool, opinion.ranking(opinion.doubt), asked)
        foretold = classify(points[known], codes[known], points[pool[chosen]])
        return [
            Question(id=scenes.id(scene), votes=[self.classes[vote] for vote in votes], foretold=self.classes[code])
            for scene, votes, code in zip(pool[chosen].tolist(), opinion.votes[chosen], foretold, strict=True)
        ]

    def _apart(self, pool: Integers, ranking: Integers, asked: list[int]) -> list[int]:
        """The first of the ranking that are not the neighbouring minutes of another question."""
        timeline_s = self._scenes.timeline_s
        free = np.ones(len(timeline_s), dtype=bool)

        def take(scene: int) -> None:
            free[slice(*np.searchsorted(timeline_s, timeline_s[scene] + [1 - APART_S, APART_S]))] = False

        for scene in asked:
            take(scene)
        chosen: list[int] = []
        while len(chosen) < BATCH and (open_to_ask := free[pool[ranking]]).any():
            chosen.append(int(ranking[open_to_ask.argmax()]))
            take(pool[chosen[-1]])
        return chosen or ranking[:BATCH].tolist()

    def _settle(self, id: str, label: str | None) -> None:
        if id not in self._scene_of:
            raise PilotseatError(f"the library has no scene {id!r}")
        state = self._state
        question = next((one for one in [*state.waiting, *state.answers] if one.id == id), Question(id=id))
        answer = LabelGiven(id=id, votes=question.votes, foretold=question.foretold, label=label)
        self._save(
            [*(one for one in state.answers if one.id != id), answer], [one for one in state.waiting if one.id != id]
        )

    def _save(self, answers: list[LabelGiven], waiting: list[Question]) -> None:
        if self._read() != self._stored:
            raise PilotseatError(
                f"{self._path} has been changed by another labelling; start again to take its answers in"
            )
        state = Answers(classes=self.classes, answers=answers, waiting=waiting)
        content = state.model_dump_json(indent=1).encode()
        write_over(self._path, content)
        self._state, self._stored = state, content

    def _read(self) -> bytes | None:
        return self._path.read_bytes() if self._path.exists() else None

    def _parse(self, content: bytes) -> Answers:
        try:
            stored = json.loads(content)
            if isinstance(stored, dict) and isinstance(version := stored.get("version"), int) and version > VERSION:
                raise PilotseatError(f"{self._path} holds version {version} answers; this pilotseat reads {VERSION}")
            return Answers.model_validate(stored)
        except ValueError as error:
            cause = explain(error) if isinstance(error, ValidationError) else error
            raise PilotseatError(f"{self._path} is damaged: {cause}") from error
