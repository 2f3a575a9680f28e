"""What the daemon does with each message."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from agent.daemon.inbox import Inbox, Waiting
from agent.daemon.monitoring import Metrics
from agent.daemon.outbox import Outbox
from agent.daemon.ports import Ports
from agent.daemon.seats import Seats
from agent.daemon.tag_queue import TagQueue
from agent.logs import log
from agent.readback.heard import Heard, Transmission
from agent.readback.listener import Listener
from agent.seat import HEARD, Seat
from bridge import messages
from bridge.errors import PilotseatError
from bridge.messages import MAX_MESSAGE_BYTES, TOPICS, Instruction, Message, RefusedError, Resend, Reset
from bridge.recording.writer import Recorder

RESEND_PAGE = 100
IN_TOPICS = [name for name, topic in TOPICS.items() if topic.way == "in"]


class Unheard(NamedTuple):
    """A new instruction, ready for the network."""

    waiting: Waiting
    seat: Seat
    instruction: Instruction
    transmission: Transmission


class Dispatcher:
    """No message, however bad, raises from here: each gets its reply or an `error`."""

    def __init__(
        self,
        seats: Seats,
        inbox: Inbox,
        outbox: Outbox,
        ports: Ports,
        recorder: Recorder,
        metrics: Metrics,
        tags: TagQueue,
    ) -> None:
        self._seats, self._inbox, self._outbox, self._tags = seats, inbox, outbox, tags
        self._ports, self._recorder, self._metrics = ports, recorder, metrics

    def admit(self, frames: Sequence[bytes]) -> None:
        """Queue a message, after only those checks that cost the same for any size."""
        topic = frames[0][:40].decode(errors="replace")
        if topic in TOPICS and topic not in IN_TOPICS:
            return  # our own output, come back through a broker; an error for it would come back for ever
        message = Waiting(*messages.peek(frames[-1]), topic, frames[-1], time.perf_counter())
        try:
            messages.check_frames(frames)
            if topic not in IN_TOPICS:
                raise RefusedError("unknown_topic", f"unknown topic {topic!r}; the daemon takes {', '.join(IN_TOPICS)}")
            if (size := len(message.body)) > MAX_MESSAGE_BYTES:
                raise RefusedError("too_large", f"a message has at most {MAX_MESSAGE_BYTES} bytes, not {size}")
            if superseded := self._inbox.put(message, message.exercise in self._seats.live):
                self._refuse(superseded, RefusedError("queue_full", "the queue is full; a newer picture replaced one"))
        except RefusedError as error:
            self._refuse(message, error)

    def handle(self, waiting: Waiting) -> Unheard | None:
        """Deal with a message, unless it is a new instruction, which is given back to be heard with others."""
        started = time.perf_counter()
        try:
            message = messages.validate(waiting.topic, messages.unpack(waiting.body))
            if message.exercise != waiting.exercise:
                raise RefusedError("bad_message", "the message names its exercise twice")
            self._metrics.received.labels(waiting.topic).inc()
            if isinstance(message, Resend):
                self._resend(waiting, message)
                return None
            seat = self._seats.open(message.exercise)
            if not isinstance(message, Instruction):
                self._apply(seat, waiting, message)
            elif not self._repeat(seat, waiting, message):
                return Unheard(waiting, seat, message, seat.transmission(message))
            self._seats.worked(seat.name, time.perf_counter() - started)
        except Exception as error:
            self._refuse(waiting, error)
        return None

    def answer(self, listener: Listener, batch: Sequence[Unheard]) -> None:
        """Hear instructions of different exercises together, and reply to each."""
        try:
            hearings = listener.hear([unheard.transmission for unheard in batch])
        except Exception as error:
            if len(batch) == 1:
                self._refuse(batch[0].waiting, error)
            else:
                for unheard in batch:
                    self.answer(listener, [unheard])
        else:
            for unheard, heard in zip(batch, hearings, strict=True):
                self._reply(unheard, heard)

    def _reply(self, unheard: Unheard, heard: Heard) -> None:
        waiting, seat, instruction, _ = unheard
        started = time.perf_counter()
        try:
            understood = messages.pack(HEARD.dump_python(heard, exclude_defaults=True))
            answered = seat.answer(instruction, heard, time.time())
            self._outbox.record(seat, "instruction", waiting.body)
            self._outbox.record(seat, "heard", understood)
            self._outbox.add(seat, answered.outputs)
        except Exception as error:
            self._refuse(waiting, error)
            return
        reply, now = answered.reply, time.perf_counter()
        self._seats.worked(seat.name, now - started)
        self._metrics.replies.labels(reply["kind"]).inc()
        self._metrics.latency.observe(now - waiting.arrived)
        log.debug("reply", exercise=seat.name, seq=reply["seq"], instruction=instruction.text, text=reply["text"])

    def _apply(self, seat: Seat, waiting: Waiting, message: Message) -> None:
        try:
            outputs, tagging = seat.apply(message)
        except PilotseatError as error:
            raise RefusedError("bad_field", str(error)) from None
        self._outbox.record(seat, waiting.topic, waiting.body)
        if self._ports.echo_wanted and (echo := f"echo.{waiting.topic}") in TOPICS:
            self._outbox.again(echo, waiting.body)
        self._outbox.add(seat, outputs)
        if isinstance(message, Reset):
            self._tags.drop(seat.name)
        elif tagging:
            self._tags.add(seat.name, tagging)

    def _repeat(self, seat: Seat, waiting: Waiting, instruction: Instruction) -> bool:
        known = self._recorder.reply_to(seat.name, instruction.id)
        if known is None or known[0] <= seat.forgotten_seq:
            return False
        if messages.unpack(known[1])["instruction"] != instruction.text:
            raise RefusedError("id_reused", f"the id {instruction.id!r} was already used for another text")
        self._outbox.record(seat, "repeat", waiting.body)
        self._outbox.again("reply", known[1])
        return True

    def _resend(self, waiting: Waiting, resend: Resend) -> None:
        """Publish a page, and queue the rest behind the exercise's other messages."""
        name, seat, latest = resend.exercise, self._seats.live.get(resend.exercise), self._seats.seq_of(resend.exercise)
        if not waiting.continued:
            self._outbox.record(seat, "resend", waiting.body)
        first, last = max(resend.from_seq, 1), latest if resend.to_seq is None else min(resend.to_seq, latest)
        end = min(last, first + RESEND_PAGE - 1)
        for seq, topic, body in [*self._recorder.said(name, first, end), (end + 1, "", b"")]:
            if seq > first:
                lost = f"replies {first} to {seq - 1} were lost while the disk was full"
                self._outbox.error(seat, {"exercise": name, "code": "gone", "message": lost, "next_seq": seq})
            if topic:
                self._outbox.again(topic, body)
            first = seq + 1
        if end < last:
            rest = messages.pack({"exercise": name, "from_seq": end + 1, "to_seq": last})
            self._inbox.put(waiting._replace(body=rest, continued=True), live=True)

    def _refuse(self, waiting: Waiting, error: Exception) -> None:
        self._outbox.refuse(self._seats.live.get(waiting.exercise), waiting, error)
