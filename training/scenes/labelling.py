"""A controller answers the committee's questions, over as many sittings as it takes."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from agent.scenes.library import FILE_NAME, Library
from agent.scenes.picture import Integers
from agent.scenes.sector import Ring
from agent.scenes.wording import fact
from bridge.errors import PilotseatError
from bridge.files.output import write_over
from bridge.messages.scenes import Standing
from training.scenes.answers import Answers, LabelGiven, Question, read_answers
from training.scenes.examples import UNLABELLED
from training.scenes.identity import Seen
from training.scenes.labels import check_classes
from training.scenes.learn import make_library
from training.scenes.questions import BATCH, next_batch
from training.scenes.store import ANSWERS, locked, replace_library, stamp

FACTS = ("aircraft", "climbing", "descending", "close_pairs", "converging_pairs", "close_in_6_min")
# Fewer answers would make a worse library than the one they replace.
ENOUGH_ANSWERS = 20


def _has_seen(window: str, answer: LabelGiven) -> bool:
    before = window.partition("-")[0]
    return answer.window == window or (before.isdecimal() and answer.number <= int(before))


class Labelling:
    """The answers live beside the library, which changes only on `apply`.

    Another process may rebuild the library or add answers at any time, so every step starts from what is on disk.
    """

    def __init__(self, folder: Path, classes: Sequence[str] | None = None) -> None:
        self._folder, self._path = folder, folder / ANSWERS
        self._offered = list(dict.fromkeys(name.strip() for name in classes or ()))
        self._stored: bytes | None = None
        self._state: Answers
        self._load_library()
        self._load_answers()
        self._window = self.new_window()

    def new_window(self) -> str:
        """Names one who labels. They may take back the answers that are there by now, and later only their own."""
        self._refresh()
        return f"{self._state.given}-{uuid.uuid4().hex[:12]}"

    @property
    def classes(self) -> list[str]:
        return self._state.classes

    @property
    def sector(self) -> list[Ring]:
        return self._library.about.sector.rings

    @property
    def answered(self) -> int:
        """About scenes of this library."""
        return len(self._usable())

    @property
    def has_two_classes(self) -> bool:
        """Whether the answers so far are enough to learn from."""
        return len(set(self._codes().tolist()) - {UNLABELLED}) > 1

    @property
    def last(self) -> str | None:
        """The scene whose answer `undo` would take back."""
        return next((answer.id for answer in reversed(self._state.answers) if self._scenes_of(answer)), None)

    def standing(self) -> Standing:
        self._refresh()
        library, codes = self._library, self._codes()
        ours = library.about.labels == "controller"
        theirs = np.array(library.about.classes)[library.label]
        same = library.labelled & (codes != UNLABELLED) & (theirs == np.array(self.classes)[codes])
        return {
            "current": ours and bool(same.sum() == library.labelled.sum() == (codes != UNLABELLED).sum()),
            "usable": self.answered,
            "aside": sum(answer.label is not None for answer in self._state.answers) - self.answered,
            "replaces": int(np.count_nonzero(library.labelled & ((codes == UNLABELLED) | (not ours)))),
        }

    def question(self) -> dict[str, Any] | None:
        """The scene to label next, or None when all have been asked about."""
        self._refresh()
        scenes, state = self._library.scenes, self._state
        if not state.waiting:
            asked = [scene for answer in state.answers for scene in self._scenes_of(answer)]
            state.waiting = next_batch(self._library, self.classes, self._codes(), asked)
        if not state.waiting:
            return None
        question = state.waiting[0]
        scene = self._scenes_of(question)[0]
        shown = scenes.shown(scene)
        return {
            "id": question.id,
            "time": scenes.time(scene),
            "aircraft": shown.picture.describe(),
            "outside": shown.outside,
            "facts": [fact(feature, shown) for feature in FACTS],
            "votes": question.votes,
            "answered": self.answered,
            "total": len(scenes),
        }

    def answer(self, id: str, label: str, window: str = "") -> None:
        self._settle(id, label, window or self._window)

    def skip(self, id: str, window: str = "") -> None:
        self._settle(id, None, window or self._window)

    def undo(self, last: str | None = None, window: str = "") -> str | None:
        """Take back the last answer or skip, which becomes the next question. If `last` is given, it must be that."""
        with locked(self._folder):
            self._refresh()
            if last is not None and last != (self.last or ""):
                raise PilotseatError("the answers have changed in another window, so nothing was taken back")
            if (id := self.last) is None:
                return None
            taken = next(answer for answer in reversed(self._state.answers) if answer.id == id)
            if not _has_seen(window or self._window, taken):
                raise PilotseatError("the last answer was given in another window, so nothing was taken back")
            kept = [answer for answer in self._state.answers if answer is not taken]
            self._save(kept, [Question(**taken.model_dump()), *self._state.waiting])
            return id

    def curve(self) -> list[dict[str, float]]:
        """How often the model foretold each batch of answers. It asks what it doubts, so this runs low."""
        given, points = self._usable(), []
        for start in range(0, len(given), BATCH):
            batch = given[start : start + BATCH]
            if right := [answer.foretold == answer.label for answer in batch if answer.foretold]:
                points.append({"labels": start + len(batch), "accuracy": sum(right) / len(right)})
        return points

    def apply(self, replacing: int | None = None) -> None:
        """Learn the metric from the answers, and rewrite the library with them as its labels.

        `replacing` is how many of its present labels the user has agreed to lose. None is however many.
        """
        with locked(self._folder):
            standing = self.standing()
            if not self.has_two_classes:
                raise PilotseatError("the library is unchanged: it needs answers of at least two classes")
            if replacing is not None and standing["replaces"] not in (0, replacing):
                raise PilotseatError(
                    f"the library is unchanged: {standing['usable']:,} answers would replace "
                    f"{standing['replaces']:,} of its labels, which has not been agreed to"
                )
            about = self._library.about.model_copy(update={"labels": "controller", "classes": self.classes})
            self._save(self._state.answers, self._state.waiting, learned=self.answered)
            replace_library(self._folder, make_library(about, self._library.scenes, self._codes()))

    def follow_rebuild(self, learned: int) -> None:
        """A library that took `learned` answers takes them again once it has enough of their scenes.

        `learned` is 0 where the one that was replaced had other labels, which leaves an earlier wish standing.
        """
        with locked(self._folder):
            self._refresh()
            wanted = 0 if self._library.about.labels == "file" else learned or self._state.learned
            if wanted != self._state.learned:
                self._save(self._state.answers, self._state.waiting, learned=wanted)
        if wanted and self.answered >= min(wanted, ENOUGH_ANSWERS) and self.has_two_classes:
            self.apply()

    def _usable(self) -> list[LabelGiven]:
        return [answer for answer in self._state.answers if answer.label is not None and self._scenes_of(answer)]

    def _scenes_of(self, question: Question) -> list[int]:
        if question.id not in self._found:
            self._found[question.id] = question.among(self._library.scenes)
        return self._found[question.id]

    def _codes(self) -> Integers:
        codes = np.full(len(self._library.scenes), UNLABELLED)
        for answer in self._state.answers:
            if answer.label is not None:
                codes[self._scenes_of(answer)] = self.classes.index(answer.label)
        return codes

    def _settle(self, id: str, label: str | None, window: str) -> None:
        with locked(self._folder):
            self._refresh()
            scenes, state = self._library.scenes, self._state
            if label is not None and label not in self.classes:
                raise PilotseatError(f"{label!r} is not one of the classes: {', '.join(self.classes)}")
            question = next((one for one in state.waiting if one.id == id), None)
            if not (meant := self._scenes_of(question) if question else scenes.named(id)):
                raise PilotseatError(f"the library has no scene {id!r}; it may have been built anew")
            if any(meant[0] in self._scenes_of(answer) for answer in state.answers):
                raise PilotseatError("that scene has been answered already, and the earlier answer stands")
            question = question or Question(id=id, seen=Seen.of(scenes, meant[0]))
            answer = LabelGiven(**question.model_dump(), label=label, number=state.given + 1, window=window)
            self._save([*state.answers, answer], state.waiting, given=answer.number)

    def _save(self, answers: list[LabelGiven], waiting: list[Question], **counts: int) -> None:
        state = self._state.model_copy(
            update={"answers": answers, "waiting": self._unanswered(waiting, answers), **counts}
        )
        content = state.model_dump_json().encode()
        write_over(self._path, content)
        self._state, self._stored = state, content

    def _unanswered(self, waiting: list[Question], answers: list[LabelGiven]) -> list[Question]:
        done = {scene for answer in answers for scene in self._scenes_of(answer)}
        return [one for one in waiting if (scenes := self._scenes_of(one)) and done.isdisjoint(scenes)]

    def _refresh(self) -> None:
        if stamp(self._folder / FILE_NAME) != self._stamp:
            self._load_library()
        if not self._loaded or self._read() != self._stored:
            self._load_answers()

    def _load_library(self) -> None:
        path = self._folder / FILE_NAME
        self._stamp = stamp(path) if path.exists() else None
        self._library = Library.load(self._folder)
        self._loaded = False

    def _load_answers(self) -> None:
        stored, library = self._read(), self._library
        state = read_answers(self._path, stored, library.scenes) if stored else Answers(classes=library.about.classes)
        state.classes = self._offered or state.classes
        check_classes(state.classes)
        if used := {answer.label for answer in state.answers if answer.label} - set(state.classes):
            raise PilotseatError(
                f"{self._path} already has answers of the classes {', '.join(sorted(used))}: keep them"
            )
        self._found: dict[str, list[int]] = {}
        state.waiting = self._unanswered(state.waiting, state.answers)
        self._state, self._stored, self._loaded = state, stored, True

    def _read(self) -> bytes | None:
        return self._path.read_bytes() if self._path.exists() else None
