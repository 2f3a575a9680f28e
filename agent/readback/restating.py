"""Notices a value that the controller went on to change without saying "correction".

The network passes over an instruction that is said twice, and does not always notice that its digits differ.
"""

from collections.abc import Sequence
from itertools import takewhile

from agent.phraseology.grammar import Item, fields_of
from agent.phraseology.tokens import Token
from agent.phraseology.words import Language
from agent.readback.vocabulary import CALLSIGN

# Words that may stand before a value said again, and do not make it something else.
_REPEATING = frozenset(
    {"say", "again", "flight", "level", "fl", "climb", "descend", "to", "上", "下", "升", "降", "到"}
)


def _words_before(tokens: Sequence[Token], at: int) -> list[str]:
    """Nearest first, back to a pause, a number or the callsign."""
    words = takewhile(lambda token: not token.exact and token.key not in (",", CALLSIGN), reversed(tokens[:at]))
    return [token.key for token in words]


def is_restated(item: Item, items: Sequence[Item], tokens: Sequence[Token], language: Language) -> bool:
    """Another possible value follows, which no item took up: after the same words, or on its own right afterwards."""
    first = next((token for token in item.tokens if token.is_digit), None)
    if first is None or not (item.phrase.traits and item.phrase.traits.misread) or item.phrase.takes_name:
        return False
    taken = {token for other in items for token in other.tokens}
    ours, end = _words_before(tokens, tokens.index(first)), tokens.index(item.tokens[-1]) + 1
    value = (fields_of(item, language) or {}).get("value")
    for at in range(end, len(tokens)):
        if not tokens[at].is_digit or tokens[at - 1].is_digit or tokens[at] in taken:
            continue
        number, words = list(takewhile(lambda token: token.exact, tokens[at:])), _words_before(tokens, at)
        ends_clause = all(token.key == "," for token in tokens[at + len(number) :][:1])
        alone = ends_clause and at - len(words) - end <= 2 and _REPEATING.issuperset(words)
        other = fields_of(item._replace(tokens=number), language)
        if (alone or (words and words == ours[: len(words)])) and other and other["value"] != value:
            return True
    return False
