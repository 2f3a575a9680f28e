"""A recording as steps: each message that the pilot took in, with all that followed from it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from agent.readback.heard import Heard
from bridge.messages import Fields
from bridge.recording import Event

EFFECTS = frozenset({"heard", "reply", "call", "instructor", "status", "ack"})
_HEARD = TypeAdapter(Heard)  # not the seat's, which would load the network for a debrief


@dataclass
class Step:
    cause: Event
    effects: list[Event] = field(default_factory=list)

    def recorded(self, *topics: str) -> list[Fields]:
        return [event.fields for event in self.effects if event.topic in topics]

    @property
    def heard(self) -> Heard:
        """Of an instruction: how it was understood at the time."""
        return _HEARD.validate_python(self.recorded("heard")[0])


def steps(events: Iterable[Event]) -> Iterator[Step]:
    """The daemon records a message's effects straight after it, so a break in the numbers is a gap."""
    step = None
    for event in events:
        if event.topic not in EFFECTS:
            if step:
                yield step
            step = Step(event)
        elif step and event.n == step.cause.n + len(step.effects) + 1:
            step.effects.append(event)
    if step:
        yield step
