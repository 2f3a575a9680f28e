"""An instruction's tokens as the network reads them, and a readback's items as it writes them."""

from collections.abc import Sequence

from agent.phraseology.grammar import Item
from agent.phraseology.tokens import Form, Token
from agent.readback.layout import Source
from agent.readback.vocabulary import CALLSIGN, NAME, SPECIALS, START, Vocabulary, phrase_token


def with_placeholder(tokens: Sequence[Token], start: int, end: int) -> list[Token]:
    """The callsign's tokens, from `start` up to `end`, give way to one that stands for any callsign."""
    return [*tokens[:start], Token("", CALLSIGN, None, Form.WORD, tokens[start].start), *tokens[end:]]


def source_of(tokens: Sequence[Token], vocabulary: Vocabulary) -> Source:
    """The start token comes first, so the network's token `n + 1` is `tokens[n]`."""
    return Source(
        [START, *(vocabulary.ids[token.key] for token in tokens)], [Form.WORD, *(token.form for token in tokens)]
    )


def symbols_of(item: Item) -> list[str]:
    """Its value, symbol by symbol. A name is one placeholder, so that unseen names cost nothing."""
    if item.tokens and item.phrase.takes_name:
        return [SPECIALS[NAME]]
    return [token.symbol for token in item.tokens if token.symbol]


def ids_of(item: Item, vocabulary: Vocabulary) -> list[int]:
    return [vocabulary.ids[token] for token in (phrase_token(item.phrase.key), *symbols_of(item))]
