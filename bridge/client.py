"""The Python client. It waits for the daemon, repeats what was lost, and delivers each reply once, in order."""

import logging
import math
import time
import uuid
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import zmq

from bridge import messages
from bridge.errors import PilotseatError
from bridge.messages import DEFAULT_EXERCISE, Ack, Call, Error, Heartbeat, Message, RefusedError, Response
from bridge.traffic import Aircraft
from bridge.wire.keys import Keys
from bridge.wire.ordering import Ordering
from bridge.wire.sockets import DEFAULT_IN, DEFAULT_OUT, Socket, open_socket, waiting

REPEAT_S = 0.25
GIVE_UP_S = 5.0
SILENT_S = 3.0  # with no heartbeat for this long, the daemon is taken to be gone
INBOX = 1000


@dataclass
class _Unanswered:
    id: str
    frames: list[bytes]
    given_up_at: float
    due: float = 0.0


class Client:
    """One exercise's end of the wire. It has no thread: it works while one of its methods waits."""

    def __init__(
        self,
        inbound: str = DEFAULT_IN,
        outbound: str = DEFAULT_OUT,
        exercise: str = DEFAULT_EXERCISE,
        *,
        topics: Collection[str] = (),
        from_seq: int | None = None,
        keys: Path | None = None,
        bind: bool = False,
    ) -> None:
        """`inbound` and `outbound` are the daemon's `--in` and `--out`.

        `receive` gives replies and calls from `from_seq` on (by default, from now), errors, and the other `topics`.
        """
        self.exercise = exercise
        self.heartbeat: Heartbeat | None = None
        self._heard_at = -math.inf
        self._where = outbound
        self._topics = {"error", *topics}
        self._ordering = Ordering(exercise, from_seq)
        self._asked: tuple[int, float] = (0, 0.0)  # the last `resend`: up to which seq, and when to repeat it
        self._inbox: deque[Message] = deque(maxlen=INBOX)
        self._unanswered: deque[_Unanswered] = deque()
        self._outcome: Response | Ack | Error | None = None
        self._subscribed = False
        self._met = False  # the daemon has been ready once
        curve = Keys.of_client(keys) if keys else None
        self._context = zmq.Context()
        try:
            # XPUB shows the daemon's subscription, which proves that what is sent will arrive.
            self._out: Socket = open_socket(self._context, zmq.XPUB, inbound, bind=bind, keys=curve)
            self._in: Socket = open_socket(self._context, zmq.SUB, outbound, bind=bind, keys=curve)
        except PilotseatError:
            self._context.destroy()
            raise
        for topic in sorted({"reply", "call", "ack", *self._topics} - {"heartbeat"}):
            self._in.subscribe(topic)
        self._in.subscribe("heartbeat")  # last, so that a heartbeat proves the other subscriptions
        self._poller = zmq.Poller()
        self._poller.register(self._in, zmq.POLLIN)
        self._poller.register(self._out, zmq.POLLIN)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        self.close(finish=raised is None)

    def close(self, *, finish: bool = True) -> None:
        """First finishes sending what is queued, unless the daemon has gone."""
        if finish and self._unanswered:
            self._work_until(lambda: not self._unanswered or (self._met and not self.ready), None)
            if self._unanswered or (isinstance(self._outcome, Error) and self._outcome.code == "timeout"):
                logging.getLogger(__name__).warning("closed before the daemon at %s answered", self._where)
        self._unanswered.clear()
        self._out.close(linger=500 if self._subscribed else 0)
        self._in.close()
        self._context.term()

    @property
    def ready(self) -> bool:
        """Whether the daemon hears this client and said lately that it answers."""
        fresh = time.monotonic() - self._heard_at < SILENT_S
        return self._subscribed and self.heartbeat is not None and self.heartbeat.ready and fresh

    def wait_ready(self, timeout_s: float = 30.0) -> Heartbeat:
        self._work_until(lambda: self.ready, timeout_s)
        if not self.ready or self.heartbeat is None:
            raise RefusedError(
                "timeout",
                f"no daemon was ready at {self._where} within {timeout_s:g} s; "
                "start `pilotseat run`, or check the endpoints and keys",
            )
        return self.heartbeat

    def send(self, topic: str, **fields: Any) -> None:
        """Send a message once. It is lost if the daemon is not there."""
        self._out.send_multipart(messages.encode(topic, **{"exercise": self.exercise, **fields}))

    def traffic(self, time: float, aircraft: Iterable[Aircraft | Mapping[str, Any]], **more: Any) -> None:
        self._send_when_heard("traffic", time=time, aircraft=list(aircraft), **more)

    def control(self, *, wait: bool = False, **fields: Any) -> None:
        """Sent once; with `wait`, repeated until it has been carried out, and a refusal is raised."""
        if wait:
            self._wait_for(lambda: self.order(**fields))
        else:
            self._send_when_heard("control", **fields)

    def order(self, **fields: Any) -> str:
        """Queue a control, as `say` does an instruction. `receive` brings an error, or the `ack` if that is a topic."""
        return self._queue("control", fields)

    def reset(self) -> None:
        self._send_when_heard("reset")

    def say(self, text: str, *, frequency: str | None = None, time: float | None = None, **more: Any) -> str:
        """Queue an instruction and give its id. `receive` brings the reply or, 5 s from now at most, an error."""
        given = {name: value for name, value in (("frequency", frequency), ("time", time)) if value is not None}
        return self._queue("instruction", {"text": text, **given, **more})

    def ask(self, text: str, *, frequency: str | None = None, time: float | None = None) -> Response:
        """Send an instruction and wait for its reply, which `receive` also gives in its turn."""
        self._wait_for(lambda: self.say(text, frequency=frequency, time=time))
        assert isinstance(self._outcome, Response)
        return self._outcome

    def receive(self, timeout_s: float | None = None) -> Message | None:
        """The next message, or None after `timeout_s`. A `Response` is a kind of `Call`: fly both."""
        self._work_until(lambda: bool(self._inbox), timeout_s)
        message = self._inbox.popleft() if self._inbox else None
        self._deliver()
        return message

    def _queue(self, topic: str, fields: dict[str, Any]) -> str:
        id = fields.get("id") or str(uuid.uuid4())
        fields = {"exercise": self.exercise, **fields, "id": id}
        messages.validate(topic, fields)
        self._unanswered.append(_Unanswered(id, messages.encode(topic, **fields), time.monotonic() + GIVE_UP_S))
        if not self.ready:  # the heartbeats since the last call have yet to be read
            self._work_until(lambda: True, 0)
        self._repeat()
        return id

    def _wait_for(self, queue: Callable[[], str]) -> None:
        if not self.ready:
            self.wait_ready()
        queue()
        self._work_until(lambda: not self._unanswered, None)
        if isinstance(self._outcome, Error):
            raise RefusedError(self._outcome.code, self._outcome.message)

    def _send_when_heard(self, topic: str, **fields: Any) -> None:
        if not self._met:
            self.wait_ready()
        self.send(topic, **fields)

    def _work_until(self, done: Callable[[], bool], timeout_s: float | None) -> None:
        deadline = time.monotonic() + (math.inf if timeout_s is None else timeout_s)
        wait_s = 0.0
        while True:
            for socket, _ in self._poller.poll(math.ceil(wait_s * 1000)):
                for frames in waiting(socket):
                    if socket is self._in:
                        self._take(frames)
                    else:
                        self._subscribed = frames[0].startswith(b"\x01")
                        if not self._subscribed:  # the next daemon has to say for itself that it is ready
                            self._heard_at = -math.inf
            self._met = self._met or self.ready
            self._repeat()
            self._fill_gap()
            wait_s = min(deadline - time.monotonic(), REPEAT_S / 4)
            if done() or wait_s <= 0:
                return

    def _take(self, frames: list[bytes]) -> None:
        if frames[0] != b"heartbeat" and messages.peek(frames[-1])[0] != self.exercise:
            return
        topic, fields = messages.decode(frames)
        if topic not in messages.TOPICS:
            return
        message = messages.validate(topic, fields)
        if isinstance(message, Heartbeat):
            self.heartbeat, self._heard_at = message, time.monotonic()
            self._ordering.beat(message)
        if isinstance(message, Response | Ack | Error):
            self._settle(message)
        if isinstance(message, Call):
            self._ordering.add(message)
        elif isinstance(message, Error) and message.next_seq is not None:
            if self._ordering.skip_to(message.next_seq):
                self._post(message)
        elif topic in self._topics:
            self._post(message)
        self._deliver()

    def _post(self, message: Message) -> None:
        """In a full inbox the oldest message gives way, but never a reply or a call."""
        if len(self._inbox) == INBOX:
            oldest = next((old for old in self._inbox if not isinstance(old, Call)), None)
            if oldest is None:
                return
            self._inbox.remove(oldest)
        self._inbox.append(message)

    def _deliver(self) -> None:
        while len(self._inbox) < INBOX and (call := self._ordering.pop()):
            self._inbox.append(call)

    def _settle(self, outcome: Response | Ack | Error) -> None:
        if self._unanswered and outcome.id == self._unanswered[0].id:
            self._unanswered.popleft()
            self._outcome = outcome

    def _repeat(self) -> None:
        now = time.monotonic()
        while self._unanswered and now > (first := self._unanswered[0]).given_up_at:
            fate = "if one still comes, it is delivered like any other" if first.due else "it was never sent"
            message = f"no reply within {GIVE_UP_S:g} s; {fate}"
            error = Error(exercise=self.exercise, id=first.id, code="timeout", message=message)
            self._settle(error)
            self._post(error)
        # Not before a heartbeat, which fixes where delivery begins and would otherwise count this reply as past.
        if self._unanswered and self.ready and now >= (first := self._unanswered[0]).due:
            first.due = now + REPEAT_S
            self._out.send_multipart(first.frames)

    def _fill_gap(self) -> None:
        gap = self._ordering.gap()
        if gap and self._subscribed and len(self._inbox) < INBOX:
            last_seq, due = self._asked
            if gap[0] > last_seq or time.monotonic() >= due:
                self._asked = (gap[1], time.monotonic() + REPEAT_S)
                self.send("resend", from_seq=gap[0], to_seq=gap[1])
