"""An instruction's tokens as the network reads them, and a readback's items as it writes them."""

from collections.abc import Sequence
from typing import NamedTuple

from agent.phraseology.grammar import Item
from agent.phraseology.tokens import Form, Token
from agent.readback.layout import Source
from agent.readback.vocabulary import NAME, PAD, SPECIALS, START, UNKNOWN, Vocabulary, phrase_token
from bridge.messages import SPOKEN, TextSource

# The phrase that a bare value gives, when it answers the pilot's request to say an action again.
BARE_ANSWERS = {
    "level": "maintain",
    **{key: key for key in ("heading", "speed", "vertical_rate", "squawk", "qnh", "direct", "hold")},
    "contact": "frequency",
}
_FROM = {None: Form.WORD, "typed": Form.FROM_A_KEYBOARD} | dict.fromkeys(SPOKEN, Form.FROM_A_RECOGNISER)


class Utterance(NamedTuple):
    """All that the network is told of a transmission."""

    tokens: Sequence[Token]
    source: TextSource | None = None
    asked_for: str | None = None  # the action that the pilot has just asked to hear again


def source_of(utterance: Utterance, vocabulary: Vocabulary) -> Source:
    """The start token comes first, so the network's token `n + 1` is `tokens[n]`."""
    ids, tokens, unknown = vocabulary.ids, utterance.tokens, vocabulary.ids[UNKNOWN]
    asked = BARE_ANSWERS.get(utterance.asked_for or "")
    return Source(
        [START, *[ids.get(token.key, unknown) for token in tokens]],
        [_FROM[utterance.source], *[token.mark or token.form for token in tokens]],
        [ids[phrase_token(asked)] if asked else PAD, *[ids.get(token.sound, PAD) for token in tokens]],
    )


def symbols_of(item: Item) -> list[str]:
    """Its value, symbol by symbol. A name is one placeholder, so that unseen names cost nothing."""
    if item.tokens and item.phrase.takes_name:
        return [SPECIALS[NAME]]
    return [token.symbol for token in item.tokens if token.symbol]


def ids_of(item: Item, vocabulary: Vocabulary) -> list[int]:
    return [vocabulary.ids[token] for token in (phrase_token(item.phrase.key), *symbols_of(item))]
