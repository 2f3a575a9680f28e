"""Transmissions spoken by Piper, with noise. They are kept on disk, as speaking takes longer than recognising."""

import hashlib
from functools import cache, partial
from random import Random

import numpy as np

from bridge.files.output import write_over
from bridge.files.places import cache_folder
from bridge.voice.settings import RATE
from bridge.voice.sound import read_sound, to_wav
from bridge.voice.synthesiser import Voice, pronounceable

TUNING_VOICES = ("en_US-john-medium", "en_US-ljspeech-medium", "en_US-bryce-medium")
UNSEEN_VOICES = ("en_US-kristin-medium", "en_US-norman-medium")  # nothing may be tuned on these
NOISE_DB = -20

_voice = cache(partial(Voice, variety=1))


def clip(text, voice):
    """The file of the text in that voice, at one of three paces, with white noise 20 dB down."""
    path = cache_folder("clips") / f"{hashlib.sha256(f'{voice} {text}'.encode()).hexdigest()[:20]}.wav"
    if not path.exists():
        dice = Random(path.name)
        speech = _voice(voice).say(pronounceable(text), pace=dice.choice([0.9, 1.0, 1.15])) / 2
        sound = np.pad(speech, [int(dice.uniform(0.1, 0.5) * RATE) for _ in range(2)])
        noise = np.random.default_rng(dice.getrandbits(32)).normal(0, speech.std() * 10 ** (NOISE_DB / 20), len(sound))
        write_over(path, to_wav(sound + noise))
    return path


def spoken(requests, voices):
    """Each request with its sound. The voices take turns."""
    for number, request in enumerate(requests):
        yield request, read_sound(clip(request["text"], voices[number % len(voices)]))
