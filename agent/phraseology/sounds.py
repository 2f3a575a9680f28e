"""How alike two stretches of speech sound, for what a speech recogniser or an input method got nearly right."""

import re
from functools import lru_cache

import jellyfish
from pypinyin import lazy_pinyin
from rapidfuzz import process
from rapidfuzz.distance import Indel

from agent.phraseology.tokens import language_of

_SPELLING = (("ph", "f"), ("ck|q|c(?![eiyh])", "k"), ("c(?=[eiy])|z", "s"), ("x", "ks"), ("ee|ea|y", "i"), ("oo", "u"))
_VOICED = str.maketrans("BDGVJ0", "PTKFXT")


@lru_cache(maxsize=65536)
def sound_of(text: str) -> tuple[str, str]:
    """A fine key that keeps the vowels, and a coarse one that merges what is often confused."""
    if language_of(text) == "zh":
        pinyin = "".join(lazy_pinyin(text)).lower()
        return pinyin, re.sub("(?<=[zcs])h|(?<=n)g", "", pinyin)
    fine = re.sub("[^a-z0-9]", "", text.lower())
    coarse = jellyfish.metaphone(fine).translate(_VOICED)
    for spelling, sound in _SPELLING:
        fine = re.sub(spelling, sound, fine)
    return re.sub(r"([a-z])\1", r"\1", fine), coarse


def likeness(heard: str, meant: str) -> float:
    """From 0, nothing in common, to 1, the same sound."""
    (fine, coarse), (other_fine, other_coarse) = sound_of(heard), sound_of(meant)
    by_spelling = Indel.normalized_similarity(fine, other_fine)
    if not coarse or not other_coarse:
        return by_spelling if fine else 0.0
    return (by_spelling + Indel.normalized_similarity(coarse, other_coarse)) / 2


@lru_cache(maxsize=8)
def _fine_keys(names: tuple[str, ...]) -> list[str]:
    return [sound_of(name)[0] for name in names]


def most_like(heard: str, names: tuple[str, ...], least: float) -> str | None:
    """The name with the greatest likeness, if that is at least `least`. Half of a likeness is that of the fine keys."""
    fine, cutoff = sound_of(heard)[0], 2 * least - 1.01
    near = process.extract(fine, _fine_keys(names), scorer=Indel.normalized_similarity, score_cutoff=cutoff, limit=None)
    score, name = max(((likeness(heard, names[at]), names[at]) for _, _, at in near), default=(0.0, None))
    return name if score >= least else None
