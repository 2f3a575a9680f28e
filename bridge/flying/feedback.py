"""The cockpits' events as reports to the pilot, delivered in order and repeated until they are acknowledged."""

import uuid
from collections import deque
from collections.abc import Iterable

from bridge.client import Client
from bridge.flying import events
from bridge.flying.in_force import AXES
from bridge.messages import Ack, Error, Fields
from bridge.messages.controls import CockpitReport

MAX_WAITING = 10_000  # while the daemon is away; the oldest give way
MAX_AT_ONCE = 500


def report(event: events.Event, seq: int | None) -> CockpitReport | None:
    """None for what is only the instructor's business."""
    fields = _fields(event)
    return CockpitReport(callsign=event.callsign[:20], seq=seq, **fields) if fields else None


def _fields(event: events.Event) -> Fields | None:
    match event:
        case events.Cleared(_, commands, channels):
            return {"event": "cleared", "commands": commands, "channels": channels}
        # A crew taxies and follows traffic, although the simulator shows nothing of it.
        case events.Refused(_, command, reason) if command.traits.flown == "yes" and reason != "not_in_simulator":
            return {"event": "refused", "commands": [command], "reason": reason}
        case events.Completed(_, command):
            return {"event": "complete", "commands": [command]}
        case events.Strayed(_, axis):
            return {"event": "taken_over", "channels": AXES[axis]}
        case events.WentAround(_, reason):
            return {"event": "went_around", "reason": reason}
        case events.WillNotIntercept():
            return {"event": "will_not_intercept"}
        case events.TooFastOnFinal():
            return {"event": "too_fast"}
        case events.WillNotMeet(_, _, fix):
            return {"event": "will_not_meet", "fix": fix}
        case events.StoppedShort():
            return {"event": "stopped_short"}
    return None


class Feedback:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._waiting: deque[CockpitReport] = deque(maxlen=MAX_WAITING)
        self._sent: Fields = {}  # the control that is not yet acknowledged

    def send(self, reports: Iterable[CockpitReport]) -> None:
        self._waiting.extend(reports)
        if self._waiting and not self._sent:
            batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), MAX_AT_ONCE))]
            self._sent = {"id": str(uuid.uuid4()), "cockpit": batch}
            self._client.order(**self._sent)

    def settle(self, outcome: Ack | Error) -> None:
        if self._sent and outcome.id == self._sent["id"]:
            if isinstance(outcome, Error) and outcome.code in ("timeout", "queue_full"):
                self._client.order(**self._sent)
            else:
                self._sent = {}
                self.send(())

    def forget(self) -> None:
        """The run that they were about is over."""
        self._waiting.clear()
        self._sent = {}
