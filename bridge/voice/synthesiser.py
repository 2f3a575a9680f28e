"""The pilots' voices: Piper, a clause at a time, as it sounds over a radio."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from piper import PiperConfig, PiperVoice, SynthesisConfig

from bridge.errors import PilotseatError
from bridge.messages import RefusedError
from bridge.voice.models import open_session, voice_file
from bridge.voice.settings import RATE
from bridge.voice.sound import Sound, resampled

BAND_HZ = (300, 3400)
BAND_ORDER = 4  # of the filter at each edge. A steeper one leaves nothing of an "s"
NOISE_DB = -32  # below the speech
LOUDNESS = 0.12
PAUSE_S = 0.1  # on either side of a clause, so that a first or last sound is not cut off
VARIETY = 0.5  # steadier than a reader of books
PITCHES = (0.94, 1.0, 1.06)
_CLEARER = {"papa": "poppa", "thousand": "thowzend", "QNH": "Q N H"}  # Piper slurs these as they are spelled
_HAN = re.compile("[\u4e00-\u9fff]")


def language_spoken(words: str) -> str:
    return "zh" if _HAN.search(words) else "en"


class Voice:
    def __init__(self, name: str, variety: float = VARIETY) -> None:
        """`variety` is the share of Piper's own randomness. With none, the same words always sound the same."""
        file = voice_file(name)
        try:
            config = PiperConfig.from_dict(json.loads(file.with_name(f"{file.name}.json").read_bytes()))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise PilotseatError(f"the voice {name} needs Piper's {file.name}.json beside it: {error}") from None
        config.noise_scale *= variety
        config.noise_w_scale *= variety
        self._piper = PiperVoice(open_session(file), config)
        self.speakers: int = config.num_speakers
        self.language = "zh" if config.espeak_voice.startswith(("cmn", "zh")) else config.espeak_voice.split("-")[0]

    def say(self, words: str, pace: float = 1.0, pitch: float = 1.0, speaker: int = 0) -> Sound:
        """The pitch is changed by playing it faster, so it is spoken that much slower."""
        config = self._piper.config
        manner = SynthesisConfig(speaker if self.speakers > 1 else None, config.length_scale * pitch / pace)
        said = [chunk.audio_float_array for chunk in self._piper.synthesize(words, manner)]
        return resampled(np.concatenate([np.zeros(1, np.float32), *said]), config.sample_rate * pitch)


class Person(NamedTuple):
    voice: Voice
    speaker: int
    pitch: float


class Synthesiser:
    def __init__(self, voices: Sequence[Voice]) -> None:
        self._voices = voices
        self.languages = sorted({voice.language for voice in voices})

    def person(self, callsign: str, language: str) -> Person:
        """Always the same for the same callsign and voices."""
        if language not in self.languages:
            raise RefusedError("no_voice", f"there is no voice for {'Chinese' if language == 'zh' else 'English'}")
        dice = random.Random(callsign)
        voice = dice.choice([voice for voice in self._voices if voice.language == language])
        return Person(voice, dice.randrange(voice.speakers), dice.choice(PITCHES))

    def speak(self, spoken: str, callsign: str, pace: float = 1.0) -> Iterator[Sound]:
        """Each clause is made when it is asked for, so the first can be played while the next is made."""
        voice, speaker, pitch = self.person(callsign, language_spoken(spoken))
        for clause in re.findall(r"[^,，;；]*\w[^,，;；]*[,，]?", spoken):
            said = voice.say(_enunciated(pronounceable(clause)), pace, pitch, speaker)
            yield over_the_radio(np.pad(said, int(PAUSE_S / pace * RATE)))


def pronounceable(words: str) -> str:
    """A five-letter name is a word, which in capitals might be spelled out."""
    return re.sub(r"(?<![A-Za-z])[A-Z]{5,}(?![A-Za-z])", lambda name: name[0].capitalize(), words)


def _enunciated(words: str) -> str:
    return re.sub("[A-Za-z]+", lambda word: _CLEARER.get(word[0], word[0]), words)


def over_the_radio(sound: Sound) -> Sound:
    speech, noise = _in_band(sound), _in_band(np.random.default_rng(len(sound)).standard_normal(len(sound), np.float32))
    return np.tanh(LOUDNESS * (speech + noise * 10 ** (NOISE_DB / 20))).astype(np.float32)


def _in_band(sound: Sound) -> Sound:
    """With a standard deviation of 1."""
    size = 1 << len(sound).bit_length()
    (low, high), hertz = BAND_HZ, np.fft.rfftfreq(size, 1 / RATE).clip(1)
    gain = (1 + (low / hertz) ** (2 * BAND_ORDER) + (hertz / high) ** (2 * BAND_ORDER)) ** -0.5  # Butterworth's
    passed = np.fft.irfft(np.fft.rfft(sound, size) * gain)[: len(sound)]
    return np.asarray(passed / max(passed.std(), 1e-6), np.float32)
