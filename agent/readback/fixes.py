"""Finds the fix that a name stands for, among those that the aircraft has, by spelling and by sound."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from rapidfuzz.distance import Indel, JaroWinkler

from agent.phraseology.beacons import BEACONS
from agent.phraseology.callsigns import name_key
from agent.phraseology.sounds import likeness, sound_of
from agent.phraseology.tokens import ALPHABET, Form, Token, normalise
from bridge.messages import TextSource
from bridge.traffic import Aircraft

# A recogniser spells a name any way it likes, unless it knew the names. One that was typed must be nearly exact.
_ALIKE = {"recognised": 0.68, "steered": 0.85, "typed": 0.92}
_MARGIN = 0.04
_LONGEST = 7  # letters and digits of a name
_NOT_DIGITS = re.compile(r"\D")
_BEACON_IDENTS = frozenset(BEACONS.values())


class Fix(NamedTuple):
    ident: str
    name: str | None = None


class _Near(NamedTuple):
    """How like a fix's name the word is. Its consonants may speak for one fix, and its spelling for another."""

    by_sound: float
    by_spelling: float
    fix: Fix


def _ways_to_say(aircraft: Aircraft) -> Iterator[tuple[str, str, str | None]]:
    """What may be said, and the identifier and the name that it stands for."""
    names = aircraft.fix_names or {}
    idents = [*(aircraft.fixes or []), *names.values()]
    given = {ident: name for name, ident in names.items() if name.isascii()}
    yield from zip(idents, idents, map(given.get, idents), strict=True)
    yield from [(normalise(name), ident, name) for name, ident in names.items()]
    beacons = _BEACON_IDENTS.intersection(idents) if idents else _BEACON_IDENTS
    yield from [(name, ident, name) for name, ident in BEACONS.items() if ident in beacons] if beacons else ()


def _as_one_word(tokens: Sequence[Token], names: Collection[str]) -> Iterator[Token]:
    """A long name that is spelled out, such as D347W, would pass for taxiways or for a value beside it."""
    at = 0
    while at < len(tokens):
        token, size = tokens[at], 1
        if token.is_letter and token.form != Form.JOINED:
            keys = [each.key for each in takewhile(lambda each: each.exact, tokens[at : at + _LONGEST])]
            size = next((size for size in range(len(keys), 3, -1) if "".join(keys[:size]).lower() in names), 1)
            if size > 1 and at + size < len(tokens) and tokens[at + size].form == Form.JOINED:
                size = 1
            name = "".join(keys[:size])
            token = Token(name, name.lower(), None, Form.CAPITALS, token.start) if size > 1 else token
        yield token
        at += size


def mark_fixes(tokens: Sequence[Token], aircraft: Sequence[Aircraft]) -> list[Token]:
    """Tells the network which words are, to the letter, a fix of one of these aircraft."""
    names = {name.lower() for each in aircraft for name, _, _ in _ways_to_say(each)}
    if not names:
        return list(tokens)
    tokens = list(_as_one_word(tokens, names) if any(token.key in ALPHABET for token in tokens) else tokens)
    words, in_chinese = [token.word for token in tokens], not all(map(str.isascii, names))
    marked: list[int] = []
    for at, word in enumerate(words):
        if not word.isascii():
            for end in range(at + 2, min(at + 4, len(words)) + 1) if in_chinese else ():
                marked += range(at, end) if "".join(words[at:end]) in names else ()
        elif word.lower() in names and (len(word) > 3 or word.isupper()):  # "and" is no beacon
            marked.append(at)
    for at in marked:
        tokens[at] = tokens[at] if tokens[at].exact else tokens[at].marked(Form.FIX)
    return tokens


def _alike(said: str, name: str) -> float:
    """A recogniser keeps a name's beginning and the beat of its vowels better than the vowels themselves."""
    if not said.isascii():
        return likeness(said, name)
    beats = (re.sub("[aeiou]+", "a", sound_of(text)[0]) for text in (said, name))
    return 0.7 * likeness(said, name) + 0.3 * JaroWinkler.similarity(*beats)


def _spelled_alike(said: str, name: str) -> float:
    return Indel.normalized_similarity(sound_of(said)[0], sound_of(name)[0])


def find_fix(said: str, aircraft: Aircraft, source: TextSource) -> Fix | None:
    """None when the aircraft has fixes and this is none of them, or may be either of two."""
    for way, ident, name in _ways_to_say(aircraft):
        if way.upper() == said or (not way.isalnum() and name_key(way) == said.lower()):
            return Fix(ident, name)
    digits = _NOT_DIGITS.sub("", said)
    near = [
        _Near(_alike(said, way), _spelled_alike(said, way), Fix(ident, name))
        for way, ident, name in _ways_to_say(aircraft)
        if way.isascii() == said.isascii() and _NOT_DIGITS.sub("", way) == digits
    ]
    best = max(near, key=lambda each: each.by_sound, default=None)
    if best and best.by_sound >= _ALIKE[source]:
        others = [each for each in near if each.fix.ident != best.fix.ident]
        rivalled = any(
            best.by_sound - each.by_sound < _MARGIN or each.by_spelling > best.by_spelling for each in others
        )
        return None if rivalled else best.fix
    return None if aircraft.fixes or aircraft.fix_names else Fix(said)
