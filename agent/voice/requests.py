"""Requests that name a sound file."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from agent.readback.listener import Listener
from agent.request import Request, RequestReply, parse_request, reply_to
from bridge.errors import PilotseatError
from bridge.voice import require_installed
from bridge.voice.settings import Device

if TYPE_CHECKING:
    from bridge.voice.recogniser import Recogniser
    from bridge.voice.sound import Sound


class SpokenReply(RequestReply):
    heard: str
    confidence: float


def load_recogniser(name: str, device: Device = "auto") -> "Recogniser":
    require_installed()

    from agent.voice.phrasebooks import phrasebooks
    from bridge.voice.recogniser import Recogniser
    from bridge.voice.whisper import Whisper

    return Recogniser(Whisper(name, device), phrasebooks())


def reply_to_sound(sound: "Sound", request: Request, recogniser: "Recogniser", listener: Listener) -> SpokenReply:
    from agent.voice.hints import hints_of

    hinting = partial(hints_of, listener.airlines, request.traffic or (), None)
    heard = recogniser.recognise(sound, hinting, request.language)
    said = parse_request({**heard.instruction(), "traffic": request.traffic})
    reply = reply_to(said, listener) if heard.text else RequestReply(kind="silence")
    return SpokenReply(**dict(reply), heard=heard.text, confidence=heard.confidence)


class SpokenRequests:
    """The recogniser is loaded for the first of them, so that text needs neither it nor the `voice` extra."""

    def __init__(self, listener: Listener, recogniser: str, device: Device) -> None:
        self._listener, self._name, self._device = listener, recogniser, device

    def reply_to(self, request: Request) -> SpokenReply:
        require_installed()

        from bridge.voice.sound import read_sound

        sound = read_sound(Path(str(request.audio)))
        if isinstance(self._recogniser, PilotseatError):
            raise self._recogniser
        return reply_to_sound(sound, request, self._recogniser, self._listener)

    @cached_property
    def _recogniser(self) -> "Recogniser | PilotseatError":
        try:
            return load_recogniser(self._name, self._device)
        except PilotseatError as error:  # so that each line does not wait for the hub again
            return error
