"""Messages that wait, in a queue for each exercise, so that a flood in one holds up no other."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from agent.settings import Limits
from bridge.messages import MAX_MESSAGE_BYTES, RefusedError

QUEUE_BYTES = 4 * MAX_MESSAGE_BYTES
ALL_QUEUES_BYTES = 32 * MAX_MESSAGE_BYTES


class Waiting(NamedTuple):
    exercise: str
    id: str | None
    topic: str
    body: bytes
    arrived: float  # by `time.perf_counter`
    continued: bool = False  # the rest of a long `resend`
    connection: int = -1  # of a picture


@dataclass
class _Queue:
    messages: deque[Waiting] = field(default_factory=deque)
    size: int = 0
    instructions: int = 0


class Inbox:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._queues: dict[str, _Queue] = {}  # whoever was served longest ago comes first
        self._size = 0
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def put(self, message: Waiting, live: bool) -> Waiting | None:
        """Queue a message. In a full queue a picture takes the place of the one before it, which is given back."""
        queue, superseded = self._queues.get(message.exercise), None
        if queue is None:
            if not live and len(self._queues) >= 2 * self._limits.exercises:
                raise RefusedError("too_many_exercises", f"at most {self._limits.exercises} exercises run at once")
            queue = self._queues[message.exercise] = _Queue()
        elif len(queue.messages) >= self._limits.queue or queue.size > QUEUE_BYTES or self._size > ALL_QUEUES_BYTES:
            if not message.topic == queue.messages[-1].topic == "traffic":
                raise RefusedError(
                    "queue_full",
                    f"this exercise's queue is full (at most {self._limits.queue} messages, {QUEUE_BYTES >> 20} MB); "
                    "wait for each reply before sending more",
                )
            superseded = queue.messages.pop()
            self._tally(queue, superseded, -1)
        queue.messages.append(message)
        self._tally(queue, message, 1)
        return superseded

    def exercises(self, *, with_instruction: bool) -> list[str]:
        """In the order that they should be served."""
        return [name for name, queue in self._queues.items() if bool(queue.instructions) == with_instruction]

    def take(self, exercise: str) -> Waiting:
        queue = self._queues.pop(exercise)
        message = queue.messages.popleft()
        self._tally(queue, message, -1)
        if queue.messages:
            self._queues[exercise] = queue
        return message

    def holds(self, exercise: str) -> bool:
        return exercise in self._queues

    def _tally(self, queue: _Queue, message: Waiting, sign: int) -> None:
        queue.size += sign * len(message.body)
        queue.instructions += sign * (message.topic == "instruction")
        self._size += sign * len(message.body)
        self._count += sign
