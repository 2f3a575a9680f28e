"""Finds the fix that a name stands for, among those that the aircraft has, by spelling and by sound."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from rapidfuzz.distance import JaroWinkler

from agent.phraseology.beacons import BEACONS
from agent.phraseology.callsigns import name_key
from agent.phraseology.sounds import likeness, sound_of
from agent.phraseology.tokens import Form, Token, normalise
from bridge.traffic import Aircraft

# A recogniser spells a name any way it likes. One that was typed, or spelled out, must be nearly exact.
_HEARD_ALIKE, _TYPED_ALIKE, _MARGIN = 0.68, 0.92, 0.04
_LONGEST = 7  # letters and digits of a name


class Fix(NamedTuple):
    ident: str
    name: str | None = None
    alike: float = 1.0


def _ways_to_say(aircraft: Aircraft) -> Iterator[tuple[str, Fix]]:
    names = aircraft.fix_names or {}
    idents = [*(aircraft.fixes or []), *names.values()]
    given = {ident: name for name, ident in names.items() if name.isascii()}
    yield from ((ident, Fix(ident, given.get(ident))) for ident in idents)
    yield from ((normalise(name), Fix(ident, name)) for name, ident in names.items())
    yield from ((name, Fix(ident, name)) for name, ident in BEACONS.items() if not idents or ident in idents)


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
    names = {name.lower() for each in aircraft for name, _ in _ways_to_say(each)}
    tokens = list(_as_one_word(tokens, names))
    marked: set[int] = set()
    for at, token in enumerate(tokens):
        if not token.word.isascii():
            for end in range(at + 2, min(at + 4, len(tokens)) + 1):
                marked.update(range(at, end) if "".join(part.word for part in tokens[at:end]) in names else ())
        elif token.word.lower() in names and (len(token.word) > 3 or token.word.isupper()):  # "and" is no beacon
            marked.add(at)
    return [
        token._replace(mark=Form.FIX) if at in marked and not token.exact else token for at, token in enumerate(tokens)
    ]


def _alike(said: str, name: str) -> float:
    """A recogniser keeps a name's beginning and the beat of its vowels better than the vowels themselves."""
    if not said.isascii():
        return likeness(said, name)
    beats = (re.sub("[aeiou]+", "a", sound_of(text)[0]) for text in (said, name))
    return 0.7 * likeness(said, name) + 0.3 * JaroWinkler.similarity(*beats)


def find_fix(said: str, aircraft: Aircraft, heard: bool) -> Fix | None:
    """None when the aircraft has fixes and this is none of them, or may be either of two."""
    ways = list(_ways_to_say(aircraft))
    for name, fix in ways:
        if name.upper() == said or (not name.isalnum() and name_key(name) == said.lower()):
            return fix
    digits = re.sub(r"\D", "", said)
    near = [
        fix._replace(alike=_alike(said, name))
        for name, fix in ways
        if name.isascii() == said.isascii() and re.sub(r"\D", "", name) == digits
    ]
    best = max(near, key=lambda fix: fix.alike, default=None)
    if best and best.alike >= (_HEARD_ALIKE if heard else _TYPED_ALIKE):
        second = max((fix.alike for fix in near if fix.ident != best.ident), default=0.0)
        return best if best.alike - second >= _MARGIN else None
    return None if aircraft.fixes or aircraft.fix_names else Fix(said, alike=0.0)
