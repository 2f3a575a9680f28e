"""Puts together what the voice process needs."""

from collections.abc import Sequence
from pathlib import Path

from agent.readback.listener import Listener
from agent.settings import Settings
from agent.voice.examiner import Examiner
from agent.voice.requests import load_transcriber
from bridge.voice.service import Equipment
from bridge.voice.settings import Device
from bridge.voice.synthesiser import Synthesiser, Voice


def equipment(settings: Settings, name: str, voices: Sequence[Path], device: Device, keep_audio: bool) -> Equipment:
    transcriber = load_transcriber(name, device, Listener(settings.model, "cpu", settings.airlines))
    synthesiser = Synthesiser([Voice(str(file)) for file in voices])
    return Equipment(transcriber, synthesiser, Examiner(transcriber), keep_audio)
