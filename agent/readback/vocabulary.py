"""The network's tokens: first those that it can write, then those that it can only read."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import Indel

from agent.phraseology.sounds import likeness, sound_of
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import EXACT, READINGS, SYMBOLS, UNITS, Form, Token

PAD, START, END, NAME = 0, 1, 2, 3
SPECIALS = ("<pad>", "<s>", "</s>", "<name>")
FIRST_PHRASE = len(SPECIALS) + len(SYMBOLS)  # the rest of the outputs are phrases
UNKNOWN = "<unk>"
REMARK = "remark "  # starts the key of a centre's own phrase
COMMON_WORDS = 800
_ALIKE, _SAME_SYMBOL = 0.68, 0.8


def phrase_token(key: str) -> str:
    return f"<{key}>"


class Vocabulary:
    def __init__(self, outputs: Sequence[str], inputs: Sequence[str], sounds: Sequence[str] = ()) -> None:
        """`sounds` are the inputs that make up the phraseology, which other words may be heard for."""
        self.outputs, self.inputs, self.sounds = list(outputs), list(inputs), list(sounds)
        self.tokens = self.outputs + self.inputs
        self.ids = {token: at for at, token in enumerate(self.tokens)}
        self.nearest = lru_cache(maxsize=65_536)(self._find_nearest)

    @classmethod
    def of(cls, words: Iterable[str], sounds: Sequence[str], remarks: Iterable[str] = ()) -> "Vocabulary":
        """The standard phrases and symbols, a centre's own remarks, and `words`, commonest first."""
        outputs = [*SPECIALS, *SYMBOLS, *map(phrase_token, PHRASES), *map(phrase_token, remarks)]
        inputs = [word for word in dict.fromkeys([UNKNOWN, ",", *words, *READINGS]) if word not in outputs]
        return cls(outputs, inputs, sounds)

    @property
    def phrase_keys(self) -> list[str]:
        return [token[1:-1] for token in self.outputs[FIRST_PHRASE:]]

    @cached_property
    def common(self) -> frozenset[str]:
        """The words that training sees often enough to learn a meaning of their own for."""
        return frozenset([*self.inputs[:COMMON_WORDS], *self.sounds])

    @property
    def remarks(self) -> list[str]:
        """The keys of a centre's own phrases."""
        return [key for key in self.phrase_keys if key.startswith(REMARK)]

    def read(self, tokens: Sequence[Token]) -> list[Token]:
        """Each word stays what it is, known or not. It gains what it sounds like, for the network to weigh."""
        read = list(tokens)
        for at, (word, key, symbol, form, start, _, mark) in enumerate(tokens):
            if key != symbol and key != ",":
                sound, heard = self.nearest(key)
                if not symbol and key not in self.ids:
                    after_a_digit = at and read[at - 1].is_digit and read[at - 1].form in (Form.WORD, Form.COUNTED)
                    symbol = heard or ("thousand" if key[0] == "t" and after_a_digit else None)
                read[at] = Token(word, key, symbol, form, start, sound, mark)
        return read

    @cached_property
    def _by_sound(self) -> dict[str, str]:
        """Radio digits come first, then the commonest words, as those win where several sound the same."""
        words = [
            word
            for word in [*EXACT, *self.sounds]
            if word.isalpha() and (len(word) > 2 if word.isascii() else len(word) == 1)
        ]
        return {word: sound_of(word)[0] for word in words}

    @cached_property
    def _by_pinyin(self) -> dict[str, str]:
        return {sound: word for word, sound in reversed(self._by_sound.items()) if not word.isascii()}

    @cached_property
    def _english(self) -> dict[str, str]:
        return {word: sound for word, sound in self._by_sound.items() if word.isascii()}

    def _find_nearest(self, key: str) -> tuple[str, str | None]:
        """The word that it sounds most like, and the symbol that it may stand for."""
        if key in self._english or not key.isalpha():
            return "", None
        cut_short = [word for word in (*UNITS, "thousand", "hundred") if len(key) > 2 and word.startswith(key)]
        if cut_short and key not in self.ids:
            word, score = cut_short[0], 1.0
        elif key.isascii():
            near = process.extract(sound_of(key)[0], self._english, scorer=Indel.normalized_similarity, limit=4)
            score, _, word = max((likeness(key, word), -place, word) for place, (_, _, word) in enumerate(near))
        else:
            word = self._by_pinyin.get(sound_of(key)[0], "")
            score = float(bool(word))
        if score < _ALIKE:
            return "", None
        symbol = EXACT.get(word) or READINGS.get(word)
        return EXACT.get(word, word), symbol if score >= _SAME_SYMBOL else None
