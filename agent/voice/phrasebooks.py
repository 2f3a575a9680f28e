"""The phraseology, as the recogniser takes it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path

from agent.phraseology.beacons import BEACONS
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import ALPHABET, COUNTING_DIGITS_ZH, RADIO_DIGITS_ZH, TEENS, TENS, UNITS, language_of
from bridge.aviation.chart import Language
from bridge.voice.steering import LETTER, NAME, NUMBER, Phrasebook

_NUMBERS = {
    "en": [*UNITS, "niner", *TEENS, *TENS, "hundred", "thousand", "double", "triple"],
    "zh": [*"十百千万", *COUNTING_DIGITS_ZH, *RADIO_DIGITS_ZH],
}
# No callsign is in them, so that Whisper copying one out never makes a clearance. Whisper's commas fall at random, so
# the English one has none.
_EXAMPLES: dict[Language, str] = {
    "en": f"{' '.join(ALPHABET.values())}. hello radar contact climb flight level two four zero descend five thousand "
    "feet QNH niner niner six turn right heading one eight five cleared ILS approach squawk seven three one four "
    "wind calm runway two eight cleared to land line up and wait proceed direct contact tower one three eight "
    "decimal seven goodbye",
    "zh": "上升到八千四保持，左转航向两拐洞，修正海压幺洞幺三，联系塔台幺幺八点五。",
}
_LENGTHS = {
    **dict.fromkeys(["squawk", "答机"], range(4, 5)),
    **dict.fromkeys(["heading", "航向"], range(3, 4)),
    **dict.fromkeys(["QNH", "海压"], range(3, 5)),
    **dict.fromkeys(["runway", "ILS", "跑道"], range(2, 3)),
    "level": range(2, 4),
}
_SLOTS = {"N": NUMBER, "A": LETTER, "X": NAME}


def _controllers() -> Iterator[str]:
    for line in Path(__file__).with_name("controllers.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            marked = re.sub("(?<![A-Za-z])[NAX](?![A-Za-z])", lambda slot: _SLOTS[slot[0]], line)
            yield from map("".join, product(*(part.split("|") for part in re.split("[()]", marked))))


def _pilots(language: Language) -> Iterator[str]:
    for phrase in PHRASES.values():
        for wording in phrase.wordings[language]:
            yield wording.replace("{}", NAME if phrase.takes_name else NUMBER)


@cache
def phrasebooks() -> dict[Language, Phrasebook]:
    said = [*_controllers(), *BEACONS]
    return {
        language: Phrasebook(
            [*_pilots(language), *(phrase for phrase in said if language_of(phrase) == language)],
            _NUMBERS[language],
            [*ALPHABET.values(), "alfa", "juliet", "whisky"],
            [*UNITS, "niner", *RADIO_DIGITS_ZH],
            _LENGTHS,
            example,
        )
        for language, example in _EXAMPLES.items()
    }
