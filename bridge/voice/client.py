"""The Python client of the voice process."""

import uuid
from collections.abc import Iterator
from typing import Any, Self

import zmq

from bridge import messages
from bridge.errors import PilotseatError
from bridge.messages import RefusedError
from bridge.voice.messages import Answer, frames_of
from bridge.voice.settings import ENDPOINT
from bridge.wire.sockets import Socket, attach, is_local, new_socket


class VoiceClient:
    def __init__(self, endpoint: str = ENDPOINT) -> None:
        self._endpoint, self._context = endpoint, zmq.Context()
        try:
            self._socket: Socket = new_socket(self._context, zmq.DEALER, local_only(endpoint), keys=None)
            self._socket.immediate = True  # or speech would wait for an absent process, and be flown minutes late
            attach(self._socket, endpoint, bind=False)
        except PilotseatError:
            self._context.destroy()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._context.destroy()

    def connected(self, wait_s: float = 0) -> bool:
        return bool(self._socket.poll(int(wait_s * 1000), zmq.POLLOUT))

    def send(self, topic: str, sound: bytes = b"", /, **fields: Any) -> None:
        if not self.connected():
            raise RefusedError("no_voice", f"nothing listens at {self._endpoint}; start `pilotseat voice`")
        self._socket.send_multipart(frames_of(topic, fields, sound), zmq.NOBLOCK)

    def receive(self, timeout_s: float = 0) -> Answer | None:
        if not self._socket.poll(int(timeout_s * 1000)):
            return None
        frames = self._socket.recv_multipart()
        return Answer(*messages.decode(frames[:2]), b"".join(frames[2:]))

    def ask(self, topic: str, sound: bytes = b"", *, timeout_s: float = 60, **fields: Any) -> Iterator[Answer]:
        """Each answer as it comes. An `error` is raised."""
        self.connected(timeout_s)
        self.send(topic, sound, id=(id := str(uuid.uuid4())), **fields)
        return self._answers(id, timeout_s)

    def _answers(self, id: str, timeout_s: float) -> Iterator[Answer]:
        while answer := self.receive(timeout_s):
            if answer.fields.get("id") == id:
                if answer.topic == "error":
                    raise RefusedError(answer.fields["code"], answer.fields["message"])
                yield answer
                if answer.fields.get("last"):
                    return
        raise RefusedError("timeout", f"the voice process did not answer within {timeout_s:g} s")


def local_only(endpoint: str) -> str:
    if not is_local(endpoint):
        raise PilotseatError(f"{endpoint} is not a loopback address, and speech is served to this machine only")
    return endpoint
