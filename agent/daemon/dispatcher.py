"""What the daemon does with each message."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from agent.alternatives import hear
from agent.daemon.inbox import Inbox, Waiting
from agent.daemon.monitoring import Metrics
from agent.daemon.outbox import Outbox
from agent.daemon.ports import Ports
from agent.daemon.seats import Seats
from agent.daemon.simulators import Simulators
from agent.daemon.tag_queue import TagQueue
from agent.logs import Throttle, log
from agent.readback.heard import Heard, Transmission
from agent.readback.listener import Listener
from agent.seat import HEARD, Seat
from bridge import messages
from bridge.errors import PilotseatError
from bridge.messages import MAX_MESSAGE_BYTES, TOPICS, Instruction, Message, RefusedError, Resend, Reset, Traffic
from bridge.messages.pictures import mend_picture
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
        throttle: Throttle,
    ) -> None:
        self._seats, self._inbox, self._outbox, self._tags = seats, inbox, outbox, tags
        self._ports, self._recorder, self._metrics = ports, recorder, metrics
        self._throttle, self._debug = throttle, log.debug  # which is built anew each time that it is looked up
        self.simulators = Simulators(ports.senders.now)

    def admit(self, frames: Sequence[bytes], connection: int, *, stale: bool = False) -> None:
        """Queue a message, after only those checks that cost the same for any size.

        A `stale` instruction may have been given up by its sender, who repeats it if not.
        """
        topic = frames[0][:40].decode(errors="replace")
        if topic in TOPICS and topic not in IN_TOPICS:
            return  # our own output, come back through a broker; an error for it would come back for ever
        message = Waiting(*messages.peek(frames[-1]), topic, frames[-1], time.perf_counter(), connection=connection)
        if stale and topic == "instruction":
            self._throttle.warn("stale", "an instruction was passed over, after the daemon was held up", id=message.id)
            self._outbox.pass_over(self._seats.live.get(message.exercise), message)
            return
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
            waiting, message, left_out = _checked(waiting)
            if message.exercise != waiting.exercise:
                raise RefusedError("bad_message", "the message names its exercise twice")
            self._metrics.received(waiting.topic).inc()
            if isinstance(message, Resend):
                self._resend(waiting, message)
                return None
            seat = self._seats.open(message.exercise)
            if isinstance(message, Traffic):
                self._see(seat, waiting, message, left_out)
            elif not isinstance(message, Instruction):
                self._apply(seat, waiting, message)
                if isinstance(message, Reset):
                    self.simulators.forget(seat.name)
            elif not self._repeat(seat, waiting, message):
                return Unheard(waiting, seat, message, seat.transmission(message))
            self._seats.worked(seat.name, time.perf_counter() - started)
        except Exception as error:
            self._refuse(waiting, error)
        return None

    def answer(self, listener: Listener, batch: Sequence[Unheard]) -> None:
        """Hear instructions of different exercises together, and reply to each."""
        try:
            hearings = hear(listener, [(unheard.transmission, unheard.instruction) for unheard in batch])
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
        self._metrics.replies(reply["kind"]).inc()
        self._metrics.latency.observe(now - waiting.arrived)
        self._debug("reply", exercise=seat.name, seq=reply["seq"], instruction=instruction.text, text=reply["text"])

    def _see(self, seat: Seat, waiting: Waiting, picture: Traffic, left_out: str) -> None:
        shared = self.simulators.admit(picture, waiting.connection, waiting.arrived)
        if seat.clock_went_back(picture):
            self._begin_again(seat, waiting)
        self._apply(seat, waiting, picture)
        if left_out:
            self._outbox.complain(seat, "bad_aircraft", f"the picture was taken without {left_out}")
        if shared:
            self._outbox.complain(seat, "duplicate_callsign", f"several aircraft have the callsign {shared}")

    def _begin_again(self, seat: Seat, cause: Waiting) -> None:
        """The `reset` that the simulator did not send."""
        self._throttle.warn("new run", "the simulator's clock went back, so a new run begins", exercise=seat.name)
        body = messages.pack({"exercise": seat.name, "cause": "clock"})
        self._apply(seat, cause._replace(topic="reset", body=body), Reset(exercise=seat.name))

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
        seq, body = self._recorder.reply_to(seat.name, instruction.id) or (0, b"")
        known = messages.unpack(body) if seq > seat.forgotten_seq else None
        if seat.clock_went_back(instruction, known):
            self._begin_again(seat, waiting)
            return False
        if known is None:
            return False
        if known["instruction"] != instruction.text:
            raise RefusedError("id_reused", f"the id {instruction.id!r} was already used for another text")
        self._outbox.record(seat, "repeat", waiting.body)
        self._outbox.again("reply", body)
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
                lost = f"replies {first} to {seq - 1} are in an earlier file, or were lost while the disk was full"
                self._outbox.error(seat, {"exercise": name, "code": "gone", "message": lost, "next_seq": seq})
            if topic:
                self._outbox.again(topic, body)
            first = seq + 1
        if end < last:
            rest = messages.pack({"exercise": name, "from_seq": end + 1, "to_seq": last})
            self._inbox.put(waiting._replace(body=rest, continued=True), live=True)

    def _refuse(self, waiting: Waiting, error: Exception) -> None:
        self._outbox.refuse(self._seats.live.get(waiting.exercise), waiting, error)


def _checked(waiting: Waiting) -> tuple[Waiting, Message, str]:
    """The message, and what had to be left out of a picture, which is then recorded and echoed without it."""
    fields = messages.unpack(waiting.body)
    try:
        return waiting, messages.validate(waiting.topic, fields), ""
    except RefusedError:
        if waiting.topic != "traffic" or not (left_out := mend_picture(fields)):
            raise
    picture = messages.validate(waiting.topic, fields)
    return waiting._replace(body=messages.pack(fields)), picture, left_out
