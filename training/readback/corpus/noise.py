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
from agent.readback.layout import Part
from training.readback.corpus.values import COMMON_CHARACTERS, Values, word_lists
from training.readback.corpus.wordings import Word, wordings

# Losing one of these changes the meaning, so no pilot could be expected to put it back.
_VITAL = frozenset(
    re.findall(
        r"\S+",
        "left right not no don't negative unable correction expect cancel if when once by another 左 不 别 预 计 再 吗",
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


def _is_plain(word: Word) -> bool:
    return word.text.isalpha() and not (word.mark or word.mention or word.text in _VITAL)


def _typed_for(char: str) -> list[str]:
    return [char] if char in _VITAL else _homophones().get(char, [char])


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
        return self._redivided([noisy for word in self._mishear(words) for noisy in self._garble(word)])

    def callsign(self, words: list[Word]) -> list[Word]:
        """A recogniser knows few airlines, so it garbles their names more than any other word."""
        if self.values.language == "zh" or not self.rate:
            return self(words) if not self.chatty else words
        name, *rest = words
        if not tokenize(name.text)[0].exact and self._chance(2.2):
            made = self.misspell(name.text) if self.random.random() < 0.4 else self.values.junk()
            if self.random.random() < 0.35:
                made += " " + self.values.junk()
            return [*(name._replace(text=text) for text in made.split()), *self._stray(self(rest))]
        return [name, *[name._replace(text=",")] * self._chance(1), *self._stray(self(rest))]

    def _stray(self, words: list[Word]) -> list[Word]:
        if words and self._chance(0.5):
            at = self.random.randint(0, len(words))
            return [*words[:at], *(words[0]._replace(text=text) for text in self.values.miles().split()), *words[at:]]
        return words

    def mistyped(self, words: list[Word]) -> list[Word]:
        """A typist swaps or drops a letter, and an input method picks another character of the same sound."""
        typed = []
        for word in words:
            text = word.text
            at = self.random.randrange(len(text))
            if not word.mention and self.random.random() < 0.2:
                if not text.isascii():
                    text = text[:at] + self.random.choice(_typed_for(text[at])) + text[at + 1 :]
                elif len(text) > 3:
                    swapped = text[at + 1 : at + 2] + text[at] if self.random.random() < 0.6 else text[at + 1 : at + 2]
                    text = text[:at] + swapped + text[at + 2 :]
            typed.append(word._replace(text=text, mention=word.mention or text != word.text))
        return typed

    def _with_fillers(self, words: list[Word]) -> list[Word]:
        padded = words[:1]
        for before, word in pairwise(words):
            inside_value = before.mention and word.mention
            if (
                not inside_value
                and word.part == Part.INSTRUCTION
                and not (before.mark and before.mark is word.mark)
                and self.random.random() < 0.13
            ):
                padded.append(
                    word._replace(text=self.random.choice(word_lists()["fillers"]["zh"]), mark=None, mention=False)
                )
            padded.append(word)
        return padded

    def _character(self, char: str, word: Word) -> str:
        if word.mention and (word.mark or word.part == Part.CALLSIGN):
            return (
                self.random.choice(_digit_homophones().get(char) or [char])
                if self._chance(2 if char == "幺" else 0.3)
                else char
            )
        if self._chance(0.6):
            return self.random.choice(_typed_for(char))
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
                    rest_mark = mark if mark and mark.kind in ("station", "words") else None
                    heard.append(meant[0]._replace(text=first, mark=mark, mention=in_value or meant[0].text in _VITAL))
                    heard += [meant[0]._replace(text=text.lstrip("~"), mark=rest_mark, mention=False) for text in rest]
                    at += len(meant)
                    break
            else:
                heard.append(words[at])
                at += 1
        return heard

    def _redivided(self, words: list[Word]) -> list[Word]:
        """Whisper runs two words into one, and writes a comma wherever the speaker drew breath."""
        heard = words[:1]
        for word in words[1:]:
            last = heard[-1]
            if last[3:] == word[3:] and _is_plain(last) and _is_plain(word) and self._chance(0.15):
                heard[-1] = last._replace(text=last.text + word.text, mention=True)
            else:
                heard += [*[last._replace(text=",", mark=None, mention=False)] * self._chance(0.2), word]
        return heard

    def _garble(self, word: Word) -> list[Word]:
        if word.mention or not word.text.isalpha():
            return (
                [word, word._replace(text=self.random.choice(["ah", "uh"]), mark=None)]
                if self._chance(0.05)
                else [word]
            )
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
        return [word, word._replace(text=self.values.junk(), mark=None, mention=True)]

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
