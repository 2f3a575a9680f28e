"""Reviews that are kept while their runs stay as they are, since a page asks again for each note and language."""

import threading
from functools import lru_cache

from agent.debrief.review import Review
from agent.debrief.rubric import Rubric
from bridge.recording import Recording, Run

KEPT = 24  # the largest class


class _Place:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.terms: object = None
        self.review: Review


@lru_cache(maxsize=KEPT)
def _place(_recording_id: str, _exercise: str, _run: int) -> _Place:
    return _Place()


def review_of(
    recording: Recording, run: Run, span_s: tuple[float, float], rubric: Rubric, frequency: str | None
) -> Review:
    """The caller's own, with the notes as they now are."""
    place, terms = _place(recording.id, run.exercise, run.number), (run, span_s, rubric, frequency)
    with place.lock:
        if place.terms != terms:
            place.review, place.terms = Review(recording, *terms), terms
        return place.review.marked_again(recording)
