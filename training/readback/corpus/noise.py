"""What a speech recogniser, or a hurried typist, does to a transmission."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from random import Random

from pypinyin import lazy_pinyin
from rapidfuzz import process
from rapidfuzz.distance import Indel

from agent.phraseology.sounds import sound_of
from agent.phraseology.tokens import READINGS, tokenize
from training.readback.corpus.values import COMMON_CHARACTERS, Values, word_lists
from training.readback.corpus.wordings import Word, wordings

# Losing one of these changes the meaning, so no pilot could be expected to put it back.
_VITAL = frozenset(
    re.findall(
        r"\S+",
        "left right not no don't negative unable correction expect cancel if when once by another 左 右 不 别 预 计 再",
    )
)
# How often a word is misheard, against the rate of noise, where that is not as for any other word.
_ODDS = {"left": 0.2, "right": 0.3, "two": 0.7, "four": 0.7, "niner": 1.0, "zero": 0.15, "expect": 0.6}
_SLIPS = ("bp", "dt", "gk", "kc", "mn", "sz", "fv", "lr", "ae", "ei", "ou", "iy", "ao")


@cache
def _sound_alikes(word: str) -> list[str]:
    """The everyday and radio words that sound most like it."""
    others = process.extract(
        sound_of(word)[0], _english_sounds(), scorer=Indel.normalized_similarity, limit=5, score_cutoff=0.55
    )
    return [other for _, _, other in others if other != word and other not in _VITAL]


@cache
def _english_sounds() -> dict[str, str]:
    words = sorted({*word_lists()["chatter"]["en"], *wordings("en").words})
    return {word: sound_of(word)[0] for word in words if word.isalpha() and not tokenize(word)[0].exact}


@cache
def _homophones() -> dict[str, list[str]]:
    by_sound = defaultdict(list)
    for char in COMMON_CHARACTERS:
        by_sound[lazy_pinyin(char)[0]].append(char)
    return {char: same for same in by_sound.values() for char in same}


@cache
def _digit_homophones() -> dict[str, list[str]]:
    return {
        digit: [char for char, symbol in READINGS.items() if symbol == tokenize(digit)[0].symbol and not char.isascii()]
        for digit in "洞幺两三四五六拐八九右"
    }


@dataclass
class Noise:
    random: Random
    values: Values
    rate: float  # roughly the share of words that go wrong
    chatty: bool = False

    def _chance(self, factor: float = 1.0) -> bool:
        return self.random.random() < self.rate * factor

    def __call__(self, words: list[Word]) -> list[Word]:
        if self.chatty:
            words = self._with_fillers(words)
        if not self.rate:
            return words
        if self.values.language == "zh":
            return [word._replace(text="".join(self._character(char, word) for char in word.text)) for word in words]
        return [noisy for word in self._mishear(words) for noisy in self._garble(word)]

    def _with_fillers(self, words: list[Word]) -> list[Word]:
        padded = words[:1]
        for before, word in pairwise(words):
            inside_value = before.mention and word.mention
            if not inside_value and not (before.mark and before.mark is word.mark) and self.random.random() < 0.13:
                padded.append(Word(self.random.choice(word_lists()["fillers"]["zh"])))
            padded.append(word)
        return padded

    def _character(self, char: str, word: Word) -> str:
        if word.mention and word.mark:
            return (
                self.random.choice(_digit_homophones().get(char) or [char])
                if self._chance(2 if char == "幺" else 0.3)
                else char
            )
        if char not in _VITAL and self._chance(0.6):
            return self.random.choice(_homophones().get(char, [char]))
        return char + self.random.choice("呃啊嗯") * (not word.mention and self._chance(0.1))

    def _mishear(self, words: list[Word]) -> list[Word]:
        """Puts a known mishearing in place of a word or a few."""
        misheard, heard, at = word_lists()["misheard"], [], 0
        while at < len(words):
            for size in (3, 2, 1):
                meant = words[at : at + size]
                options = misheard.get(" ".join(word.text for word in meant))
                in_value = meant[0].mention
                if options and self._chance(_ODDS.get(meant[0].text, 0.3 if in_value else 1.6)):
                    mark = next((word.mark for word in meant if word.mark), None)
                    first, *rest = self.random.choice(options).split()
                    rest_mark = mark if mark and mark.kind == "station" else None
                    heard += [Word(first, mark, in_value), *(Word(text.lstrip("~"), rest_mark) for text in rest)]
                    at += len(meant)
                    break
            else:
                heard.append(words[at])
                at += 1
        return heard

    def _garble(self, word: Word) -> list[Word]:
        if word.mention or not word.text.isalpha():
            return [word, Word(self.random.choice(["ah", "uh"]))] if self._chance(0.05) else [word]
        if word.text in _VITAL or not self._chance(0.8):
            return [word]
        draw = self.random.random()
        if draw < 0.4 or (word.mark and not word.mark.kind):  # a word that alone calls for a phrase stays recognisable
            return [word._replace(text=self.misspell(word.text), mention=True)]
        if draw < 0.55:
            return [word._replace(text=self.random.choice(_sound_alikes(word.text.lower()) or [word.text]))]
        if draw < 0.68:
            return [word._replace(text=self.values.junk(), mention=True)]
        if draw < 0.83:
            return [word] if word.mark else []
        return [word, Word(self.values.junk(), mention=True)]

    def misspell(self, text: str) -> str:
        for _ in range(self.random.choice([1, 1, 2])):
            at, draw = self.random.randrange(len(text)), self.random.random()
            pairs = [pair for pair in _SLIPS if text[at] in pair]
            if draw < 0.4 and pairs:
                text = text[:at] + self.random.choice(pairs).replace(text[at], "") + text[at + 1 :]
            elif draw < 0.6 and len(text) > 3:
                text = text[:at] + text[at + 1 :]
            elif draw < 0.75 and len(text) > 4:
                text = text[: self.random.randrange(3, len(text))]
            elif draw < 0.85 and len(text) > 5:
                text = text[:3] + " " + text[3:]
            else:
                text += self.random.choice(["s", "ed", "ing", "er", "a", "y"])
        return text
