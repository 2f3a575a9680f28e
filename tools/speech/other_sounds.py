"""What a microphone may pick up that is no instruction: silence, noises, and people talking of other things."""

from itertools import count, product
from random import Random

import numpy as np

from bridge.voice.settings import RATE
from bridge.voice.sound import read_sound
from tools.speech.clips import clip

OPENINGS = ("", "Sorry, ", "Well, ", "Hang on, ", "I think ")
TALK = (
    "we should turn left at the lights",
    "the meeting is at two thirty",
    "you can call me on four six two one",
    "they will climb the hill on Sunday",
    "is this thing on",
    "my level is better than last year",
    "one two three, testing",
    "we go around six for dinner",
    "somebody took my coffee",
    "the printer on floor three is out of paper",
    "hold the door for me",
    "it was ninety degrees in the shade",
)


def _noises(dice):
    time = np.arange(int(dice.uniform(1, 6) * RATE)) / RATE
    white, pitch = dice.standard_normal(len(time)), dice.uniform(90, 250)
    rumble = np.convolve(white, np.ones(40) / 6, "same")
    buzz = sum(np.sin(2 * np.pi * pitch * harmonic * time) / harmonic for harmonic in range(1, 12))
    bursts = np.exp(-((time - 0.3) % dice.uniform(0.4, 1.2)) * 12) * (time > 0.3)
    return {
        "silence": white * dice.choice([0, 1e-4, 1e-3]),
        "hiss": white,
        "rumble": rumble,
        "hum": buzz + white / 10,
        "clicks": white * (dice.random(len(time)) < 0.001) * 8 + white / 100,
        "coughs": (rumble + white / 2 + buzz / 2) * bursts * 2 + white / 100,
        "tune": np.sin(2 * np.pi * pitch * 2 ** (np.floor(time * 3) % 5 / 4) * time) * bursts + white / 100,
    }


def noises(seed):
    """Endlessly, each with its name."""
    for number in count():
        dice = np.random.default_rng([seed, number])
        made = _noises(dice)
        name = list(made)[number % len(made)]
        yield name, (made[name] * dice.uniform(0.02, 0.2)).astype(np.float32)


def other_talk(seed, voices):
    lines = [opening + words for opening, words in product(OPENINGS, TALK)]
    for number, line in enumerate(Random(seed).sample(lines, len(lines))):
        yield line, read_sound(clip(line, voices[number % len(voices)]))
