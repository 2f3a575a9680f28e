"""Scene tags in the making, which the daemon works on between messages."""

from agent.scenes import Tagging
from bridge.messages.scenes import SceneTag


class TagQueue:
    """Each exercise has at most two: the one begun and the newest. Exercises take turns, a whole tag each."""

    def __init__(self) -> None:
        self._waiting: dict[str, list[Tagging]] = {}

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, exercise: str, tagging: Tagging) -> None:
        self._waiting.setdefault(exercise, [])[1:] = [tagging]

    def drop(self, exercise: str) -> None:
        self._waiting.pop(exercise, None)

    def step(self) -> tuple[str, SceneTag] | None:
        """Work for about a millisecond. Gives a tag, with its exercise, once it is ready. One that fails is dropped."""
        exercise, taggings = next(iter(self._waiting.items()))
        try:
            tag = taggings[0].step()
        except Exception:
            self._next(exercise)
            raise
        if tag is None:
            return None
        self._next(exercise)
        return exercise, tag

    def _next(self, exercise: str) -> None:
        if rest := self._waiting.pop(exercise)[1:]:
            self._waiting[exercise] = rest
