"""Puts together what the voice process needs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from agent.phraseology.callsigns import Airlines
from agent.readback.listener import Listener
from agent.settings import Settings
from agent.voice.examiner import Examiner
from agent.voice.hints import hints_of
from agent.voice.requests import load_recogniser
from bridge.voice.service import Equipment
from bridge.voice.settings import Device
from bridge.voice.synthesiser import Synthesiser, Voice


def equipment(settings: Settings, name: str, voices: Sequence[Path], device: Device, keep_audio: bool) -> Equipment:
    recogniser = load_recogniser(name, device)
    examiner = Examiner(recogniser, partial(Listener, settings.model, "cpu", settings.airlines))
    synthesiser = Synthesiser([Voice(str(file)) for file in voices])
    return Equipment(recogniser, synthesiser, partial(hints_of, Airlines(settings.airlines)), examiner, keep_audio)
