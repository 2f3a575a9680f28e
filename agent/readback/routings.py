"""A routing's items in the order that they are flown, with one name to each."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from agent.phraseology.grammar import Item
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import Form, Token


def in_flying_order(items: Sequence[Item], tokens: Sequence[Token]) -> list[Item]:
    """In "to ESTRA via HOLME", the first name is the last point."""
    ordered = [each for item in items for each in _one_name_each(item)]
    for at, (limit, first) in enumerate(pairwise(ordered)):
        routed = limit.phrase.action in ("direct", "route") and first.phrase.action == "route"
        if routed and (_word_before(limit, tokens), _word_before(first, tokens)) == ("to", "via"):
            way = list(takewhile(lambda item: item.phrase.action == "route", ordered[at + 1 :]))
            return [*ordered[:at], *way, limit._replace(phrase=PHRASES["route"]), *ordered[at + 1 + len(way) :]]
    return ordered


def _word_before(item: Item, tokens: Sequence[Token]) -> str | None:
    at = item.places(tokens).start if item.tokens else 0
    return tokens[at - 1].key if at else None


def _one_name_each(item: Item) -> Iterator[Item]:
    """Names that are said with no pause between them, as in "BRINK L9 TIMBA"."""
    if item.phrase.action != "route" or not all(token.word.isascii() or token.exact for token in item.tokens):
        yield item
        return
    runs = [list(run) for _, run in groupby(item.tokens, lambda token: token.mark == Form.FIX and token)]
    yield from (item._replace(tokens=run) for run in runs) if runs else [item]
