"""What is likely to be said, as a score that the search adds to Whisper's own.

It is bounded for each word, so clear speech is written as it was said, phraseology or not. It never prefers one digit
to another, but in a callsign.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from pypinyin import lazy_pinyin

from bridge.aviation.chart import Language

Units = tuple[str, ...]
"""English words in lower case, and Chinese syllables in capitals, as pinyin without tones."""

NUMBER, LETTER, NAME, EDGE = "#", "@", "%", "|"
NEW_PHRASE = -0.7  # the first word of a phrase, after the last of another
NEW_ORDER = -2.0  # a word of the phraseology, after one that it is not known to follow
STRANGE = -4.0  # any other word
MISCOUNTED = -3.0  # a digit too many or too few
NAMED = 1.0  # each word of a live callsign, fix or runway
_UNIT = re.compile(r"[a-z]+(?:'[a-z]+)?|[\u4e00-\u9fff]|[#@%]")
_LIKE_DIGITS = ("to", "too", "for")
_SOUNDS_ALIKE = re.compile("(?<=[ZCS])H|(?<=[EI]N)G")  # as many speakers do not tell them apart


@cache
def syllable(character: str) -> str:
    return _SOUNDS_ALIKE.sub("", lazy_pinyin(character)[0].upper())


def units_of(text: str) -> Units:
    return tuple(unit if unit.isascii() else syllable(unit) for unit in _UNIT.findall(text.lower()))


def _beginnings(words: Iterable[str]) -> set[str]:
    return {word[:end] for word in words for end in range(1, len(word) + 1)}


class Phrasebook:
    """The phraseology of one language. In a phrase, # is a number, @ a spelled letter and % a name."""

    def __init__(
        self,
        phrases: Iterable[str],
        numbers: Iterable[str],
        letters: Iterable[str],
        digits: Iterable[str],
        lengths: Mapping[str, range],
        example: str,
    ) -> None:
        """`lengths` are how many `digits` follow a word. `example` shows Whisper how transmissions are written."""
        self._digits = set(units_of(" ".join(digits)))
        self._lengths = {units_of(word): length for word, length in lengths.items()}
        self.phrases, self.numbers, self.example = list(phrases), list(numbers), example
        self._members = {NUMBER: set(units_of(" ".join(self.numbers))), LETTER: set(units_of(" ".join(letters)))}
        self._kinds = {word: kind for kind, words in self._members.items() for word in words}
        self._after: defaultdict[str, set[str]] = defaultdict(set)
        for phrase in (*self.phrases, "# # @ @ #", "@", "%"):
            units = (EDGE, *units_of(phrase), EDGE)
            for before, unit in pairwise(units):
                self._after[self.kind(before)].add(self.kind(unit))
        self.words = self._spelled_out(self._after)
        self.beginnings = _beginnings(self.words)
        self.followers = cache(self._followers)

    def kind(self, unit: str) -> str:
        return self._kinds.get(unit, unit)

    def name_in(self, callsign: str) -> str:
        """Without its flight number."""
        words = list(_UNIT.finditer(callsign.lower()))
        while words and self.kind(units_of(words[-1][0])[0]) in self._members:
            words.pop()
        return callsign[: words[-1].end()] if words else ""

    def miscounts(self, before: Units, word: str) -> bool:
        """Whether this word makes a code or the like too long, ends it too soon, or hides its first digit."""
        if word == "feet" and before[-1:] and before[-1] in self._digits - {"zero"}:  # "thousand" is easily misheard
            return True
        if word in _LIKE_DIGITS and before[-1:] in self._lengths:
            return True
        count = next((count for count, unit in enumerate(reversed(before)) if unit not in self._digits), 0)
        opening = before[: len(before) - count]
        if not count or not (length := self._lengths.get(opening[-1:]) or self._lengths.get(opening[-2:])):
            return False
        return count == length[-1] if word in self._digits else count < length[0] and self.kind(word) != NUMBER

    def _spelled_out(self, kinds: Iterable[str]) -> set[str]:
        return {word for kind in kinds for word in self._members.get(kind, [kind])}

    def _followers(self, kind: str) -> tuple[set[str], set[str]]:
        """The words that come next in some phrase, and their beginnings."""
        words = self._spelled_out(self._after.get(kind, {EDGE}))
        return words, _beginnings(words)


@dataclass(frozen=True)
class Hints:
    """What may be named now, in radio words, the likeliest first."""

    callsigns: Sequence[str] = ()
    places: Sequence[str] = ()  # fixes, procedures and stations
    runways: Sequence[str] = ()


Hinting = Callable[[Language], Hints]


class Steering:
    def __init__(self, book: Phrasebook, hints: Hints) -> None:
        self._book = book
        self._names: defaultdict[Units, set[str]] = defaultdict(set)  # a name so far, to the words that go on with it
        for name in map(units_of, (*hints.callsigns, *hints.places, *hints.runways)):
            for end, word in enumerate(name):
                if end or not (word in book.words or word.isupper()):  # a common word is no more likely for it
                    self._names[name[:end]].add(word)
        self._named = {word for words in self._names.values() for word in words} - book.words
        self._longest = max(map(len, self._names), default=0)
        self._begun = cache(lambda so_far: _beginnings(self._names[so_far]))
        self._scores: dict[Units, float] = {(): 0.0}

    def score(self, units: Units, growing: bool) -> float:
        """With `growing`, the last word counts as the best that it could become."""
        if growing and units:
            return self.score(units[:-1], False) + self._last(units, True)
        if units not in self._scores:
            miscounted = MISCOUNTED * self._book.miscounts(units[:-1], units[-1])
            self._scores[units] = self.score(units[:-1], False) + self._last(units, False) + miscounted
        return self._scores[units]

    def ending(self, units: Units) -> float:
        return MISCOUNTED * self._book.miscounts(units, EDGE)

    def _last(self, units: Units, growing: bool) -> float:
        *before, word = units
        for size in range(min(len(before), self._longest) + 1):
            so_far = tuple(before[len(before) - size :])
            if so_far in self._names and word in (self._begun(so_far) if growing else self._names[so_far]):
                # Only once, or it would pay to write the whole transmission twice.
                said, name = " ".join(["", *before]), " ".join(["", *so_far, word])
                return 0.0 if name in said else NAMED
        if not before and self._book.kind(word) == NUMBER:  # or a greeting in another language would become digits
            return STRANGE
        previous = EDGE if not before else NAME if before[-1] in self._named else self._book.kind(before[-1])
        if word in self._book.followers(previous)[growing]:
            return 0.0
        if EDGE in self._book.followers(previous)[0] and word in self._book.followers(EDGE)[growing]:
            return NEW_PHRASE
        known = word in (self._book.beginnings if growing else self._book.words) or word in self._named
        return NEW_ORDER if known else STRANGE
