"""What the pilot gives back to whoever drives it."""

from dataclasses import dataclass, field
from typing import Any

from bridge.replies import Reply

Note = dict[str, Any]


def note(event: str, time: float | None, message: str, **fields: Any) -> Note:
    """Something that the instructor is told and the trainee is not."""
    return {"event": event, "time": time, "message": message, **fields}


@dataclass(frozen=True)
class Call:
    """The pilot speaks first."""

    reply: Reply
    frequency: str | None


@dataclass(kw_only=True)
class Outcome:
    calls: list[Call] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    status: dict[str, Any] = field(default_factory=dict)  # the keys that changed


@dataclass(kw_only=True)
class Answer(Outcome):
    reply: Reply
    delay_s: float = 0.0
    frequency: str | None = None
