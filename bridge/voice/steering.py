"""What is likely to be said, as a score that the search adds to Whisper's own.

It is bounded for each word, so clear speech is written as it was said, phraseology or not. It never prefers one digit
to another, but in a callsign.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

from pypinyin import lazy_pinyin

from bridge.aviation.chart import Language
from bridge.voice.shapes import POINTS, Shapes

Units = tuple[str, ...]
"""English words in lower case, and Chinese syllables in capitals, as pinyin without tones."""

NUMBER, LETTER, NAME, EDGE, UNKNOWN = "#", "@", "%", "|", "?"
NEW_PHRASE = -0.7  # the first word of a phrase, after the last of another
NEW_ORDER = -2.0  # a word of the phraseology, after one that it is not known to follow
STRANGE = -4.0  # any other word
STATION = -1.5  # the same after "contact", where a place is named that may be on no chart
RUN_TOGETHER, LONGEST_WORD = -1.0, 9  # each further letter of it, or it would pay to swallow the words beside it
BROKEN_OFF = -3.0  # in a live callsign, anything but a digit where it has a digit, or a letter where it has a letter
RUNS_ON = -2.0  # a number straight after it
MISCOUNTED = -3.0  # a digit too many or too few
NAMED = 1.0  # each word of a live callsign, fix or runway
_UNIT = re.compile(r"[a-z]+(?:'[a-z]+)?|[\u4e00-\u9fff]|[#@%]")
_ALIKE = {"niner": "nine", "descent": "descend", "alfa": "alpha", "juliet": "juliett", "whisky": "whiskey"}
_SOUNDS_ALIKE = re.compile("(?<=[ZCS])H|(?<=[EI]N)G")  # as many speakers do not tell them apart


@cache
def syllable(character: str) -> str:
    return _SOUNDS_ALIKE.sub("", lazy_pinyin(character)[0].upper())


def units_of(text: str) -> Units:
    return tuple(unit if unit.isascii() else syllable(unit) for unit in _UNIT.findall(text.lower()))


def spans_of(text: str) -> list[tuple[int, int]]:
    """Where each of its units stands."""
    return [unit.span() for unit in _UNIT.finditer(text.lower())]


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
        self.phrases, self.numbers, self.example = list(phrases), list(numbers), example
        self._members = {NUMBER: set(units_of(" ".join(self.numbers))), LETTER: set(units_of(" ".join(letters)))}
        self._kinds = {word: kind for kind, words in self._members.items() for word in words}
        self.shapes = Shapes(
            set(units_of(" ".join(digits))),
            self._members[NUMBER],
            {units_of(word): length for word, length in lengths.items()},
        )
        self._after: defaultdict[str, set[str]] = defaultdict(set)
        for phrase in (*self.phrases, "# # @ @ #", "@", "%"):
            units = (EDGE, *units_of(phrase), EDGE)
            for before, unit in pairwise(units):
                self._after[self.kind(before)].add(self.kind(unit))
        self.words = self._spelled_out(self._after)
        self.beginnings = _beginnings(self.words)
        # The words that come next in some phrase, or are of a kind, and then the beginnings of those.
        self.followers = cache(lambda kind: self._with_beginnings(self._after.get(kind, {EDGE})))
        self.of_kind = cache(lambda kind: self._with_beginnings([kind]))

    def kind(self, unit: str) -> str:
        return self._kinds.get(unit, unit)

    def name_in(self, callsign: str) -> str:
        """Without its flight number."""
        words = list(_UNIT.finditer(callsign.lower()))
        while words and self.kind(units_of(words[-1][0])[0]) in self._members:
            words.pop()
        return callsign[: words[-1].end()] if words else ""

    def stuck(self, units: Units) -> bool:
        """Whether an English name or strange word comes three times running, as when Whisper copies out its prompt."""
        runs = ((word, len([*run])) for word, run in groupby(units))
        return any(times >= 3 and word.islower() and word not in self.words for word, times in runs)

    def value_words(self, text: str) -> list[str]:
        """Its numbers and spelled letters."""
        return [_ALIKE.get(unit, unit) for unit in units_of(text) if unit in self._kinds]

    def _spelled_out(self, kinds: Iterable[str]) -> set[str]:
        return {word for kind in kinds for word in self._members.get(kind, [kind])}

    def _with_beginnings(self, kinds: Iterable[str]) -> tuple[set[str], set[str]]:
        words = self._spelled_out(kinds)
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
        self._book, self.miscounts = book, book.shapes.miscounts
        self._names: defaultdict[Units, set[str]] = defaultdict(set)  # a name so far, to the words that go on with it
        for name in map(units_of, (*hints.callsigns, *hints.places, *hints.runways)):
            for end, word in enumerate(name):
                if end or not (word in book.words or word.isupper()):  # a common word is no more likely for it
                    self._names[name[:end]].add(word)
        self._named = {word for words in self._names.values() for word in words} - book.words
        self._named_beginnings = _beginnings(self._named)
        self._callsigns = set(map(units_of, hints.callsigns))
        self._lacking: defaultdict[Units, set[str]] = defaultdict(set)  # a callsign so far, to the kinds of word next
        for callsign in filter(None, self._callsigns):
            for end in range(2 if callsign[0] in book.words or callsign[0].isupper() else 1, len(callsign)):
                self._lacking[callsign[:end]].add(book.kind(callsign[end]))
        self._longest = max(map(len, self._names), default=0)
        self._begun = cache(lambda so_far: _beginnings(self._names[so_far]))
        self._scores: dict[Units, float] = {(): 0.0}
        self._gists: dict[Units, Units] = {}

    def score(self, units: Units, growing: bool) -> float:
        """With `growing`, the last word counts as the best that it could become."""
        if growing and units:
            return self.score(units[:-1], False) + self._last(units[:-1], units[-1], True)
        if units not in self._scores:
            before, word = units[:-1], units[-1]
            miscounted = MISCOUNTED * self.miscounts(before, word)
            self._scores[units] = self.score(before, False) + self._last(before, word, False) + miscounted
        return self._scores[units]

    def ending(self, units: Units) -> float:
        return MISCOUNTED * self.miscounts(units, EDGE)

    def miscounted(self, units: Units) -> int:
        """How many of its values have too many digits or too few."""
        return sum(self.miscounts(units[:at], word) for at, word in enumerate((*units, EDGE)))

    def fills(self, text: str, short: str) -> bool:
        """Whether it has one number more than `short`, which makes a value whole."""
        values, fewer = self._book.value_words(text), self._book.value_words(short)
        one_more = any(values[:at] + values[at + 1 :] == fewer for at in range(len(values)))
        return one_more and self.miscounted(units_of(text)) < self.miscounted(units_of(short))

    def stutters(self, text: str, short: str) -> bool:
        """Whether it fills `short` with a digit written twice, as Whisper does when a value is a digit short."""
        ours, theirs = ([word for word, _ in groupby(self._book.value_words(each))] for each in (text, short))
        return ours == theirs and self.fills(text, short)

    def is_digit(self, word: str) -> bool:
        return word in self._book.shapes.digits

    def gist(self, units: Units, growing: bool) -> Units:
        """With one mark for each run of strange English words, and one spelling for words that mean the same."""
        if not units:
            return ()
        before, word = units[:-1], units[-1]
        if before not in self._gists:
            self._gists[before] = self.gist(before, False)
        gist = self._gists[before]
        if word.isupper() or self._known(word, growing):
            return (*gist, _ALIKE.get(word, word))
        return gist if gist[-1:] == (UNKNOWN,) else (*gist, UNKNOWN)

    def settles(self, word: str) -> bool:
        """Whether what came before this word matters little to what follows it, as it does inside a value or name."""
        return word in self._book.words and self._book.kind(word) == word and word not in POINTS and len(word) > 3

    def _known(self, word: str, growing: bool) -> bool:
        if growing:
            return word in self._book.beginnings or word in self._named_beginnings
        return word in self._book.words or word in self._named

    def _last(self, before: Units, word: str, growing: bool) -> float:
        endings = [before[len(before) - size :] for size in range(min(len(before), self._longest + 1) + 1)]
        for so_far in endings:
            if so_far in self._names and word in (self._begun(so_far) if growing else self._names[so_far]):
                # Only once, or it would pay to write the whole transmission twice.
                said, name = " ".join(["", *before]), " ".join(["", *so_far, word])
                return 0.0 if name in said else NAMED
        return self._in_a_phrase(before, word, growing) + self._after_a_callsign(endings, word, growing)

    def _after_a_callsign(self, endings: Sequence[Units], word: str, growing: bool) -> float:
        """Another digit in the place of one of its own costs nothing here, as that may be another flight."""
        if not self._callsigns.isdisjoint(endings):
            return RUNS_ON * (self._book.kind(word) == NUMBER)
        kinds = [kind for so_far in endings for kind in self._lacking.get(so_far, ())]
        return BROKEN_OFF * (bool(kinds) and not any(word in self._book.of_kind(kind)[growing] for kind in kinds))

    def _in_a_phrase(self, before: Units, word: str, growing: bool) -> float:
        if not before and self._book.kind(word) == NUMBER:  # or a greeting in another language would become digits
            return STRANGE
        previous = EDGE if not before else NAME if before[-1] in self._named else self._book.kind(before[-1])
        if word in self._book.followers(previous)[growing]:
            return 0.0
        if EDGE in self._book.followers(previous)[0] and word in self._book.followers(EDGE)[growing]:
            return NEW_PHRASE
        if self._known(word, growing):
            return NEW_ORDER
        station = previous == "contact" and before[-2:-1] != ("radar",)
        return (STATION if station else STRANGE) + RUN_TOGETHER * max(len(word) - LONGEST_WORD, 0)
