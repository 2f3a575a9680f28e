"""What the debrief can find, and whether the trainee answers for it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from bridge.aviation.geometry import Position

# fmt: off
Kind = Literal[
    "loss_of_separation", "runway_conflict", "wake_spacing", "below_minimum", "restricted_area", "wrong_way_level",
    "go_around", "bad_clearance", "late_handoff", "missed_handoff", "wrong_frequency", "unanswered_call",
    "unanswered_request", "unanswered_query", "off_frequency", "missed_error", "non_standard", "slow_to_emergency",
]
# fmt: on
Excuse = Literal["other_controller", "emergency", "handed_over_so", "instructed", "crews_choice", "waived"]


@dataclass
class Finding:
    kind: Kind
    at_s: float
    callsigns: tuple[str, ...]
    form: str = ""  # which of its kind's sentences tells of it
    facts: dict[str, Any] = field(default_factory=dict)  # for that sentence. Names end in their unit: _nm, _ft, _s
    frequencies: Collection[str | None] = (None,)  # whose controllers had a hand in it; None is anybody's
    position: Position | None = None
    excuse: Excuse | None = None  # with one, it is shown and not counted
