"""Requests that name a sound file."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from agent.readback.listener import Listener
from agent.request import Request, RequestReply, parse_request, reply_to
from bridge.errors import PilotseatError
from bridge.voice import require_installed
from bridge.voice.settings import Device

if TYPE_CHECKING:
    from agent.voice.transcriber import Transcriber
    from bridge.voice.sound import Sound


class SpokenReply(RequestReply):
    heard: str
    confidence: float


def load_transcriber(recogniser: str, device: Device, listener: Listener) -> "Transcriber":
    require_installed()

    from agent.voice.phrasebooks import phrasebooks
    from agent.voice.transcriber import Transcriber
    from bridge.voice.recogniser import Recogniser
    from bridge.voice.whisper import Whisper

    return Transcriber(Recogniser(Whisper(recogniser, device), phrasebooks()), listener)


def reply_to_sound(sound: "Sound", request: Request, transcriber: "Transcriber") -> SpokenReply:
    heard = transcriber.transcribe(sound, request.traffic, None, request.language)
    said = parse_request({**heard.instruction(), "traffic": request.traffic})
    reply = reply_to(said, transcriber.listener) if heard.text else RequestReply(kind="silence")
    return SpokenReply(**dict(reply), heard=heard.text, confidence=heard.confidence)


class SpokenRequests:
    """The recogniser is loaded for the first of them, so that text needs neither it nor the `voice` extra."""

    def __init__(self, listener: Listener, recogniser: str, device: Device) -> None:
        self._listener, self._name, self._device = listener, recogniser, device

    def reply_to(self, request: Request) -> SpokenReply:
        require_installed()

        from bridge.voice.sound import read_sound

        sound = read_sound(Path(str(request.audio)))
        if isinstance(self._transcriber, PilotseatError):
            raise self._transcriber
        return reply_to_sound(sound, request, self._transcriber)

    @cached_property
    def _transcriber(self) -> "Transcriber | PilotseatError":
        try:
            return load_transcriber(self._name, self._device, self._listener)
        except PilotseatError as error:  # so that each line does not wait for the hub again
            return error
