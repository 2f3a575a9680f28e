"""What the debrief can find, and whether the trainee answers for it."""

from collections import Counter
from collections.abc import Collection, Iterable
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
Excuse = Literal[
    "other_controller", "emergency", "handed_over_so", "instructed", "crews_choice", "instructors_own", "waived"
]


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
    key: str = ""  # tells it from the others of its second


def give_keys(findings: Iterable[Finding]) -> None:
    """Stored notes hold them. A missed hand-off keeps its key when it becomes a late one."""
    alike: Counter[tuple[int, str]] = Counter()
    for each in findings:
        name = " ".join([each.kind.replace("missed_handoff", "late_handoff"), *each.callsigns])
        alike[int(each.at_s), name] += 1
        each.key = f"{name} {alike[int(each.at_s), name]}"
