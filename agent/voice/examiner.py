"""A check of a microphone and an accent: instructions to read aloud, and whether each was understood."""

from pathlib import Path

from agent.phraseology.tokens import language_of
from agent.request import Request, reply_to
from agent.voice.requests import reply_to_sound
from agent.voice.transcriber import Transcriber
from agent.voice.verdicts import verdict
from bridge.aviation.chart import Language
from bridge.messages import Fields, RefusedError
from bridge.traffic import Aircraft
from bridge.voice.sound import Sound

CALLSIGNS = {
    "en": ("BAW12A", "DLH407", "AFR1863", "KLM95", "RYR36TK", "CCA981"),
    "zh": ("CES5424", "CCA1307", "CSN6982", "CHH7615", "CSC8841", "CXA8159"),
}
FIXES = {"en": ["MARLO", "DOGAR", "TONIL", "OSUBA"], "zh": ["VYK", "HUR", "DOGAR"]}
RUNWAYS = ["09", "27", "18L", "36R"]


class Examiner:
    def __init__(self, transcriber: Transcriber) -> None:
        self._transcriber = transcriber

    def prompts(self, language: Language) -> list[str]:
        return prompts(language)

    def check(self, language: Language, number: int, sound: Sound) -> Fields:
        if number >= len(texts := prompts(language)):
            raise RefusedError("bad_field", f"check: the prompts are numbered from 0 to {len(texts) - 1}")
        request = prompted(texts[number], language)
        got = reply_to_sound(sound, request, self._transcriber)
        meant = reply_to(request, self._transcriber.listener)
        return {"heard": got.heard, "reply": got.text, "verdict": verdict(meant, got)}


def prompts(language: Language) -> list[str]:
    lines = Path(__file__).with_name("prompts.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#") and language_of(line) == language]


def prompted(text: str, language: Language) -> Request:
    traffic = [Aircraft(callsign=each, fixes=FIXES[language], runways=RUNWAYS) for each in CALLSIGNS[language]]
    return Request(text=text, traffic=traffic, language=language)
