"""Finds the standard phrases in a readback's text, written or spoken."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from agent.phraseology.grammar import Item, fields_of
from agent.phraseology.table import PHRASES, Phrase
from agent.phraseology.tokens import Token, tokenize
from agent.phraseology.words import Language

VALUE = "{}"
_LONGEST_VALUE = 24
# These take any words, so in a written readback they would swallow the phrases beside them.
_OPEN = frozenset({"when_other", "until_other", "report_named", "stand_by_for"})
IN_VALUES = frozenset(
    {"flight", "level", "fl", "feet", "ft", "metres", "meters", "left", "right", "centre", "center"}
    | {"左", "中", "右", "米", "英尺", "高度层", "修正海压", "标准气压"}
)
Pattern = tuple[str, ...]  # token keys, with VALUE where the value stands


class _Match(NamedTuple):
    """A phrase in the text. The best has the longest fixed opening, then goes furthest, and so on."""

    opening: int
    end: int
    pattern_length: int
    has_no_name: bool
    item: Item


def _spellings(wording: str) -> Iterator[str]:
    """The wording with and without each of its optional parts."""
    optional = re.search(r"\[(.*?)\]", wording)
    if optional is None:
        yield wording
    else:
        for kept in (optional[1], ""):
            yield from _spellings(wording[: optional.start()] + kept + wording[optional.end() :])


@cache
def patterns_of(language: Language) -> dict[str, list[tuple[Pattern, Phrase]]]:
    """By their first key."""
    patterns: dict[str, list[tuple[Pattern, Phrase]]] = {}
    for phrase in PHRASES.values():
        if phrase.is_echo or phrase.key in _OPEN or phrase.key.endswith(("_first", "_last")):
            continue
        for spelling in (spelling for wording in phrase.wordings[language] for spelling in _spellings(wording)):
            before, value, after = spelling.partition(VALUE)
            keys = [[token.key for token in tokenize(part) if token.key != ","] for part in (before, after)]
            pattern = (*keys[0], *([value] if value else []), *keys[1])
            # A bare number is a frequency only after a station, and never a pressure.
            if pattern != (VALUE,) or phrase.key == "frequency":
                patterns.setdefault(pattern[0], []).append((pattern, phrase))
            elif language == "zh":
                patterns.setdefault("修正海压", []).append((("修正海压", VALUE), phrase))
    return patterns


def _past(keys: Pattern, tokens: Sequence[Token], at: int, pauses: bool = True) -> int | None:
    """Where the keys end, if they stand at `at`."""
    for key in keys:
        at += pauses and at < len(tokens) and tokens[at].key == ","
        if at == len(tokens) or tokens[at].key != key:
            return None
        at += 1
    return at


def _in_value(phrase: Phrase, tokens: Sequence[Token], start: int, at: int, language: Language) -> bool:
    assert phrase.slot
    token = tokens[at]
    if token.key == ",":
        return phrase.key == "taxi" and at + 1 < len(tokens) and tokens[at + 1].is_letter
    if phrase.slot.is_fix:  # one word, or spelled out, or a Chinese place name
        return at == start or token.exact or not token.word.isascii()
    if phrase.slot.is_name:
        return not (phrase.action == "contact" and _match_at(tokens, at, language, only="frequency"))
    return token.exact or token.key in IN_VALUES


def _value_ends(phrase: Phrase, tokens: Sequence[Token], start: int, language: Language) -> list[int]:
    end = start
    while end < min(len(tokens), start + _LONGEST_VALUE) and _in_value(phrase, tokens, start, end, language):
        end += 1
    # A number is never cut short, so only words may be left for what follows.
    return [at for at in range(start + 1, end + 1) if at == end or not (tokens[at].exact and tokens[at - 1].exact)]


def _matches(
    pattern: Pattern, phrase: Phrase, tokens: Sequence[Token], at: int, language: Language
) -> Iterator[_Match]:
    """Each way in which the pattern stands at `at`."""
    opening = pattern.index(VALUE) if VALUE in pattern else len(pattern)
    start = _past(pattern[:opening], tokens, at)
    if start is not None and opening == len(pattern):
        yield _Match(opening, start, len(pattern), True, Item(phrase))
    elif start is not None and phrase.slot:
        for value_end in _value_ends(phrase, tokens, start, language):
            end = _past(pattern[opening + 1 :], tokens, value_end, pauses=not phrase.takes_name)
            item = Item(phrase, tokens[start:value_end])
            if end is not None and fields_of(item, language) is not None:
                yield _Match(opening, end, len(pattern), not phrase.takes_name, item)


def _match_at(tokens: Sequence[Token], at: int, language: Language, only: str | None = None) -> _Match | None:
    """The best of the phrases that start here, or of the wordings of `only` one."""
    patterns = patterns_of(language)
    found = [
        match
        for pattern, phrase in patterns.get(tokens[at].key, []) + patterns[VALUE]
        if only in (None, phrase.key)
        for match in _matches(pattern, phrase, tokens, at, language)
    ]
    return max(found, key=lambda match: match[:-1], default=None)


def is_misvalued(tokens: Sequence[Token], language: Language) -> bool:
    """Whether a remark is a standard phrase but for its value, as "heading 400" is."""
    for pattern, phrase in patterns_of(language).get(tokens[0].key, []):
        start = _past(pattern[: pattern.index(VALUE)], tokens, 0) if VALUE in pattern else None
        if start and not phrase.takes_name and tokens[start:] and all(token.is_digit for token in tokens[start:]):
            return True
    return False


def items_in(tokens: Sequence[Token], language: Language) -> list[Item]:
    """Each standard phrase in order. A stretch of other words is a remark."""
    items: list[Item] = []
    at = unread = 0
    while at <= len(tokens):
        pause = at == len(tokens) or tokens[at].key == ","
        inside_number = 0 < at < len(tokens) and tokens[at].exact and tokens[at - 1].exact and at > unread
        match = None if pause or inside_number else _match_at(tokens, at, language)
        if match and match.item.phrase.key == "frequency" and not (items and items[-1].phrase.action == "contact"):
            match = match if at == unread and any(token.key == "." for token in match.item.tokens) else None
        if (pause or match) and any(token.key != "and" for token in tokens[unread:at]):
            items.append(Item(PHRASES["remark"], tokens[unread:at]))
        if match:
            items.append(match.item)
        at = match.end if match else at + 1
        unread = at if pause or match else unread
    return items
