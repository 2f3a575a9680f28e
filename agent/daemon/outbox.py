"""What the daemon is about to publish. Nothing leaves before the recording has it, unless the disk is full."""

import time
from collections.abc import Iterable

from agent.daemon.inbox import Waiting
from agent.daemon.monitoring import Metrics
from agent.daemon.ports import Ports
from agent.logs import QUIET_S, Throttle, log
from agent.seat import SAID, Output, Seat
from bridge import messages
from bridge.messages import Fields, RefusedError
from bridge.recording.writer import Recorder

REFUSED_BYTES = 256  # how much of a refused message is recorded


class Outbox:
    def __init__(self, ports: Ports, recorder: Recorder, metrics: Metrics, throttle: Throttle) -> None:
        self._ports, self._recorder, self._metrics = ports, recorder, metrics
        self._waiting: list[tuple[str, bytes]] = []
        self._throttle = throttle
        self._was_stored = True
        self._remind_at = 0.0

    def record(self, seat: Seat | None, topic: str, body: bytes) -> None:
        """Add an event to the seat's exercise, or to the daemon's own."""
        self._recorder.add(seat.name if seat else "", seat.elapsed_s if seat else 0.0, topic, body)

    def add(self, seat: Seat, outputs: Iterable[Output]) -> None:
        for topic, fields in outputs:
            body = messages.pack({"exercise": seat.name, **fields})
            seq, id = (fields["seq"], fields.get("id")) if topic in SAID else (None, None)
            self._recorder.add(seat.name, seat.elapsed_s, topic, body, seq, id)
            self._waiting.append((topic, body))

    def again(self, topic: str, body: bytes) -> None:
        """Publish what the recording already has."""
        self._waiting.append((topic, body))

    def error(self, seat: Seat | None, fields: Fields) -> None:
        body = messages.pack(fields)
        self.record(seat, "error", body)
        self._waiting.append(("error", body))
        self._metrics.errors.labels(fields["code"]).inc()

    def refuse(self, seat: Seat | None, message: Waiting, error: Exception) -> None:
        """Answer a message with an error. One that is not a refusal is a fault of ours, and is logged in full."""
        if isinstance(error, RefusedError):
            code, text = error.code, str(error)[:1000]
            self._throttle.warn(code, "message refused", exercise=message.exercise, code=code, message=text)
        else:
            code, text = "internal", f"the daemon failed on this message ({type(error).__name__}); its log says more"
            self._throttle.warn(type(error).__name__, "failed", exercise=message.exercise, exc_info=error)
        self.pass_over(seat, message)
        known = {"id": message.id} if message.id else {}
        self.error(seat, {"exercise": message.exercise, **known, "code": code, "message": text})

    def pass_over(self, seat: Seat | None, message: Waiting) -> None:
        start = message.body[:REFUSED_BYTES].hex()
        self.record(seat, "refused", messages.pack({"topic": message.topic, "bytes": len(message.body), "hex": start}))

    def complain(self, seat: Seat, code: str, text: str) -> None:
        """About a message that was taken in all the same."""
        self._throttle.warn(code, "faulty message", exercise=seat.name, code=code, message=text)
        self.error(seat, {"exercise": seat.name, "code": code, "message": text})

    def flush(self) -> None:
        stored = self._recorder.commit()
        for topic, body in self._waiting:
            if not stored and topic in SAID:
                body = messages.pack({**messages.unpack(body), "stored": False})
            self._ports.publish(topic, body)
        self._waiting.clear()
        if not stored and (self._was_stored or time.monotonic() >= self._remind_at):
            self._remind_at = time.monotonic() + QUIET_S
            log.error("nothing is being stored", cause=self._recorder.fault, waiting=self._recorder.unstored())
        elif stored and not self._was_stored:
            log.info("recording again")
        self._was_stored = stored
