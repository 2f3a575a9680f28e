"""Recognised words as the phraseology and the traffic write them. Chinese is matched by pinyin."""

import re
from functools import lru_cache

from bridge.voice.steering import LETTER, NUMBER, Hints, Phrasebook, Units, syllable, units_of

_RUN = re.compile("[\u4e00-\u9fff]+")
_WORD = re.compile("[A-Za-z]+")
_NINER = re.compile(r"\bnine (?:or|are|of|er)(?= ([a-z]+))")  # as Whisper spells it, before the rest of its number


def recased(text: str, book: Phrasebook, hints: Hints) -> str:
    """Whisper's capitals would make names of plain words, and a comma before a letter would cut a callsign short."""
    names = " ".join((*hints.callsigns, *hints.places))
    written = _initialisms(book) | {
        word.lower(): word for word in _WORD.findall(names) if word.lower() not in book.words
    }

    def pause(found: re.Match[str]) -> str:
        return found[1] if book.kind(found[1]) in (NUMBER, LETTER) and book.kind(found[2]) == LETTER else found[0]

    def niner(found: re.Match[str]) -> str:
        return "niner" if found[1] in book.shapes.digits or book.kind(found[1]) == LETTER else found[0]

    joined = re.sub(r"([a-z]+)[,.](?= ([a-z]+))", pause, _NINER.sub(niner, text.lower()))
    return _WORD.sub(lambda word: written.get(word[0], word[0]), joined)


@lru_cache(maxsize=4)
def _initialisms(book: Phrasebook) -> dict[str, str]:
    return {word.lower(): word for word in re.findall(r"\b[A-Z]{2,}\b", " ".join(book.phrases))}


def respelled(text: str, book: Phrasebook, hints: Hints) -> str:
    """动 becomes 洞 beside another digit, and 夏到 becomes 下到. What sounds like nothing known stays."""
    known = _terms(book) | _spellings((*hints.callsigns, *hints.places))
    digits = {syllable(digit): digit for digit in book.numbers if _RUN.fullmatch(digit)}
    return _RUN.sub(lambda run: _respelled(run[0], known, digits, set(book.numbers)), text)


@lru_cache(maxsize=4)
def _terms(book: Phrasebook) -> dict[Units, list[str]]:
    return _spellings(tuple(book.phrases))


def _spellings(phrases: tuple[str, ...]) -> dict[Units, list[str]]:
    found: dict[Units, list[str]] = {}
    for term in (run for phrase in phrases for run in _RUN.findall(phrase) if len(run) > 1):
        found.setdefault(units_of(term), []).append(term)
    return found


def _respelled(run: str, known: dict[Units, list[str]], digits: dict[str, str], numbers: set[str]) -> str:
    sounds, written, at = units_of(run), "", 0

    def term_at(start: int) -> int:
        return next((end for end in range(len(run), start + 1, -1) if sounds[start:end] in known), 0)

    while at < len(run):
        if end := term_at(at):
            spellings = known[sounds[at:end]]
            written += run[at:end] if run[at:end] in spellings else spellings[0]
        else:
            end = at + 1
            in_number = written[-1:] in numbers or (end < len(run) and sounds[end] in digits and not term_at(end))
            written += digits.get(sounds[at], run[at]) if in_number and run[at] not in numbers else run[at]
        at = end
    return written
