"""A first guess at the readback of a transmission that is a callsign and then nothing but standard phrases.

The network checks it in the pass that reads the transmission, which saves a second pass. A wrong guess only costs time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.phraseology.reader import IN_VALUES, VALUE, Pattern, patterns_of
from agent.phraseology.table import Phrase
from agent.phraseology.tokens import EXACT, READINGS
from agent.readback.vocabulary import NAME, START, Vocabulary, phrase_token

_LONGEST_AIRLINE = 4  # tokens of its name
_NUMBER, _NAME = -1, -2  # in the place of a token's id, for a whole value


@dataclass(slots=True)
class _Branch:
    """Of the tree of all wordings."""

    following: dict[int, "_Branch"] = field(default_factory=dict)
    phrase: int | None = None  # of the wording that ends here


class Guesser:
    """It goes by the wording alone, and leaves the values unchecked, as it must cost far less than a pass."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        ids = self._ids = vocabulary.ids
        self._pause = ids[","]
        self._exact = {ids[symbol] for symbol in EXACT.values()}
        self._digits = {ids[symbol] for symbol in EXACT.values() if symbol.isdigit()}
        self._symbols = {each: [each] for each in self._exact}  # what each token of a number is written as
        self._symbols |= {ids[key]: [ids[READINGS[key]]] if key in READINGS else [] for key in IN_VALUES & ids.keys()}
        self._root = _Branch()
        for alike in (*patterns_of("en").values(), *patterns_of("zh").values()):
            for pattern, phrase in alike:
                self._add(pattern, phrase)

    def _add(self, pattern: Pattern, phrase: Phrase) -> None:
        """One that begins with a digit, such as "one orbit left", would hide every number that does."""
        branch, value = self._root, _NAME if phrase.takes_name else _NUMBER
        if not pattern[0].isdigit() and all(key in self._ids for key in pattern if key != VALUE):
            for key in pattern:
                branch = branch.following.setdefault(value if key == VALUE else self._ids[key], _Branch())
            branch.phrase = branch.phrase or self._ids.get(phrase_token(phrase.key))

    def __call__(self, said: Sequence[int]) -> list[int]:
        """Both begin with the start token. Nothing, if there are any other words."""
        guess, at = [START], self._after_callsign(said)
        while at < len(said):
            written, end = self._phrase_at(said, at)
            if not written and said[at] != self._pause:
                return []
            guess += written
            at = max(end, at + 1)
        return guess if len(guess) > 1 else []

    def _after_callsign(self, said: Sequence[int]) -> int:
        at = 1
        while at < len(said) and at <= _LONGEST_AIRLINE and said[at] not in self._digits:
            at += 1
        while at < len(said) and said[at] in self._exact:
            at += 1
        return at

    def _phrase_at(self, said: Sequence[int], at: int) -> tuple[list[int], int]:
        """The longest that starts here, as it is written, and its end."""
        found: tuple[list[int], int] = [], at
        value: list[int] = []
        branch = self._root
        while at < len(said):
            following = branch.following
            if said[at] in following:
                branch, at = following[said[at]], at + 1
            elif _NUMBER in following and said[at] in self._symbols:
                branch = following[_NUMBER]
                while at < len(said) and said[at] in self._symbols:
                    value, at = value + self._symbols[said[at]], at + 1
            elif _NAME in following and branch is not self._root and said[at] != self._pause:
                branch, value, at = following[_NAME], [NAME], at + 1
                while at < len(said) and not self._ends_a_name(said[at]):
                    at += 1
            else:
                break
            if branch.phrase:
                found = [branch.phrase, *value], at
        return found

    def _ends_a_name(self, token: int) -> bool:
        return token == self._pause or token in self._digits or token in self._root.following
